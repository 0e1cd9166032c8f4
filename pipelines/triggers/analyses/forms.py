"""The forms that queue an analysis, and define a listener."""

from typing import Any

from django import forms

from pipelines.catalogue import Catalogue
from pipelines.models.triggers import Listener
from pipelines.triggers import widgets
from projects.base.forms import AdminForm
from projects.models import Project


class AnalysisForm(forms.Form):
    project = forms.ModelChoiceField(Project.objects.all())
    uri = forms.CharField(label="URI", required=False, help_text="With none, every document of the project.")
    version = forms.IntegerField(required=False, min_value=1, help_text="By default, the latest when it runs.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {"task": widgets.task_or_pipeline("Task"), **self.fields}


class ListenerForm(AdminForm):
    class Meta:
        model = Listener
        fields = ["project", "task", "on_created", "on_updated", "on_deleted", "uri"]
        widgets = {"uri": forms.TextInput}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["task"] = widgets.task_or_pipeline("Task")
        if (task := self.instance.task) and not task.startswith("pipeline:"):
            self.initial["task"] = f"{'task' if task in Catalogue.current() else 'pipeline'}:{task}"
