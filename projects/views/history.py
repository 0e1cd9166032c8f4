"""A project's history of who did what."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects.base.pages import page, paged, render
from projects.filters import EventFilterSet
from projects.models import Project


@page()
def history(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    choices = {
        f"{name}s": [(each, each) for each in project.events.order_by(name).values_list(name, flat=True).distinct()]
        for name in ("user", "kind")
    }
    events = EventFilterSet.apply(request.GET, project.events.all())
    context = {"title": project.name, "project": project, "page": paged(request, events)}
    return render(request, "projects/history.html", context | choices)
