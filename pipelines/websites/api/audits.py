"""Routes that check a site's address, start an audit, and give what it found."""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import JobSerializer
from pipelines.formats.media_types import media_type_of
from pipelines.grants import Actor
from pipelines.websites import migrating
from pipelines.websites.api.serializers import NewAuditSerializer, NewCheckSerializer
from pipelines.websites.audits import summary
from pipelines.websites.audits.files import FILES
from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.audits.page_views import save_views
from pipelines.websites.audits.starting import start_audit
from pipelines.websites.checking import check_site
from pipelines.websites.crawler.check import AddressError
from pipelines.websites.filters import EvidenceFilterSet, InventoryFilterSet
from pipelines.websites.models import Evidence, Site, SiteUrl
from projects.base.api.views import BaseViewSet, ListViewSet
from projects.base.pages import download
from projects.errors import NotFoundError
from projects.models import Project
from projects.roles import Role


class CheckSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField()
    problem = serializers.CharField(help_text="What is wrong, and what to do.")
    option = serializers.CharField(help_text="The option of `web-selector` that can mend it.")
    suggestion = serializers.CharField(help_text="An address to give that option.")
    project = serializers.CharField(allow_null=True, help_text="The slug of the project that exists for the site.")


class SiteUrlSerializer(serializers.ModelSerializer[SiteUrl]):
    source_url = serializers.CharField(source="url")
    findings = serializers.SerializerMethodField()

    class Meta:
        model = SiteUrl
        fields = [
            "source_url", "status", "http_status", "reason", "note", "family", "location", "referrer",
            "type", "title", "template", "date", "words", "size", "views", "findings",
        ]  # fmt: skip

    def get_findings(self, row: SiteUrl) -> list[str]:
        return row.findings.split()


class EvidenceSerializer(serializers.ModelSerializer[Evidence]):
    source_url = serializers.CharField(source="url.url")
    about = serializers.CharField(source="detail")

    class Meta:
        model = Evidence
        fields = ["source_url", "finding", "about"]


class UrlCountsSerializer(serializers.Serializer[Any]):
    urls = serializers.IntegerField()
    pages = serializers.IntegerField()
    files = serializers.IntegerField()
    flagged = serializers.IntegerField(help_text="How many have a finding.")
    views = serializers.IntegerField(source="total_views", allow_null=True)


@extend_schema_serializer(many=False)
class AuditSerializer(UrlCountsSerializer):
    start_url = serializers.CharField(source="site.start_url")
    audited_at = serializers.DateTimeField(source="site.audited_at")
    views_note = serializers.CharField(source="site.views_note")
    charts = serializers.SerializerMethodField(help_text="Counts by `type`, `template` and `age`.")
    findings = serializers.SerializerMethodField(help_text="How many URLs have each.")

    def get_charts(self, found: summary.Summary) -> dict[str, dict[str, int]]:
        return {name: {bar.value: bar.urls for bar in bars} for name, bars in found.charts.items()}

    def get_findings(self, found: summary.Summary) -> dict[str, int]:
        return {code: found.codes[code] for code in FINDINGS}


class FamilySerializer(UrlCountsSerializer):
    family = serializers.CharField()
    sample = serializers.CharField(source="address")


class BranchSerializer(UrlCountsSerializer):
    section = serializers.CharField(source="branch")
    sample = serializers.CharField(source="address")


def checked_site(request: Request, given: dict[str, Any], *, strictly: bool = False) -> tuple[Project, str]:
    """Take a project and an address out of a request's body. The project is not saved if it is new.

    The address is tried if it is to be checked `strictly`, or before a project is made for it.
    """
    start_url, name = migrating.start_url_of(given.pop("start_url")), given.pop("project", "")
    project = Project.objects.filter(slug=name).first() or migrating.project_for(start_url, name)
    if strictly or not (project.pk or given.get("offline")):
        pipeline = migrating.pipeline_of(project)
        options = given.get("options", {}) | migrating.options_for(pipeline, {"web-selector": {"start_url": start_url}})
        check_site(project, pipeline, Actor.of(request.user), options, strictly=strictly)
    return project, start_url


