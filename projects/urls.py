from django.urls import path

from projects.views import dialog, properties, resources, secrets

urlpatterns = [
    path("projects/<slug:slug>/property/", properties.edit_property, name="project-property"),
    path("projects/<slug:slug>/secret/", secrets.edit_secret, name="project-secret"),
    path("projects/<slug:slug>/resource/", resources.upload_resource, name="project-resource"),
    path("projects/<slug:slug>/resource/<int:pk>/", resources.download_resource, name="resource-download"),
    path("projects/<slug:slug>/remove/", dialog.remove, name="project-remove"),
]
