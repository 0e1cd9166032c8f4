"""The forms of a migration's export."""

from django import forms

from pipelines.formats.archives import check_size
from pipelines.sdk.fields import as_invalid
from pipelines.websites.planning.decisions import load_decisions
from pipelines.websites.tasks.plan import PlanAddresses

_PLANNING = PlanAddresses.Options.base_fields


class ExportAgain(forms.Form):
    target = _PLANNING["target"]
    decisions = forms.FileField(
        required=False,
        help_text="The manifest as you edited it, in CSV or Excel. Earlier decisions still hold.",
    )
    crawl = forms.BooleanField(
        label="Crawl the site again",
        required=False,
        help_text="Without this, the stored pages are used, with the templates as they now are.",
    )

    def clean_decisions(self) -> bytes | None:
        if not (upload := self.cleaned_data["decisions"]):
            return None
        with as_invalid():
            check_size(upload.name, upload.size)
            content: bytes = upload.read()
            load_decisions(upload.name, content)
        return content
