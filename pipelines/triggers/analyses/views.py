"""The "Document analysis" pages: what remains, and single entries."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job, WorkItem
from pipelines.models.triggers import Listener
from pipelines.models.worker import clock
from pipelines.triggers.analyses import queue
from pipelines.triggers.analyses.forms import AnalysisForm
from projects.base.pages import back, dialog, errors_on, number_in, page, paged, render
from projects.roles import Role
from projects.wording import counted


@page(shows=WorkItem)
def overview(request: HttpRequest) -> HttpResponse:
    backlog, sizes = queue.backlog(), queue.queue_sizes()
    busy = Job.objects.filter(kind=Job.Kind.ANALYSIS).active().defer("plan", "tallies")
    reasons = {job.pk: jobs.why_waiting(job) for job in busy}
    status = request.GET.get("status", "")
    context = {
        "title": "Document analysis",
        "backlog": [(each, reasons.get(each.job_id, "")) for each in backlog],
        "total": sizes["total"],
        "by_task": sizes["by_task"].items(),
        "failed": sum(each.failed for each in backlog),
        "listeners": Listener.objects.count(),
        "status": status,
        "statuses": WorkItem.Status.choices,
        "page": paged(request, queue.entries(status=status).order_by("id" if status == "waiting" else "-id"), 25),
    }
    return render(request, "pipelines/triggers/analyses/analyses.html", context)


@page(write=Role.OPERATOR, shows=WorkItem)
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    """Show an entry. A POST retries it."""
    found = queue.entry_with(pk)
    if request.method == "POST":
        queue.retry(found)
        return back(request)
    context = {
        "title": f"Analysis {pk}",
        "entry": found,
        "due_in": max(found.not_before - clock(), 0),
    }
    return render(request, "pipelines/triggers/analyses/analysis.html", context)


@page(Role.OPERATOR, Role.OPERATOR, shows=WorkItem)
def add(request: HttpRequest) -> HttpResponse:
    form = AnalysisForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            project, uri, task, version = (form.cleaned_data[name] for name in ("project", "uri", "task", "version"))
            if uri:
                return redirect("analysis", queue.add(project, [uri], task, version)[0])
            uris = project.documents.filter(hidden=False).order_by("id").values_list("uri", flat=True)
            entry_ids = queue.add(project, list(uris), task, version)
            messages.success(request, f"Queued {len(entry_ids):,} of {project}'s documents.")
            return redirect("analyses")
    return dialog(request, "Analyse", form, "Add to the queue")


@page(None, Role.OPERATOR)
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    """Dismiss the failed entry that the form names, or else all that have failed in this queue's job."""
    job = get_object_or_404(Job, pk=pk, kind=Job.Kind.ANALYSIS)
    count = queue.dismiss(job, Actor.of(request.user), number_in(request.POST.get("entry", "")))
    messages.success(request, f"Dismissed {counted(count, 'failed analysis', 'failed analyses')}.")
    return redirect("analyses")
