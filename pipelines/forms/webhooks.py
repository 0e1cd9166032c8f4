"""The form of a project's webhook."""

from django import forms

from pipelines.models import Webhook
from pipelines.webhooks import MIN_KEY
from projects.base.forms import AdminForm


class WebhookForm(AdminForm):
    fixed = ("project",)

    key = forms.CharField(
        strip=False,
        min_length=MIN_KEY,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=f"It signs each message, and is never shown again. At least {MIN_KEY} characters.",
    )

    class Meta:
        model = Webhook
        fields = ["project", "url"]
        help_texts = {"url": "It gets a POST with the job as JSON."}
