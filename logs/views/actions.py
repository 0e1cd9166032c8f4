"""The buttons on a job: stop, resume, retry and undo."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from logs.views.jobs import job_numbered
from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job
from projects.base.pages import back, dialog, page
from projects.db.storable import storable_text
from projects.roles import Role
from projects.wording import counted


@page(None, Role.OPERATOR, shows=Job)
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    jobs.stop(job_numbered(pk), Actor.of(request.user))
    return back(request)


@page(None, Role.OPERATOR, shows=Job)
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    jobs.resume(job_numbered(pk), Actor.of(request.user))
    return back(request)


@page(None, Role.OPERATOR, shows=Job)
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_numbered(pk)
    cause = storable_text(request.GET.get("cause", ""))  # A form's field would have its line ends changed.
    again = jobs.retry(job, Actor.of(request.user), cause, allow_removal="allow_removal" in request.POST)
    messages.success(request, f"Job {again.pk} is retrying what failed" + ("." if again == job else f" in job {pk}."))
    return redirect("job-report", again.pk)


@page(Role.DESIGNER, Role.DESIGNER, shows=Job)
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_numbered(pk)
    if request.method == "POST":
        count, left = jobs.undo(job, Actor.of(request.user)), job.tallies["changed_since"]
        rest = f" {left:,} more changed afterwards: undo the later jobs first." if left else ""
        messages.success(request, f"Put back {counted(count, 'document')}.{rest}")
        return redirect("job-report", job.pk)
    message = (
        "Each document that is still as this job left it goes back to how it was before, and those that it added "
        "are hidden. Their history is kept. Files and anything else that the job wrote outside the project stay."
    )
    return dialog(request, f"Undo job {job.pk}?", None, "Undo the job", message=message, tone="danger")
