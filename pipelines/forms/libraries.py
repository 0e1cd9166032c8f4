"""The form of a task library."""

from pathlib import Path
from typing import Any

from django import forms

from pipelines.models import TaskLibrary
from pipelines.reference import KINDS
from projects.base.forms import AdminForm

STARTERS = Path(__file__).parent.parent / "builder" / "starters"


class LibraryForm(AdminForm):
    """A new library starts from an example of the kind of task that the initial value `kind` names."""

    use_required_attribute = False  # The source's own control is hidden behind the editor.
    fixed = ("name",)
    line = 0  # Of the error that kept it from being saved.

    source = forms.CharField(strip=False, widget=forms.Textarea)

    class Meta:
        model = TaskLibrary
        fields = ["name"]
        help_texts = {"name": "Importing a file with this name, and .py, replaces the library."}
        error_messages = {"name": {"unique": "Another library has this name."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = self.initial["kind"] if self.initial.get("kind") in KINDS else "object"
        starter = STARTERS / f"{self.kind}.txt"
        self.initial["source"] = self.instance.version.source if self.instance.pk else starter.read_text("utf-8")

    def clean_source(self) -> str:
        return str(self.cleaned_data["source"]).replace("\r\n", "\n")
