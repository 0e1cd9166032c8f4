from django.urls import URLPattern, URLResolver, include, path, re_path

from cpfsite.api import (
    belongings,
    bins,
    documents,
    health,
    jobs,
    metrics,
    pipelines,
    projects,
    reference,
    reports,
    tasks,
    tokens,
)

of_project = [
    path("", projects.OneProject.as_view()),
    path("properties/", belongings.Properties.as_view()),
    path("properties/<str:name>/", belongings.OneProperty.as_view()),
    path("secrets/", belongings.Secrets.as_view()),
    path("secrets/<str:name>/", belongings.OneSecret.as_view()),
    path("resources/", belongings.Resources.as_view()),
    path("resources/<path:name>/", belongings.OneResource.as_view()),
    path("attachments/", belongings.Attachments.as_view()),
    path("attachments/<path:name>/", belongings.OneAttachment.as_view()),
    path("jobs/", jobs.ProjectJobs.as_view()),
    path("content/", documents.Content.as_view()),
    path("documents/", documents.Documents.as_view()),
    path("versions/", documents.Versions.as_view()),
    path("restore/", documents.Restore.as_view()),
]
of_job = [
    path("", jobs.OneJob.as_view()),
    path("stop/", jobs.Stop.as_view()),
    path("resume/", jobs.Resume.as_view()),
    path("retry/", jobs.Retry.as_view()),
    path("undo/", jobs.Undo.as_view()),
    path("log/", reports.Log.as_view()),
    path("report/", reports.Report.as_view()),
    path("failures/", reports.Failures.as_view()),
    path("changes/", reports.Changes.as_view()),
    path("bins/", bins.Bins.as_view()),
    path("bins/values/", bins.Values.as_view()),
    path("bins/occurrences/", bins.Occurrences.as_view()),
    path("omissions/", reports.Omissions.as_view()),
]
routes: list[URLPattern | URLResolver] = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<slug:slug>/", include(of_project)),
    path("jobs/", jobs.Jobs.as_view()),
    path("jobs/<int:pk>/", include(of_job)),
    path("pipelines/", pipelines.Pipelines.as_view()),
    path("pipelines/<path:name>/", pipelines.OnePipeline.as_view()),
    path("revisions/", pipelines.Revisions.as_view()),
    path("tasks/", tasks.Tasks.as_view()),
    path("tasks/<path:name>/", tasks.OneTask.as_view()),
    path("schema/", reference.Schema.as_view(), name="api-schema"),
    path("docs/", reference.Browser.as_view(), name="api-browser"),
]
urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.Metrics.as_view()),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
    path("api/v1/", include(routes)),
    re_path("^api/", reference.NoRoute.as_view()),
]
