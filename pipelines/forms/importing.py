"""The form that takes pipeline and domain files."""

from django import forms

from pipelines.formats import pipeline_file
from projects.models import Project


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ImportForm(forms.Form):
    uploads = forms.Field(
        label="Files",
        widget=ManyFiles,
        help_text="Pipeline files, or MarkLogic's pipelines and domains. A name that exists gets a new revision. "
        "If any is invalid, none is saved.",
    )
    project = forms.ModelChoiceField(Project.objects.all(), required=False, help_text="Only a domain needs one.")

    def clean_uploads(self) -> list[tuple[str, bytes]]:
        for file in (files := self.cleaned_data["uploads"]):
            if file.size > pipeline_file.MAX_BYTES:
                raise forms.ValidationError(f"{file.name} is larger than {pipeline_file.MAX_BYTES >> 20} MB.")
        return [(file.name, file.read()) for file in files]
