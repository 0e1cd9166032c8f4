from django.urls import path

from pipelines.api.views import attachments, documents, jobs, pipelines, projects, tasks

urlpatterns = [
    path("projects/<slug:slug>/", projects.OneProject.as_view()),
    path("projects/<slug:slug>/attachments/", attachments.Attachments.as_view()),
    path("projects/<slug:slug>/attachments/<path:name>/", attachments.OneAttachment.as_view()),
    path("projects/<slug:slug>/jobs/", jobs.ProjectJobs.as_view()),
    path("projects/<slug:slug>/content/", documents.Content.as_view()),
    path("projects/<slug:slug>/documents/", documents.Documents.as_view()),
    path("projects/<slug:slug>/versions/", documents.Versions.as_view()),
    path("projects/<slug:slug>/restore/", documents.Restore.as_view()),
    path("jobs/<int:pk>/", jobs.OneJob.as_view()),
    path("jobs/<int:pk>/stop/", jobs.Stop.as_view()),
    path("jobs/<int:pk>/resume/", jobs.Resume.as_view()),
    path("jobs/<int:pk>/retry/", jobs.Retry.as_view()),
    path("jobs/<int:pk>/undo/", jobs.Undo.as_view()),
    path("projects/", projects.Projects.as_view()),
    path("jobs/", jobs.Jobs.as_view()),
    path("pipelines/", pipelines.Pipelines.as_view()),
    path("pipelines/<path:name>/", pipelines.OnePipeline.as_view()),
    path("revisions/", pipelines.Revisions.as_view()),
    path("tasks/", tasks.Tasks.as_view()),
    path("tasks/<path:name>/", tasks.OneTask.as_view()),
]
