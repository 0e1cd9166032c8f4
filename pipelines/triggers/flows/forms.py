"""The forms that define a flow, and run it."""

from django import forms

from pipelines.models import Pipeline
from pipelines.models.triggers import Flow
from pipelines.triggers import widgets
from projects.base.forms import AdminForm


class FlowForm(AdminForm):
    pipeline = forms.ModelChoiceField(
        Pipeline.objects.filter(kind=Pipeline.Kind.TASK),
        help_text="Its selector is the collector, and its store step writes to the target.",
    )

    class Meta:
        model = Flow
        fields = ["entity", "name", "pipeline", "source", "target"]


class RunForm(forms.Form):
    identifiers = forms.CharField(
        required=False,
        widget=widgets.lines(3),
        help_text="URIs in the source, one per line. With none, the collector runs.",
    )
    options = forms.CharField(
        required=False, widget=widgets.lines(2, "{}"), help_text="A JSON object for tasks to read."
    )
