"""The form that starts a migration."""

from django import forms

from pipelines.formats.archives import check_size
from pipelines.sdk import AddressField
from pipelines.sdk.fields import as_invalid
from pipelines.websites.readers.wordpress.wxr import home_in
from pipelines.websites.tasks.plan import PlanAddresses

_PLANNING = PlanAddresses.Options.base_fields


class NewMigration(forms.Form):
    url = AddressField(label="Address of the site", help_text="The pages under this address's folder are migrated.")
    target = _PLANNING["target"]
    project = forms.CharField(required=False, max_length=200, help_text="By default, one named after the address.")
    site_url = _PLANNING["site_url"]
    media_url = _PLANNING["media_url"]
    export = forms.FileField(
        label="WordPress export file",
        required=False,
        help_text="To make the pages from this file, and fetch only the media from the site.",
    )

    def clean_export(self) -> bytes | None:
        if not (upload := self.cleaned_data["export"]):
            return None
        with as_invalid():
            check_size(upload.name, upload.size)
            content: bytes = upload.read()
            home_in(content, upload.name)
        return content