class CheckViewSet(BaseViewSet):
    shows, writes = Site, Role.DESIGNER
    serializer_class, body_class = CheckSerializer, NewCheckSerializer

    @extend_schema(responses={200: CheckSerializer})
    def create(self, request: Request) -> Response:
        """Try a site's address as its crawl would. Nothing is made."""
        try:
            project = checked_site(request, self.body, strictly=True)[0]
        except AddressError as error:
            return self.reply({"ok": False, "project": None, **vars(error)})
        return self.reply({"ok": True, "problem": "", "option": "", "suggestion": "", "project": project.slug or None})


class NewAuditViewSet(BaseViewSet):
    shows, writes = Site, Role.DESIGNER
    serializer_class, body_class = JobSerializer, NewAuditSerializer

    def create(self, request: Request) -> Response:
        """Audit a site, in a project that is made if need be. The project remembers the options for its migration."""
        given, actor = self.body, Actor.of(request.user)
        project, start_url = checked_site(request, given)
        with transaction.atomic():
            project = Project.named(project.name, create=True)
            pipeline = migrating.remember(project, actor, start_url, options=given.pop("options", {}))
            return self.reply(start_audit(project, pipeline, actor, start_url, **given), 201)


class InventoryViewSet(ListViewSet):
    """Every URL that the site's latest crawl met, with what the latest audit found."""

    serializer_class, filterset_class = SiteUrlSerializer, InventoryFilterSet
    queryset, project_field = SiteUrl.objects.order_by("id"), "site__project"


class AuditViewSet(BaseViewSet):
    """The latest audit in numbers. It takes the inventory's filters."""

    writes, queryset = Role.DESIGNER, SiteUrl.objects.none()
    serializer_class, filterset_class = AuditSerializer, InventoryFilterSet

    @cached_property
    def site(self) -> Site:
        if not (site := Site.objects.filter(project=self.project, audited_at__isnull=False).first()):
            raise NotFoundError("The project has no audit. Start one, or wait for its job.")
        return site

    @extend_schema(operation_id="projects_audit_retrieve", responses=AuditSerializer, filters=True)
    def list(self, request: Request, slug: str) -> Response:
        return self.reply(summary.Summary(self.site, self.filter_queryset(summary.audited_urls(self.site))))

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY})
    @action(["put"], False)
    def views(self, request: Request, slug: str) -> Response:
        """Join the body, which is a table of page views in CSV or Excel, to this audit and the later ones."""
        save_views(self.site.project, self.raw_body(), "The table")
        self.site.refresh_from_db()
        return self.list(request, slug)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(["get"], False, url_path="files/<str:name>")
    def file(self, request: Request, slug: str, name: str) -> StreamingHttpResponse:
        """`audit.html`, `inventory.csv` or `links.csv`."""
        if name not in FILES:
            raise NotFoundError(f"An audit's files are {', '.join(FILES)}.")
        return download(name, media_type_of(name), FILES[name](self.site))


class _CountingViewSet(ListViewSet):
    """Counts the audited URLs that pass the inventory's filters, in groups."""

    filterset_class = InventoryFilterSet
    queryset, project_field = SiteUrl.objects.exclude(type=""), "site__project"

    def first_rows(self, rows: QuerySet[Any], count: int) -> list[Any]:
        return summary.with_samples(rows[:count])


class FamilyViewSet(_CountingViewSet):
    """The families of URLs, the largest first."""

    serializer_class = FamilySerializer

    def filter_queryset(self, queryset: Any) -> Any:
        return summary.families(super().filter_queryset(queryset))


class TreeViewSet(_CountingViewSet):
    """The folders and single URLs right below `section`, the largest first. By default that is `/`."""

    serializer_class = BranchSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        section = self.request.query_params.get("section", "/")
        site = Site.objects.filter(project=self.project).only("system").first() or Site()
        return summary.branches(site, super().filter_queryset(queryset), section)


class EvidenceViewSet(ListViewSet):
    """What each finding of each URL is about, such as each dead link of a page."""

    serializer_class, filterset_class = EvidenceSerializer, EvidenceFilterSet
    queryset, project_field = Evidence.objects.select_related("url").order_by("id"), "site__project"
