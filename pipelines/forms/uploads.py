"""The form that takes files as a project's documents."""

from collections import Counter
from typing import Any

from django import forms
from django.conf import settings

from pipelines.forms.importing import ManyFiles


class UploadForm(forms.Form):
    uploads = forms.Field(
        label="Files",
        widget=ManyFiles({"data-max-bytes": settings.CPF_MAX_DOCUMENT_BYTES}),
        help_text=f"Up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES} at a time. A name that exists gets a new version.",
    )
    folder = forms.CharField(initial="/", required=False, max_length=1000, help_text="What their URIs begin with.")
    collection = forms.CharField(required=False, max_length=1000, help_text="One to add them to.")

    def clean_uploads(self) -> list[Any]:
        files: list[Any] = self.cleaned_data["uploads"]
        if twice := [name for name, count in Counter(file.name for file in files).items() if count > 1]:
            raise forms.ValidationError(f"Two files are named {twice[0]}. Upload them into different folders.")
        return files
