"""The one file that a step reads: a path, or a resource that was uploaded to the project."""

from collections.abc import Collection
from typing import Any

from django import forms

from pipelines.formats.archives import read_file
from pipelines.formats.csv_file import SEPARATORS
from pipelines.formats.tables import Table, TableFormat, read_table
from pipelines.sdk import PathField, ResourceField, Task


class FileOptions(forms.Form):
    path = PathField("imports", required=False, help_text="The file, under imports/.")
    resource = ResourceField(required=False, help_text="Or else one of the project's resources.")

    def clean(self) -> dict[str, Any]:
        if bool(self.data.get("path")) == bool(self.data.get("resource")):
            raise forms.ValidationError("Give either a path or a resource.")
        return self.cleaned_data


def _check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise forms.ValidationError("This is no encoding. Write one such as utf-8 or windows-1250.") from None


class TableOptions(FileOptions):
    sheet = forms.CharField(required=False, help_text="A workbook's sheet. By default, the one that has a table.")
    separator = forms.ChoiceField(
        required=False,
        choices=[("", "Work it out"), *((word, word.capitalize()) for word in SEPARATORS)],
        help_text="What separates the cells of a CSV file. The log says how the file was read.",
    )
    header_row = forms.IntegerField(
        required=False, min_value=1, help_text="The header's row, as a spreadsheet numbers it, if it is not found."
    )
    encoding = forms.CharField(
        required=False,
        validators=[_check_encoding],
        help_text="A CSV file's encoding, such as windows-1250, if it is misread.",
    )


def given_table(task: Task, required: Collection[str] = ()) -> tuple[Table, str]:
    """Return the table that a task's `TableOptions` name, and its file's name. The log says how it was read."""
    (content, name), options = given_file(task), task.options
    given = TableFormat(
        options["sheet"], SEPARATORS.get(options["separator"], ""), options["header_row"], options["encoding"]
    )
    table = read_table(content, name, required, given)
    task.log.info("Read %s with %s. Its columns are %s.", name, table.format, ", ".join(table.headings)[:500])
    return table, name


def given_file(task: Task) -> tuple[bytes, str]:
    """Return the content and the name of the file that a task's `FileOptions` name."""
    if path := task.options["path"]:
        return read_file(path), path.name
    return task.project.resource(task.options["resource"]), task.options["resource"]
