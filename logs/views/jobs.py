"""A job's report, log, omissions, comparison and bins. Every filter is in the URL."""

from typing import Any

from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from logs import comparison, downloads, progress, queries
from logs.filters import LogFilterSet, OmissionFilterSet, ReportFilterSet
from logs.models import LogEntry
from pipelines import bins
from pipelines.engine.jobs import why_not_resumable
from pipelines.models import Job, Omission, WorkItem
from pipelines.models.job import LOG_LEVELS
from projects import history
from projects.base.listing import Listing
from projects.base.pages import PAGE_SIZE, page, paged, render
from projects.db.storable import uri_key
from projects.errors import CpfError
from projects.models import Document

CAUSES_SHOWN = 20


def job_numbered(pk: int) -> Job:
    return get_object_or_404(Job.objects.listed().select_related("project"), pk=pk)


def render_job(request: HttpRequest, template: str, job: Job, context: dict[str, Any]) -> HttpResponse:
    played = job.kind == Job.Kind.PLAYED
    is_undone = job.tallies.get("undone") and not job.tallies.get("changed_since")
    may_undo = played and not (job.is_active or is_undone)
    framed = {
        "title": str(job),
        "job": job,
        "can_resume": job.status in ("stopped", "failed") and not why_not_resumable(job),
        "can_retry": job.status == "failed" or (job.failed and job.status == "finished") if played else job.failed,
        "can_undo": may_undo and history.has_changed(job.pk, job.plan.get("last_version", 0)),
    }
    return render(request, template, framed | context)


@page(shows=Job)
def log(request: HttpRequest, pk: int) -> HttpResponseBase:
    job, given = job_numbered(pk), request.GET
    search, following = given.get("q", ""), "follow" in given
    newest_first = given.get("ordering") == "-timestamp"
    lines = LogFilterSet.apply(given.dict() | {"search": search}, queries.log_entries(job))
    if "download" in given:
        return downloads.log_text(f"job-{job.pk}.log", lines)
    context: dict[str, Any] = {"levels": LOG_LEVELS, "newest_first": newest_first, "following": following}
    if following:
        tail = list((lines if newest_first else lines.reverse())[:PAGE_SIZE])
        context["lines"] = tail if newest_first else tail[::-1]
    else:
        context["lines"] = context["page"] = paged(
            request, Listing(lines, LogEntry.objects.all(), scanned=bool(search))
        )
    return render_job(request, "logs/log.html", job, context)


def _page_of_items(request: HttpRequest, job: Job, items: QuerySet[WorkItem], scanned: bool) -> dict[str, Any]:
    """Return the page, and which of its URIs are documents."""
    shown: Page[WorkItem] = paged(request, Listing(items, WorkItem.objects.defer("payload"), scanned=scanned))
    documents = Document.objects.filter(project=job.project_id, key__in=[uri_key(item.uri) for item in shown])
    return {"page": shown, "stored": set(documents.values_list("uri", flat=True))}


@page(shows=Job)
def report(request: HttpRequest, pk: int) -> HttpResponseBase:
    job, given = job_numbered(pk), request.GET
    filters = {name: given.get(name, "") for name in ("status", "bin", "cause", "step", "outcome")}
    filters["uri" if given.get("regex") else "search"] = given.get("q", "")
    try:
        items, problem = ReportFilterSet.apply(filters, job.items.report()), ""
    except CpfError as error:
        if "download" in given:
            raise
        items, problem = WorkItem.objects.none(), str(error)
    if "download" in given:
        return downloads.items_csv(f"job-{job.pk}.csv", items)
    causes = queries.failures_by_cause(job, CAUSES_SHOWN) if job.failed else []
    filtered = any(filters.values())
    context = {
        **_page_of_items(request, job, items, scanned=filtered),
        "problem": problem,
        "filtered": filtered,
        "statuses": WorkItem.Status.choices,
        "bins": sorted(job.tallies.get("bins", {}).items()),
        "steps": progress.step_totals(job),
        "chart": progress.chart_points(job),
        "causes": causes,
        "other_failures": max(job.failed - sum(count for _, count in causes), 0),
    }
    return render_job(request, "logs/report.html", job, context)


@page(shows=Job)
def left_out(request: HttpRequest, pk: int) -> HttpResponseBase:
    job = job_numbered(pk)
    omissions = OmissionFilterSet.apply(request.GET.dict() | {"search": request.GET.get("q")}, queries.left_out(job))
    if "download" in request.GET:
        return downloads.omissions_csv(f"job-{job.pk}-left-out.csv", omissions)
    context = {
        "page": paged(request, Listing(omissions, Omission.objects.all(), scanned=True)),
        "reasons": queries.omissions_by_reason(job),
    }
    return render_job(request, "logs/left_out.html", job, context)


@page(shows=Job)
def compare(request: HttpRequest, pk: int) -> HttpResponseBase:
    job, change = job_numbered(pk), request.GET.get("change", "added")
    if job.kind != Job.Kind.PLAYED or not (previous := comparison.previous_job(job)):
        return render_job(request, "logs/compare.html", job, {})
    items = comparison.changed_items(job, previous, change)
    if "download" in request.GET:
        return downloads.items_csv(f"job-{job.pk}-{change}.csv", items)
    if "count" in request.GET:  # Each tab asks for its own, so that the page need not wait for all four.
        return HttpResponse(f"{items.count():,}")
    context = {
        **_page_of_items(request, job, items, scanned=True),
        "previous": previous,
        "change": change,
        "meaning": comparison.CHANGES[change],
        "changes": [(name, name.replace("-", " ").capitalize()) for name in comparison.CHANGES],
    }
    return render_job(request, "logs/compare.html", job, context)


@page(shows=Job)
def bin_values(request: HttpRequest, pk: int) -> HttpResponseBase:
    job, value = job_numbered(pk), request.GET.get("value")
    every = bins.bins_of(job)
    name = request.GET.get("bin") or next((each["bin"] for each in every if each["keeps_values"]), "")
    context: dict[str, Any] = {"bins": every, "bin": name, "value": value}
    if name:
        rows = bins.occurrences(job, name, value) if value else bins.value_counts(job, name, request.GET.get("q", ""))
        if "download" in request.GET:
            return downloads.table_csv(f"job-{job.pk}-bin.csv", *bins.as_table(rows))
        context["page"] = paged(request, rows)
    return render_job(request, "logs/bins.html", job, context)
