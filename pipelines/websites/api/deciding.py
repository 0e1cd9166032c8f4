"""Routes that decide about a site's URLs between exports, approve its pages, edit its menu, and undo those."""

from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.websites.deciding import approvals, changes, menus
from pipelines.websites.deciding.lists import LISTS, found_by
from pipelines.websites.deciding.selection import Selection, crawled_site, latest_rows
from pipelines.websites.models import Approval, MenuItem, Site, SiteChange
from projects.base.api.serializers import StrictSerializer
from projects.base.api.views import BaseViewSet, ListViewSet
from projects.roles import Role


class SelectionSerializer(StrictSerializer):
    urls = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Old URLs, their paths, or patterns such as `/tag/*`."
    )
    children = serializers.BooleanField(default=False, help_text="Each URL stands for its section.")
    manifest = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="All that passes these filters of the manifest."
    )
    inventory = serializers.DictField(child=serializers.CharField(), required=False, help_text="Or of the inventory.")


class NewChangeSerializer(SelectionSerializer):
    decision = serializers.ChoiceField(list(changes.VERBS))
    target_url = serializers.CharField(default="", allow_blank=True, help_text="What to merge into, or move to.")


class NewApprovalSerializer(SelectionSerializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=approvals.MAX_NOTE)


class SiteChangeSerializer(serializers.ModelSerializer[SiteChange]):
    class Meta:
        model = SiteChange
        fields = ["id", "kind", "summary", "user", "made_at", "undone_by", "undone_at"]


class DecidedSerializer(SiteChangeSerializer):
    remarks = serializers.ListField(child=serializers.CharField(), help_text="What else follows from it.")

    class Meta(SiteChangeSerializer.Meta):
        fields = [*SiteChangeSerializer.Meta.fields, "remarks"]


class ApprovalSerializer(serializers.ModelSerializer[Approval]):
    source_url = serializers.CharField(source="source")
    holds = serializers.BooleanField(help_text="False once the page has changed.")

    class Meta:
        model = Approval
        fields = ["source_url", "user", "note", "approved_at", "holds"]


class MenuItemSerializer(StrictSerializer):
    title = serializers.CharField()
    url = serializers.CharField(default="", allow_blank=True, help_text="A page's old or new URL, or another site's.")
    depth = serializers.IntegerField(default=0, min_value=0, help_text="It lies under the last item that is less deep.")


class MenuSerializer(StrictSerializer):
    items = MenuItemSerializer(many=True, allow_null=True, help_text="In reading order. Null gives the old site's.")


def _selection(view: BaseViewSet) -> Selection:
    site, given = crawled_site(view.project), view.body
    found = [url for name in LISTS if name in given for url in found_by(site, name, given[name])]
    return Selection(site, given["urls"], found, children=given["children"])


class ChangeViewSet(ListViewSet):
    """Who decided, approved or edited what, newest first."""

    writes = Role.DESIGNER
    queryset, project_field = SiteChange.objects.defer("earlier_menu"), "site__project"
    serializer_class, body_class = SiteChangeSerializer, NewChangeSerializer

    @extend_schema(responses={201: DecidedSerializer})
    def create(self, request: Request, slug: str) -> Response:
        """Decide about the URLs that are named or that the filters find. It holds from the next export."""
        change, remarks = changes.decide(_selection(self), self.body["decision"], self.body["target_url"])
        return Response({**SiteChangeSerializer(change).data, "remarks": remarks}, 201)

    @action(["POST"], detail=True, body_class=None)
    def undo(self, request: Request, slug: str, pk: int) -> Response:
        """Undo it. What later changes decided about its URLs stays."""
        return self.reply(changes.undo(crawled_site(self.project), self.get_object().pk))


class ApprovalViewSet(ListViewSet):
    """Who approved which page. An approval holds until the page changes."""

    writes, queryset = Role.OPERATOR, Approval.objects.none()
    serializer_class, body_class = ApprovalSerializer, NewApprovalSerializer

    def get_queryset(self) -> QuerySet[Any]:
        site = Site.objects.filter(project=self.project).only("pk").first() or Site(pk=0)
        return site.approvals.annotate(holds=Q(version__in=latest_rows(site).values("version"))).order_by("id")

    @extend_schema(responses={201: SiteChangeSerializer})
    def create(self, request: Request, slug: str) -> Response:
        """Approve the pages as the latest export has them."""
        selection = _selection(self)
        change = approvals.approve(selection.site, selection.every_url, self.body["note"])
        return Response(SiteChangeSerializer(change).data, 201)

    @extend_schema(responses={204: None})
    @action(["POST"], detail=False, body_class=SelectionSerializer)
    def withdraw(self, request: Request, slug: str) -> Response:
        """Delete the pages' approvals."""
        selection = _selection(self)
        approvals.withdraw(selection.site, selection.every_url)
        return Response(status=204)


class MenuViewSet(BaseViewSet):
    """The new site's main menu."""

    writes, serializer_class = Role.DESIGNER, MenuSerializer

    @action(["GET", "PUT"], detail=False, body_class=MenuSerializer)
    def menu(self, request: Request, slug: str) -> Response:
        """Read the menu, or replace it from the next export on."""
        site = crawled_site(self.project)
        if request.method == "PUT":
            items = self.body["items"]
            menus.save_menu(site, items and [MenuItem(**each) for each in items])
        return Response({"items": list(map(asdict, menus.main_menu(site)))})
