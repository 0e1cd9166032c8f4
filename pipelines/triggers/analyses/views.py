"""The "Document analysis" pages: what remains, single entries, and listeners."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.formats.values import as_text
from pipelines.models import Job, WorkItem
from pipelines.models.triggers import Listener
from pipelines.models.worker import clock
from pipelines.triggers import widgets
from pipelines.triggers.analyses import listeners, queue
from projects.base.pages import back, errors_on, page, paged, render
from projects.models import Project
from projects.roles import Role


class AnalysisForm(forms.Form):
    project = forms.ModelChoiceField(Project.objects.all())
    uri = forms.CharField(label="URI", required=False, help_text="With none, every document of the project.")
    version = forms.IntegerField(required=False, min_value=1, help_text="By default, the latest when it runs.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {"task": widgets.task_or_pipeline("Task"), **self.fields}


class ListenerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Listener
        fields = ["project", "task", "on_created", "on_updated", "on_deleted", "uri"]
        widgets = {"uri": forms.TextInput}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["task"] = widgets.task_or_pipeline("Task")
        if (task := self.instance.task) and not task.startswith("pipeline:"):
            self.initial["task"] = f"{'task' if task in Catalogue.current() else 'pipeline'}:{task}"


@page()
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
        "listeners": Listener.objects.select_related("project"),
        "status": status,
        "statuses": WorkItem.Status.choices,
        "page": paged(request, queue.entries(status=status).order_by("id" if status == "waiting" else "-id"), 25),
    }
    return render(request, "pipelines/triggers/analyses/analyses.html", context)


@page(write=Role.OPERATOR)
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    """Posting retries it."""
    found = queue.entry_with(pk)
    if request.method == "POST":
        queue.retry(found)
        return back(request)
    context = {
        "title": f"Analysis {pk}",
        "entry": found,
        "due_in": max(found.not_before - clock(), 0),
        "metadata": [(name, as_text(value)) for name, value in (found.result or {}).get("metadata", {}).items()],
    }
    return render(request, "pipelines/triggers/analyses/analysis.html", context)


@page(Role.OPERATOR, Role.OPERATOR)
def add(request: HttpRequest) -> HttpResponse:
    form = AnalysisForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            project, uri, task, version = (form.cleaned_data[name] for name in ("project", "uri", "task", "version"))
            uris = (
                [uri]
                if uri
                else list(project.documents.filter(hidden=False).order_by("id").values_list("uri", flat=True))
            )
            entry_ids = queue.add(project, uris, task, version)
            if uri:
                return redirect("analysis", entry_ids[0])
            messages.success(request, f"Queued {len(entry_ids):,} of {project}'s documents.")
            return redirect("analyses")
    return render(
        request, "projects/base/dialog.html", {"title": "Analyse", "form": form, "submit": "Add to the queue"}
    )


@page(Role.DESIGNER, Role.DESIGNER)
def edit_listener(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    form = ListenerForm(request.POST or None, instance=get_object_or_404(Listener, pk=pk) if pk else None)
    if form.is_valid():
        with errors_on(form):
            listeners.save_listener(form.instance)
            return redirect("analyses")
    return render(
        request, "projects/base/dialog.html", {"title": "Edit listener" if pk else "New listener", "form": form}
    )


@page(None, Role.DESIGNER)
def delete_listener(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Listener, pk=pk).delete()
    return redirect("analyses")
