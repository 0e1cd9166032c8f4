from django.urls import include, path

from cpfsite.console import belongings, documents, panels, play, projects, users
from projects.console.site import site

of_a_project = [
    path("", projects.overview, name="project"),
    path("edit/", projects.edit, name="project-edit"),
    path("purge/", projects.purge, name="project-purge"),
    path("delete/", projects.delete, name="project-delete"),
    path("pipelines/attach/", belongings.attach_pipeline, name="attach"),
    path("pipelines/<int:pk>/detach/", belongings.detach_pipeline, name="detach"),
    path("pipelines/<int:pk>/play/", play.play, name="play"),
    path("property/", belongings.edit_property, name="project-property"),
    path("secret/", belongings.edit_secret, name="project-secret"),
    path("resource/", belongings.upload_resource, name="project-resource"),
    path("resource/<int:pk>/", belongings.download_resource, name="resource-download"),
    path("remove/", belongings.remove, name="project-remove"),
    path("documents/", documents.document_list, name="documents"),
    path("document/", documents.document, name="document"),
    path("document/content/", documents.content, name="document-content"),
    path("document/restore/", documents.restore, name="document-restore"),
    path("document/delete/", documents.delete, name="document-delete"),
]
urlpatterns = [
    path("", panels.home, name="home"),
    path("projects/", projects.project_list, name="projects"),
    path("new-project/", projects.edit, name="project-new"),  # Under projects/, it could be a project's slug.
    path("projects/<slug:slug>/", include(of_a_project)),
    path("users/", users.user_list, name="users"),
    path("users/new/", users.edit, name="user-new"),
    path("users/<int:pk>/", users.edit, name="user"),
    path("users/<int:pk>/delete/", users.delete, name="user-delete"),
    path("password/", users.change_password, name="password"),
    path("admin/", site.urls),
]
