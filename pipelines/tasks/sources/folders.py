"""The files in a folder or a zip archive, as items."""

from collections.abc import Iterator

from django import forms

from pipelines.formats.media_types import media_type_of
from pipelines.inputs.folders import FilesOptions, is_hidden, is_wanted, open_files
from pipelines.sdk import Item, Selector


class FolderSelector(Selector):
    """Select the files in a folder or a zip archive, with those in its subfolders.

    A file's extension gives its media type. Links that lead out of the folder are left out, and counted in the report.
    """

    name = "folder-selector"

    class Options(FilesOptions):
        prefix = forms.CharField(  # type: ignore[assignment]
            initial="/", required=False, help_text="What comes before the relative path in a URI, such as /books/."
        )
        hidden = forms.BooleanField(initial=False, help_text="Also take hidden files, such as .htaccess and Thumbs.db.")

    def open(self) -> None:
        self.files = open_files(self.options["path"])

    def close(self) -> None:
        self.files.close()

    def select(self) -> Iterator[Item]:
        for name, skip_reason in self.files.names():
            uri = self.options["prefix"] + name
            if not is_wanted(name, self.options):
                continue
            if skip_reason or (is_hidden(name) and not self.options["hidden"]):
                self.job.omit(uri, skip_reason or "a hidden file")
            else:
                yield Item(uri)

    def load(self, item: Item) -> None:
        name = item.uri.removeprefix(self.options["prefix"])
        item.replace(self.files.read(name), media_type_of(name))
