"""Home, which shows every project's panel."""

from django.http import HttpRequest, HttpResponse

from pipelines.models import Job
from pipelines.views.panels import activity, panels
from projects.base.pages import page, paged, render
from projects.models import Project

PANELS_A_PAGE = 20


@page(shows=Project)
def home(request: HttpRequest) -> HttpResponse:
    context = {"title": "Home", "page": paged(request, panels(), PANELS_A_PAGE)}
    return render(request, "cpfsite/home.html", context | activity(Job.objects.listed().active()))
