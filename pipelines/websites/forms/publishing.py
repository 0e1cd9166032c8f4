"""The console's way to publish an export to a running WordPress."""

from django import forms

from pipelines.websites.tasks.publish import ExportSelector

_OPTIONS = ExportSelector.Options.base_fields


class Publish(forms.Form):
    into = _OPTIONS["into"]
    username = _OPTIONS["username"]
    password = forms.CharField(
        label="Application password",
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="From that user's profile in WordPress. It is kept as a secret, so next time leave this empty.",
    )
    overwrite = forms.BooleanField(required=False, help_text=_OPTIONS["overwrite"].help_text)
