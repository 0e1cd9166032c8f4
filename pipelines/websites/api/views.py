"""Routes that start a migration, and that give a site's manifest, decisions and templates."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, mixins
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import JobSerializer
from pipelines.grants import Actor
from pipelines.websites import migrating
from pipelines.websites.api import serializers
from pipelines.websites.api.audits import checked_site
from pipelines.websites.deciding.filters import ManifestFilterSet
from pipelines.websites.forms.page_templates import NAMED_FIELDS, TemplateForm
from pipelines.websites.models import MappedUrl, PageTemplate, SiteDecision, SiteMigration
from projects.base.api.views import ListViewSet
from projects.errors import NotFoundError
from projects.models import Project
from projects.resources import save_resource
from projects.roles import Role


def _latest_migration(project: Project, **wanted: str) -> SiteMigration:
    if not (found := SiteMigration.objects.filter(site__project=project, **wanted).defer("urls", "account").first()):
        raise NotFoundError("The project has no such migration. Start one, or wait for its job.")
    return found


class MigrationViewSet(ListViewSet):
    """Each site's latest migration to each target, newest first."""

    shows, writes = SiteMigration, Role.DESIGNER
    queryset = SiteMigration.objects.select_related("site__project").defer("urls").order_by("-job_id", "-id")
    serializer_class, body_class = serializers.MigrationSerializer, serializers.NewMigrationSerializer

    @extend_schema(responses={201: JobSerializer})
    def create(self, request: Request) -> Response:
        """Migrate a site, in a project that is made if need be. While a job holds its lock, the answer is 409."""
        given = self.body
        project, start_url = checked_site(request, given)
        with transaction.atomic():
            project, planning = Project.named(project.name, create=True), {"target": given.pop("target")}
            job = migrating.play_migration(project, Actor.of(request.user), start_url, planning, **given)
        return Response(JobSerializer(job).data, 201)


class ManifestViewSet(ListViewSet):
    """What became of each URL of the old site."""

    queryset, query_classes = MappedUrl.objects.none(), {"list": serializers.TargetQuery}
    serializer_class, filterset_class = serializers.ManifestRowSerializer, ManifestFilterSet

    def get_queryset(self) -> QuerySet[MappedUrl]:
        migration = _latest_migration(self.project, **self.query)
        return migration.addresses.exclude(source_url="").defer("anchors", "entry").order_by("id")


class DecisionViewSet(ListViewSet):
    """What has been decided about the site's URLs, and by whom. It holds for every target."""

    writes, project_field = Role.DESIGNER, "site__project"
    queryset = SiteDecision.objects.exclude(action=SiteDecision.Action.PLACE, url="").order_by("id")
    serializer_class, body_class = serializers.DecisionSerializer, serializers.NewDecisionsSerializer

    @extend_schema(responses={201: JobSerializer})
    @transaction.atomic
    def create(self, request: Request, slug: str) -> Response:
        """Export the stored crawl again, with these decisions over the earlier ones. Its job saves them."""
        project, actor, given = self.project, Actor.of(request.user), self.body
        last = _latest_migration(project)
        once = {"decisions": save_resource(project, "decisions", given.pop("decisions")).name}
        job = migrating.export_again(last.site, actor, {"target": last.target}, once, **given)
        return Response(JobSerializer(job).data, 201)


class TemplateViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ListViewSet):
    """The rules that take the site's content out of its layout. A change holds from the next export.

    DELETE removes one that was defined by hand, and gives a learnt one its learnt rules again.
    """

    writes, serializer_class = Role.DESIGNER, serializers.TemplateSerializer
    queryset, project_field = PageTemplate.objects.all(), "project"

    def create(self, request: Request, slug: str) -> Response:
        """Define a template, for the pages that its `uri_pattern` or `marker` finds."""
        return self.reply(self.save(PageTemplate(project=self.project), request.data), 201)

    def partial_update(self, request: Request, slug: str, pk: int) -> Response:
        """Correct a template. Learning again leaves the correction."""
        return self.reply(self.save(self.get_object(), request.data))

    def perform_destroy(self, instance: PageTemplate) -> None:
        instance.discard_edits()

    def save(self, template: PageTemplate, changes: Any) -> PageTemplate:
        """Save it through the editor's form, which knows what a correction is."""
        given = self.validated(self.serializer_class, {**self.get_serializer(template).data, **changes})
        fields = given.pop("page_fields")
        others = [f"{name} = {each}" for name in fields.keys() - set(NAMED_FIELDS) for each in fields[name]]
        given |= {name: fields.get(name, []) for name in NAMED_FIELDS} | {"other_fields": others}
        lines = {name: "\n".join(value) if isinstance(value, list) else value for name, value in given.items()}
        if not (form := TemplateForm(lines, instance=template)).is_valid():
            raise exceptions.ValidationError({name: list(map(str, texts)) for name, texts in form.errors.items()})
        return form.save()
