from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.models.triggers import DocumentState, Domain, ModuleMapping
from pipelines.triggers.domains import document_states, domains, modules, options
from pipelines.triggers.domains.forms import DomainForm, MappingForm
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import by, by_project, link, number
from projects.base.pages import leave_dialog
from projects.roles import Role


@admin.register(Domain)
class DomainAdmin(ConsoleAdmin):
    """A domain selects documents of a project, and takes each through state pipelines whenever it changes."""

    write_role, icon, section, form, refresh_seconds = Role.DESIGNER, "workspaces", "domains", DomainForm, 5
    change_list_template = "pipelines/triggers/domains/domains.html"
    list_display = ["name", "project", "state_pipelines", "documents", "active", "failed"]
    sortable_by = ["name", "project"]
    list_filter = [by_project(), by("scope", Domain.Scope.choices)]
    search_fields, search_help_text = ["name", "description", "uri"], "Name, description or URI"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Domain]:
        shown = DocumentState.objects.filter(domain=OuterRef("pk"), document__hidden=False).values("domain")
        states = {"total": shown, "busy": shown.exclude(status=document_states.DONE), "errors": shown.exclude(error="")}
        counts = {
            name: Coalesce(Subquery(rows.annotate(n=Count("pk")).values("n")), 0) for name, rows in states.items()
        }
        return Domain.objects.annotate(**counts).select_related("project").prefetch_related("links__pipeline")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = {
            "pipelines": Pipeline.objects.filter(kind=Pipeline.Kind.STATE).prefetch_related("domain_links__domain"),
            "unmapped": [module for module in modules.foreign_modules() if not module.mapping],
        }
        return super().changelist_view(request, context)

    def view_on_site(self, obj: Domain) -> str:
        return reverse("domain", args=[obj.pk])

    def note(self, obj: Domain) -> str:
        return obj.extent

    def state_pipelines(self, domain: Domain) -> str:
        return ", ".join(each.pipeline.name for each in domain.links.all())

    def documents(self, domain: Any) -> int:
        return int(domain.total)

    def active(self, domain: Any) -> int:
        return int(domain.busy)

    @number
    def failed(self, domain: Any) -> object:
        return domain.errors and link(f"{self.view_on_site(domain)}?failed=1", domain.errors, "bad")

    def save_model(self, request: HttpRequest, obj: Domain, form: Any, change: bool) -> None:
        domains.save_domain(obj, domains.state_pipelines(form.cleaned_data["pipeline"]))

    def delete_model(self, request: HttpRequest, obj: Domain) -> None:
        domains.delete_domain(obj)

    def consequences(self, obj: Domain) -> list[str]:
        return ["Its documents stay, and lose their states in it."]


@admin.register(ModuleMapping)
class ModuleMappingAdmin(ConsoleAdmin):
    """What runs in place of an XQuery or JavaScript module, in every state pipeline that names it."""

    write_role, icon, section, form = Role.DESIGNER, "swap_calls", "domains", MappingForm
    list_display = sortable_by = ["module", "target"]
    readonly_fields = [*list_display, "options"]
    search_fields, search_help_text = ["module", "target"], "Module, task or pipeline"

    def note(self, obj: ModuleMapping) -> str:
        return options.as_lines(obj.options).replace("\n", "; ")

    def save_model(self, request: HttpRequest, obj: ModuleMapping, form: Any, change: bool) -> None:
        saved = modules.map_module(obj.module, obj.target, form.cleaned_data["options"], Actor.of(request.user))
        obj.pk, obj.module = saved.pk, saved.module

    def response_change(self, request: HttpRequest, obj: ModuleMapping) -> HttpResponse:
        messages.success(request, f"Mapped {obj}. Documents that have failed on it can now be retried.")
        return leave_dialog(request, "modules")

    def delete_model(self, request: HttpRequest, obj: ModuleMapping) -> None:
        modules.unmap_module(obj.module)

    def consequences(self, obj: ModuleMapping) -> list[str]:
        return ["Documents that reach the module will fail."]
