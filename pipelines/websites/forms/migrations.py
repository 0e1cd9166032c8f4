"""The forms that export a site, and verify it."""

from collections.abc import Callable
from typing import Any

from django import forms

from pipelines.engine.project import StoredProject
from pipelines.formats.archives import check_size
from pipelines.sdk.fields import as_invalid
from pipelines.websites.export.targets.html.layout import read_layout
from pipelines.websites.models import Site
from pipelines.websites.planning.decisions import load_decisions
from pipelines.websites.tasks.plan import PlanAddresses
from pipelines.websites.tasks.verify import VerifySite

_PLANNING = PlanAddresses.Options.base_fields


class ExportAgain(forms.Form):
    target = _PLANNING["target"]
    site_url = _PLANNING["site_url"]
    layout = forms.ChoiceField(
        required=False, help_text="For static HTML: the page that each page's content is put into."
    )
    new_layout = forms.FileField(
        label="Or a new layout",
        required=False,
        help_text="An HTML file with {{ content }} and other placeholders. It is saved as a resource of the project.",
    )
    decisions = forms.FileField(
        required=False,
        help_text="The manifest as you edited it, in CSV or Excel. Earlier decisions still hold.",
    )
    crawl = forms.BooleanField(
        label="Crawl the site again",
        required=False,
        help_text="Without this, the stored pages are used, with the templates as they now are.",
    )

    def __init__(self, site: Site, *given: Any) -> None:
        self.project, last = site.project, site.migrations.defer("urls", "account").first()
        layout = next(("".join(texts) for key, texts in site.options.items() if key.endswith(".layout")), "")
        initial = {"target": last.target, "site_url": last.site_url} if last else {}
        super().__init__(*given, initial=initial | {"layout": layout})
        names = self.project.resources.order_by("name").values_list("name", flat=True)
        layouts = [(name, name) for name in names if name == layout or name.lower().endswith((".html", ".htm"))]
        self.fields["layout"].choices = [("", "CPF's own"), *layouts]  # type: ignore[attr-defined]

    def clean_layout(self) -> str:
        if name := self.cleaned_data["layout"]:
            with as_invalid():
                read_layout(name, StoredProject(self.project).resource(name))
        return str(name)

    def clean_new_layout(self) -> tuple[str, bytes] | None:
        return self._upload("new_layout", read_layout)

    def clean_decisions(self) -> tuple[str, bytes] | None:
        return self._upload("decisions", load_decisions)

    def _upload(self, field: str, check: Callable[[str, bytes], object]) -> tuple[str, bytes] | None:
        """Return a file's name and content, unless `check` refuses them."""
        if not (upload := self.cleaned_data[field]):
            return None
        with as_invalid():
            check_size(upload.name, upload.size)
            check(upload.name, content := upload.read())
        return upload.name, content


class Verify(forms.Form):
    against = VerifySite.Options.base_fields["against"]
