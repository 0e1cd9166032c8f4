"""The console's pages for a project's templates."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.engine import jobs
from pipelines.engine.project import StoredProject
from pipelines.formats import pipeline_file
from pipelines.grants import Actor
from pipelines.stock import stock_pipelines
from pipelines.websites.extraction.rule_preview import trials
from pipelines.websites.forms.page_templates import TemplateForm
from pipelines.websites.models.page_template import UNCLASSIFIED, PageTemplate
from projects.base.pages import page, paged, render
from projects.db.storable import storable_text
from projects.models import Project, Version
from projects.roles import Role

# Cast, since a key's own lookups would read a template named "1" or "null" as JSON.
_TEMPLATE = Cast(KT("metadata__template"), TextField())


def _template(slug: str, pk: int | None) -> PageTemplate:
    project = get_object_or_404(Project, slug=slug)
    return PageTemplate(project=project) if pk is None else get_object_or_404(project.page_templates, pk=pk)


@page()
def template_list(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    versions = Version.objects.current(project).order_by().annotate(template=_TEMPLATE)
    counts = dict(versions.values_list("template").annotate(Count("pk")))
    context = {
        "title": project.name,
        "project": project,
        "templates": [(template, counts.get(template.name, 0)) for template in project.page_templates.all()],
        "unclassified": counts.get(UNCLASSIFIED, 0),
        "has_documents": bool(counts),
        "running": jobs.lock_holder(project),
    }
    return render(request, "pipelines/websites/page_templates/list.html", context)


@page()
def template_pages(request: HttpRequest, slug: str) -> HttpResponse:
    """The pages that the last classification gave to one template, or to none."""
    project, name = get_object_or_404(Project, slug=slug), storable_text(request.GET.get("name", UNCLASSIFIED))
    context = {
        "title": "Unclassified pages" if name == UNCLASSIFIED else f"Pages of {name}",
        "project": project,
        "template": project.page_templates.filter(name=name).first(),
        "page": paged(request, Version.objects.current(project).annotate(template=_TEMPLATE).filter(template=name)),
    }
    return render(request, "pipelines/websites/page_templates/pages.html", context)


@page(write=Role.DESIGNER)
def edit_template(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """A POST from the editor's script tries the rules; one from its button saves them."""
    template = _template(slug, pk)
    title = template.name or "Define a template"
    form = TemplateForm(request.POST if request.method == "POST" else None, instance=template)
    is_trial = "HX-Request" in request.headers
    if form.is_valid() and not is_trial:
        form.save()
        messages.success(request, f"Saved {template.name}. Pages get its rules when they are next extracted.")
        return redirect("page-template", slug, template.pk)
    context = {"title": title, "project": template.project, "template": template, "form": form}
    chosen = (request.POST if form.is_bound else request.GET).get("uri", "")
    name = f"pipelines/websites/page_templates/{'trial' if is_trial else 'edit'}.html"
    return render(request, name, context | _trial(form, chosen))


def _trial(form: TemplateForm, chosen: str) -> dict[str, Any]:
    rules, template = form.rules(), form.instance
    tried = trials(StoredProject(template.project), template, rules, chosen) if rules else []
    shown = next((each for each in tried if each.page.uri == chosen), tried[0] if tried else None)
    return {"rules": rules, "trials": tried, "shown": shown, "chosen": chosen}


@page(None, Role.DESIGNER)
def discard_template(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    template = _template(slug, pk)
    template.discard_edits()
    if template.is_learnt:
        messages.success(request, f"{template.name} has its learnt rules again.")
        return redirect("page-template", slug, pk)
    messages.success(request, f"Deleted {template.name}.")
    return redirect("page-templates", slug)


@page(None, Role.OPERATOR)
def learn_templates(request: HttpRequest, slug: str) -> HttpResponse:
    definition = pipeline_file.parse(stock_pipelines()["learn"])
    jobs.start(get_object_or_404(Project, slug=slug), definition, Actor.of(request.user))
    return redirect("page-templates", slug)
