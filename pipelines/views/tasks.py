"""The catalogue of tasks."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from pipelines.builder.usage import pipelines_by_task
from pipelines.catalogue import Catalogue
from pipelines.models import Pipeline, TaskLibrary
from pipelines.reference import KINDS, by_subject
from projects.base.pages import page, render


@page(shows=Pipeline)
def catalogue(request: HttpRequest) -> HttpResponse:
    users = pipelines_by_task()
    subjects = {
        subject: [(sheet, users.get(sheet.name, [])) for sheet in sheets]
        for subject, sheets in by_subject(Catalogue.current()).items()
    }
    context = {"title": "Tasks", "subjects": subjects, "kinds": KINDS, "libraries": TaskLibrary.objects.all()}
    return render(request, "pipelines/tasks.html", {**context, "editing": settings.CPF_SCRIPTED_TASKS})
