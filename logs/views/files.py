"""The files that a job exported."""

from django.http import HttpRequest, HttpResponse

from logs.views.jobs import job_numbered, render_job
from pipelines.exports.files import files_of
from pipelines.models import Job
from projects.base.pages import page


@page(shows=Job)
def files(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_numbered(pk)
    return render_job(request, "logs/files.html", job, {"files": files_of(job)})
