"""The page of a job's bins."""

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from logs import downloads
from logs.pages import _render_job, job_numbered
from pipelines import bins
from projects.pages import page, paged


@page()
def bins_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    job = job_numbered(pk)
    every = bins.bins_of(job)
    name = request.GET.get("bin") or next((each["bin"] for each in every if each["keeps_values"]), "")
    context = {"bins": every, "bin": name, "value": (value := request.GET.get("value"))}
    if name:
        rows = bins.occurrences(job, name, value) if value else bins.counted(job, name, request.GET.get("q", ""))
        if "download" in request.GET:
            return downloads._csv(f"job-{job.pk}-bin.csv", *bins.as_table(rows))
        context["page"] = paged(request, rows)
    return _render_job(request, "logs/bins.html", job, context)
