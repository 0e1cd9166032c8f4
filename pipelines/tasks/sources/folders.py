"""The files in a folder or a zip archive as items, and keeping their documents in step with them."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

from django import forms

from pipelines.formats.media_types import media_type_of
from pipelines.inputs.folders import FilesOptions, Folder, Zip, is_hidden, is_wanted, open_files
from pipelines.sdk import Item, PathField, ResourceField, Selector
from projects.db.bulk import chunks
from projects.db.storable import storable_uri
from projects.large_files import checksum
from projects.wording import counted

Origins = Mapping[str, Mapping[str, Any]]  # By URI.


class FolderSelector(Selector):
    """Select the files in a folder or a zip archive, with those in its subfolders.

    A file's extension gives its media type. Links that lead out of the folder are left out, and counted in the report.
    A stored file whose size and times have not changed is not read again.
    """

    name = "folder-selector"

    class Options(FilesOptions):
        path = PathField("imports", required=False, help_text=FilesOptions.base_fields["path"].help_text)
        resource = ResourceField(required=False, help_text="A zip archive among the resources, instead of the path.")
        prefix = forms.CharField(  # type: ignore[assignment]
            initial="/", required=False, help_text="What comes before the relative path in a URI, such as /books/."
        )
        hidden = forms.BooleanField(initial=False, help_text="Also take hidden files, such as .htaccess and Thumbs.db.")
        mark_gone = forms.BooleanField(
            initial=True, help_text="Set gone in the metadata of stored files that the folder no longer has."
        )
        field_order = ["path", "resource"]

        def clean(self) -> dict[str, Any]:
            if not (self.data.get("path") or self.data.get("resource")):
                self.add_error("path", "Give a path or a resource.")
            return self.cleaned_data

    def open(self) -> None:
        name, path = self.options["resource"], self.options["path"]
        self.files: Folder | Zip = Zip(BytesIO(self.project.resource(name)), name) if name else open_files(path)
        # Tells its documents from those of another folder in the same project.
        self.folder = storable_uri(f"{name or path} {self.options['prefix']}")

    def close(self) -> None:
        self.files.close()

    def select(self) -> Iterator[Item]:
        stamps = {each.uri: each.origin.get("stamp") for each in self.project.documents() if self._is_own(each.origin)}
        for name, skip_reason in self.files.names():
            uri = self.options["prefix"] + name
            if not is_wanted(name, self.options):
                continue
            if skip_reason or (is_hidden(name) and not self.options["hidden"]):
                self.job.omit(uri, skip_reason or "a hidden file")
            else:
                yield Item(uri, origin={"stamp": stamp} if (stamp := stamps.get(uri)) else None)

    def load(self, item: Item) -> None:
        name = item.uri.removeprefix(self.options["prefix"])
        stamp = self.files.stamp(name)
        stored = next(self.project.load([item.uri]), None) if stamp and stamp == item.origin.get("stamp") else None
        if (
            stored
            and stored.source
            and stored.origin.get("stamp") == stamp
            and stored.origin.get("crc") == checksum(stored.source.content)
        ):
            item.replace(stored.source.content, media_type_of(name))
        else:
            item.replace(self.files.read(name), media_type_of(name))
        item.origin.update(folder=self.folder, stamp=stamp, crc=checksum(item.raw))

    def finish(self) -> None:
        stored = {each.uri: each.origin for each in self.project.documents() if not each.metadata.get("gone")}
        # A file that was only touched is not stored again, and would be read each time without its new stamp.
        stamps = {
            row.uri: row.origin["stamp"]
            for row in self.job.report()
            if self._is_own(row.origin) and self._is_own(known := stored.get(row.uri, {}))
            if known["crc"] == row.origin["crc"] and known["stamp"] != row.origin["stamp"]
        }
        gone = self._gone(stored) if self.options["mark_gone"] and not self.job.trial else set()
        for uris in chunks([*stamps, *gone], 50):
            self.job.checkpoint()
            documents = list(self.project.load(uris))
            for document in documents:
                if document.uri in gone:
                    document.metadata["gone"] = True
                else:
                    document.origin["stamp"] = stamps[document.uri]
            self.project.store(documents)
        if gone:
            self.log.info("Marked as gone: %s that the folder no longer has.", counted(len(gone), "document"))

    def _is_own(self, origin: Mapping[str, Any]) -> bool:
        return origin.get("folder") == self.folder

    def _gone(self, stored: Origins) -> set[str]:
        """Return the documents whose files are gone, or that were inside a file that no longer has them."""
        listed = {storable_uri(self.options["prefix"] + name) for name, _ in self.files.names()}

        def is_gone(uri: str) -> bool:
            origin = stored[uri]
            if (container := origin.get("container", "")) in stored:
                return is_gone(container) or uri not in stored[container].get("members", ())
            # A folder that cannot be read is listed as if it were a file, and says nothing about what is in it.
            above = (uri[:place] for place, letter in enumerate(uri) if letter == "/")
            return self._is_own(origin) and uri not in listed and listed.isdisjoint(above)

        return set(filter(is_gone, stored))
