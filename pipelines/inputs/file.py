"""The one file that a step reads: a path, or a resource that was uploaded to the project."""

from typing import Any

from django import forms

from pipelines.formats.archives import read_file
from pipelines.sdk import PathField, ResourceField, Task


class FileOptions(forms.Form):
    path = PathField("imports", required=False, help_text="The file, under imports/.")
    resource = ResourceField(required=False, help_text="Or else one of the project's resources.")

    def clean(self) -> dict[str, Any]:
        if bool(self.data.get("path")) == bool(self.data.get("resource")):
            raise forms.ValidationError("Give either a path or a resource.")
        return self.cleaned_data


def given_file(task: Task) -> tuple[bytes, str]:
    """The content and the name of the file that a task's `FileOptions` name."""
    if path := task.options["path"]:
        return read_file(path), path.name
    return task.project.resource(task.options["resource"]), task.options["resource"]
