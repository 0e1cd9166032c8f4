"""The forms that export a site, and verify it."""

from collections.abc import Callable
from typing import Any

from django import forms

from pipelines.engine.project import StoredProject
from pipelines.sdk.fields import as_invalid
from pipelines.websites import migrating
from pipelines.websites.export.targets.html.layout import read_layout
from pipelines.websites.forms.new_migration import UploadField
from pipelines.websites.models import Site
from pipelines.websites.planning.decisions import load_decisions
from pipelines.websites.tasks.plan import PlanAddresses
from pipelines.websites.tasks.verify import VerifySite

_PLANNING = PlanAddresses.Options.base_fields
PLANNED = ("target", "site_url", "layout")  # The fields that are options of plan-addresses.


class ExportAgain(forms.Form):
    target = _PLANNING["target"]
    site_url = _PLANNING["site_url"]
    layout = forms.ChoiceField(
        required=False, help_text="For static HTML: the page that each page's content is put into."
    )
    new_layout = UploadField(
        label="Or a new layout",
        required=False,
        help_text="An HTML file with {{ content }} and other placeholders. It is saved as a resource of the project.",
    )
    decisions = UploadField(
        required=False,
        help_text="The manifest as you edited it, in CSV or Excel. Earlier decisions still hold.",
    )
    crawl = forms.BooleanField(
        label="Crawl the site again",
        required=False,
        help_text="Without this, the stored pages are used, with the templates as they now are.",
    )

    def __init__(self, site: Site, data: Any, files: Any) -> None:
        self.project, pipeline = site.project, migrating.pipeline_of(site.project)
        remembered = migrating.remembered_options(site.project, pipeline)
        keys = migrating.options_for(pipeline, {"plan-addresses": {name: name for name in PLANNED}})
        initial = {str(name): "".join(remembered[key]) for key, name in keys.items() if key in remembered}
        layout = initial.get("layout")
        super().__init__(
            data, files, initial=initial | dict(site.migrations.values("target", "site_url").first() or {})
        )
        names = self.project.resources.order_by("name").values_list("name", flat=True)
        layouts = [(name, name) for name in names if name == layout or name.lower().endswith((".html", ".htm"))]
        self.fields["layout"].choices = [("", "CPF's own"), *layouts]  # type: ignore[attr-defined]

    def clean_layout(self) -> str:
        if name := self.cleaned_data["layout"]:
            with as_invalid():
                read_layout(name, StoredProject(self.project).resource(name))
        return str(name)

    def clean_new_layout(self) -> tuple[str, bytes] | None:
        return _checked(self.cleaned_data["new_layout"], read_layout)

    def clean_decisions(self) -> tuple[str, bytes] | None:
        return _checked(self.cleaned_data["decisions"], load_decisions)


class Verify(forms.Form):
    against = VerifySite.Options.base_fields["against"]


def _checked(upload: tuple[str, bytes] | None, check: Callable[[str, bytes], object]) -> tuple[str, bytes] | None:
    if upload:
        with as_invalid():
            check(*upload)
    return upload
