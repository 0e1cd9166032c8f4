"""Pipelines and attachments in the admin. A pipeline is edited in the builder, and its history is its revisions."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from pipelines import retention
from pipelines.builder.usage import users_of
from pipelines.forms.attachments import AttachmentForm
from pipelines.grants import Actor
from pipelines.models import Attachment, Pipeline, Revision
from pipelines.renaming import listeners_of
from pipelines.revisions import attach
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import badge, by, by_project, link
from projects.roles import Role


@admin.register(Pipeline)
class PipelineAdmin(ConsoleAdmin):
    """A pipeline says which items to select, and what to do to each. Copy a stock one, build one, or import a file."""

    write_role, can_add, can_change = Role.DESIGNER, False, False
    icon, section = "account_tree", "pipelines"
    change_list_template = "pipelines/pipelines.html"
    list_display = ["name", "kind_badge", "on_projects", "revision", "saved_at"]
    sortable_by = ["name", "saved_at"]
    list_filter = [by("kind", Pipeline.Kind.choices), by_project("attachments__project")]
    search_fields, search_help_text = ["name", "description"], "Name or description"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pipeline]:
        latest = Revision.objects.filter(pipeline=OuterRef("pk"))[:1]
        facts = {f"latest_{name}": Subquery(latest.values(name)) for name in ("number", "author", "created_at")}
        return Pipeline.objects.annotate(**facts).prefetch_related("attachments__project")

    def view_on_site(self, obj: Pipeline) -> str:
        return reverse("pipeline", args=[obj.pk])

    def links(self, request: HttpRequest, obj: Pipeline) -> dict[str, str]:
        page = reverse("pipeline" if obj.kind == Pipeline.Kind.TASK else "state-pipeline", args=[obj.pk])
        return super().links(request, obj) | {"page": page, "history": reverse("pipeline-history", args=[obj.pk])}

    def note(self, obj: Pipeline) -> str:
        return obj.description

    @admin.display(description="kind")
    def kind_badge(self, pipeline: Pipeline) -> str:
        return badge(pipeline.kind, "info" if pipeline.kind == Pipeline.Kind.TASK else "")

    def on_projects(self, pipeline: Pipeline) -> str:
        projects = (each.project for each in pipeline.attachments.all())
        return format_html_join(", ", "{}", ([link(reverse("project", args=[each.slug]), each)] for each in projects))

    def revision(self, pipeline: Any) -> str:
        return format_html(
            "{}<br><small class='nowrap'>by {}</small>", pipeline.latest_number, pipeline.latest_author[:30]
        )

    @admin.display(description="last saved", ordering="latest_created_at")
    def saved_at(self, pipeline: Any) -> object:
        return pipeline.latest_created_at

    def history_view(self, request: HttpRequest, object_id: Any, extra_context: Any = None) -> HttpResponse:
        return redirect("pipeline-history", self.get_object(request, object_id).pk)

    def delete_model(self, request: HttpRequest, obj: Pipeline) -> None:
        retention.delete_pipeline(obj)

    def losses(self, obj: Pipeline) -> dict[str, int]:
        return retention.what_goes_with(obj)

    def consequences(self, obj: Pipeline) -> list[str]:
        users = ", ".join(map(str, users_of(obj.name)))
        broken = [f"These use it, and will no longer work: {users}."] if users else []
        held = [f"It cannot be deleted while the listener {each} uses it." for each in listeners_of(obj.name)]
        return ["Its past jobs stay, with their logs and reports.", *broken, *held]


@admin.register(Attachment)
class AttachmentAdmin(ConsoleAdmin):
    """The pipelines on each project's panel, with the options that it remembers for them."""

    write_role, icon, form = Role.DESIGNER, "link", AttachmentForm
    change_form_template = "pipelines/attachment_form.html"
    list_display = ["pipeline", "project", "log_level", "allow_removal"]
    readonly_fields = [*list_display, "options"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["pipeline__name", "project__name"], "Pipeline or project"

    def note(self, obj: Attachment) -> str:
        return f"Overrides {', '.join(obj.options)}" if obj.options else ""

    def save_model(self, request: HttpRequest, obj: Attachment, form: Any, change: bool) -> None:
        obj.pk = attach(obj.project, obj.pipeline, Actor.of(request.user), None, obj.log_level, obj.allow_removal).pk

    def consequences(self, obj: Attachment) -> list[str]:
        forgotten = " Its remembered options are forgotten, so any schedule of it is switched off."
        return [f"The pipeline stays.{forgotten if obj.options else ''}"]
