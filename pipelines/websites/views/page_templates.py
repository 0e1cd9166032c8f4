"""The console's pages for a project's templates."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.engine import jobs
from pipelines.engine.project import StoredProject
from pipelines.formats import pipeline_file
from pipelines.grants import Actor
from pipelines.stock import stock_pipelines
from pipelines.websites import migrating
from pipelines.websites.extraction.rule_preview import choices, rules_in_force, trials
from pipelines.websites.extraction.template_pages import TemplatePages
from pipelines.websites.forms.page_templates import TemplateForm
from pipelines.websites.models import Site
from pipelines.websites.models.page_template import UNCLASSIFIED, PageTemplate
from projects.base.pages import number_in, page, paged, render
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Project, Version
from projects.roles import Role

_FRAMED: dict[str, Any] = {"step": "preview", "tab": "Templates"}


def _template(slug: str, pk: int | None) -> PageTemplate:
    project = get_object_or_404(Project, slug=slug)
    return PageTemplate(project=project) if pk is None else get_object_or_404(project.page_templates, pk=pk)


@page()
def template_list(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    pages, stored = TemplatePages(project), StoredProject(project)
    templates = [
        (each, *rules_in_force(stored, each), len(pages.uris[each.name]), each.name in pages.incomplete)
        for each in pages.templates
    ]
    context = _FRAMED | {
        "title": "Templates",
        "project": project,
        "templates": templates,
        "unclassified": len(pages.uris[UNCLASSIFIED]),
        "has_documents": pages.has_pages,
        "running": jobs.lock_holder(project),
    }
    return render(request, "pipelines/websites/page_templates/list.html", context)


@page()
def template_pages(request: HttpRequest, slug: str) -> HttpResponse:
    """List the pages of one template, or those that have none."""
    project, name = get_object_or_404(Project, slug=slug), storable_text(request.GET.get("name", UNCLASSIFIED))
    listed = paged(request, TemplatePages(project).uris[name])
    context = _FRAMED | {
        "title": "Unclassified pages" if name == UNCLASSIFIED else f"Pages of {name}",
        "project": project,
        "template": project.page_templates.filter(name=name).first(),
        "page": listed,
        "versions": Version.objects.current(project).at(*listed),
    }
    return render(request, "pipelines/websites/page_templates/pages.html", context)


@page(write=Role.DESIGNER)
def edit_template(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """A POST from the editor's script tries the rules, or names the `block` that was clicked. Its buttons save them."""
    template = _template(slug, pk)
    title, site = template.name or "Define a template", Site.objects.filter(project=template.project).first()
    form = TemplateForm(request.POST if request.method == "POST" else None, instance=template)
    is_trial = "HX-Request" in request.headers
    if form.is_valid() and not is_trial:
        form.save()
        messages.success(request, f"Saved {template.name}. {_apply(request, site)}")
        return redirect("page-template", slug, template.pk)
    context: dict[str, Any] = _FRAMED | {
        "title": title,
        "project": template.project,
        "template": template,
        "form": form,
    }
    context |= {"stays": True, "can_apply": site and site.crawled_at}
    context |= _trial(form, (request.POST if form.is_bound else request.GET).get("uri", ""))
    if (place := number_in(request.POST.get("block", ""))) is not None and context["shown"]:
        offered = {"choices": choices(context["trials"], context["shown"], place), "samples": len(context["trials"])}
        return render(request, "pipelines/websites/page_templates/choices.html", offered)
    if is_trial:
        return render(request, "pipelines/websites/page_templates/trial.html", context)
    _, context["cms"] = rules_in_force(StoredProject(template.project), template)
    return render(request, "pipelines/websites/page_templates/edit.html", context)


def _apply(request: HttpRequest, site: Site | None) -> str:
    """Export the stored pages again if that was asked for, and return a sentence on when they get the rules."""
    if not site:
        return "Pages get its rules when they are next extracted."
    if "apply" not in request.POST:
        return "The new site gets its rules with the next export."
    try:
        with transaction.atomic():
            migrating.export_again(site, Actor.of(request.user))
    except CpfError as error:
        messages.warning(request, f"The rules have not been applied. {error}")
        return ""
    return "The stored pages are exported again with its rules."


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
        messages.success(request, f"{template.name} no longer has your corrections.")
        return redirect("page-template", slug, pk)
    messages.success(request, f"Deleted {template.name}.")
    return redirect("page-templates", slug)


@page(None, Role.OPERATOR)
def learn_templates(request: HttpRequest, slug: str) -> HttpResponse:
    definition = pipeline_file.parse(stock_pipelines()["learn"])
    jobs.start(get_object_or_404(Project, slug=slug), definition, Actor.of(request.user))
    return redirect("page-templates", slug)
