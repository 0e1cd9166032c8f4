from django.urls import path

from projects.views import documents, history, properties, resources

urlpatterns = [
    path("projects/<slug:slug>/history/", history.history, name="project-history"),
    path("projects/<slug:slug>/property/", properties.edit_property, name="project-property"),
    path("projects/<slug:slug>/property/remove/", properties.remove_property, name="project-property-remove"),
    path("projects/<slug:slug>/resource/<int:pk>/", resources.download_resource, name="resource-download"),
    path("projects/<slug:slug>/documents/", documents.document_list, name="documents"),
    path("projects/<slug:slug>/document/restore/", documents.restore, name="document-restore"),
    path("projects/<slug:slug>/document/delete/", documents.delete, name="document-delete"),
]
