"""Saving a site's templates and decisions to a file, and using such a file, in the console and by the API."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cpfsite.transfer.rules import rules_file, use_rules
from pipelines.websites.forms.new_migration import UploadField
from projects.base import pages
from projects.base.api.views import BaseViewSet
from projects.base.pages import dialog, errors_on, leave_dialog, page
from projects.models import Project
from projects.roles import Role


class RulesForm(forms.Form):
    file = UploadField(help_text="As another project saved it. Its decisions overrule those about the same URLs here.")


@page()
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    return pages.download(f"{slug}-rules.json", "application/json", [rules_file(get_object_or_404(Project, slug=slug))])


@page(Role.DESIGNER, Role.DESIGNER)
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    project, form = get_object_or_404(Project, slug=slug), RulesForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            messages.success(request, use_rules(project, *form.cleaned_data["file"]))
            return leave_dialog(request, "site-decisions", slug)
    return dialog(request, "Use templates and decisions", form, "Use")


class UsedRulesSerializer(serializers.Serializer[dict[str, str]]):
    summary = serializers.CharField()


class RulesViewSet(BaseViewSet):
    """The site's corrected templates, decisions and menu, as a file for another project."""

    writes, serializer_class = Role.DESIGNER, UsedRulesSerializer

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def save(self, request: Request, slug: str) -> HttpResponse:
        return HttpResponse(rules_file(self.project), content_type="application/json")

    @extend_schema(request=OpenApiTypes.OBJECT)
    def use(self, request: Request, slug: str) -> Response:
        """Add another project's file to what this one has."""
        return self.reply({"summary": use_rules(self.project, "the file", self.raw_body())})
