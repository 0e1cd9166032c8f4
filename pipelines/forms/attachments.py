"""The form that puts a pipeline on a project's panel."""

from typing import Any

from django import forms

from pipelines.models import Attachment, Pipeline
from pipelines.models.job import LOG_LEVELS
from projects.base.forms import AdminForm
from projects.base.pages import number_in


class AttachmentForm(AdminForm):
    fixed = ("project", "pipeline")

    log_level = forms.ChoiceField(choices=[(level, level.title()) for level in LOG_LEVELS], initial="info")

    class Meta:
        model = Attachment
        fields = ["project", "pipeline", "log_level", "allow_removal"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offered = Pipeline.objects.filter(kind=Pipeline.Kind.TASK)
        if not self.instance.pk and (project := number_in(self.initial.get("project", ""))):
            self.fields["project"].disabled = True
            self.offered = self.offered.exclude(attachments__project=project)
        pipeline: Any = self.fields["pipeline"]
        pipeline.empty_label, pipeline.queryset = None, self.offered
