"""All of a project's documents in one file."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path, PurePath
from typing import IO, Any

from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.exports.folder import file_digest
from pipelines.exports.ownership import export_at, is_spared, must_spare, note_export, own_export, spare
from pipelines.formats.tables import column_name, write_csv
from pipelines.formats.values import as_text, value_at
from pipelines.html.trees import xml_text
from pipelines.models import Export
from pipelines.sdk import Item, ItemError, JobError, ListField, PathField, Project
from pipelines.sdk.content_types import is_xml
from pipelines.sdk.markup import parse_xml
from pipelines.tasks.export.base import ExportOptions, ExportTask, text_of, version_of
from pipelines.tasks.export.listings import OWN_COLUMNS, read_listing
from projects.db.storable import storable_json, uri_key
from projects.large_files import LargeFile, base64_pieces, json_line_with

FORMATS = (".xml", ".jsonl", ".ndjson", ".csv")


class ExportToFile(ExportTask):
    """Export documents to one XML, JSON Lines or CSV file.

    The file appears when the job finishes, and replaces nothing but the project's earlier export. In CSV, each metadata
    field is a column, binary content and large files are left out, and text that a spreadsheet would run gets an
    apostrophe.
    """

    name = "export-file"

    class Options(ExportOptions):
        path = PathField("exports", help_text="The file, under exports/SLUG/. Its extension is .xml, .jsonl or .csv.")
        content = forms.BooleanField(initial=True, help_text="Include the content. Without it, the file is a listing.")
        field = ListField(help_text="Include only these metadata fields, in this order. By default, all.")
        field_order = ["path", "content", "field"]

        def clean_path(self) -> str:
            path: str = self.cleaned_data["path"]
            if PurePath(path).suffix.lower() not in FORMATS:
                raise forms.ValidationError("End the name with .xml, .jsonl or .csv, which says what to write.")
            return path

    def run(self, project: Project) -> None:
        with self.writing() as target:
            self.refuse_own_input(target)
            earlier = self._earlier(target)
            if earlier and must_spare(self.job, export_at(target)):
                spare(self, target)
                return
            write = {".xml": self._xml, ".csv": self._csv}.get(target.suffix.lower(), self._json_lines)
            target.parent.mkdir(parents=True, exist_ok=True)
            with self.job.draft(self._draft(target)).open("wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
        self.guard(earlier, target)

    def publish(self) -> None:
        with self.writing() as target:
            if is_spared(self, target):
                return
            export, new = self._own(target), file_digest(self._draft(target))
            if new:
                note_export(self.job, target, [new, file_digest(target)])
                self._draft(target).replace(target)
                note_export(self.job, target, [new])
            elif not export or export.job_id != self.job.id:
                raise JobError(f"The draft of {target} is gone. Run the job again.")

    def _draft(self, target: Path) -> Path:
        return target.with_name(f".cpf-draft-{self.job.id}-{uri_key(target.name)[:8]}")

    def _own(self, target: Path) -> Export | None:
        """Return the record of the file that is there. Refuse one that is another project's, or has been changed."""
        export = own_export(self.project.id, target) if target.exists() else None
        if export and export.digests and target.stat().st_size and file_digest(target) not in export.digests:
            raise JobError(f"{target} has been changed since it was exported. Move it, or name another path.")
        return export

    def _earlier(self, target: Path) -> dict[str, str]:
        if target.is_dir():
            raise JobError(f"{target} is a folder. Name a file.")
        self._own(target)
        if (listing := read_listing(target)) is None:
            raise JobError(f"{target} exists, and no export wrote it. Move it, or name another path.")
        return listing

    def _metadata(self, document: Item) -> dict[str, Any]:
        chosen = {name: value_at(document.metadata, name) for name in self.options["field"]}
        return {name: value for name, value in chosen.items() if value is not None} if chosen else document.metadata

    def _json_lines(self, file: IO[bytes]) -> None:
        for document in self.documents():
            line = _own_facts(document) | {"metadata": self._metadata(document)}
            if self.options["content"] and (text := text_of(document)) is not None and "\0" not in text:
                line["content"] = text
            elif self.options["content"]:
                file.writelines(json_line_with(storable_json(line).encode(), document.raw))
                continue
            file.write(f"{storable_json(line)}\n".encode())

    def _csv(self, file: IO[bytes]) -> None:
        wanted = filter(self.selector.wants, self.selector.source.documents())
        fields = self.options["field"] or sorted({name for document in wanted for name in document.metadata})
        last = ["content"] if self.options["content"] else []

        def rows() -> Iterator[list[Any]]:
            clashes = {*OWN_COLUMNS, *last}
            headings = (f"metadata.{name}" if column_name(name) in clashes else name for name in fields)
            yield [*OWN_COLUMNS, *headings, *last]
            for document in self.documents():
                values = [*_own_facts(document).values(), *(value_at(document.metadata, name) for name in fields)]
                yield [*map(as_text, values), *(text_of(document) for _ in last)]

        text = TextIOWrapper(file, "utf-8-sig", newline="")  # Excel needs the mark to read UTF-8.
        write_csv(text, rows())
        text.detach()

    def _xml(self, file: IO[bytes]) -> None:
        with etree.xmlfile(file, encoding="utf-8") as output:
            output.write_declaration()
            with output.element("documents", project=xml_text(self.selector.source.name)):
                for document in self.documents():
                    output.write("\n")
                    self._write_element(output, document)
                output.write("\n")

    def _write_element(self, output: Any, document: Item) -> None:
        element = self._element(document)
        if self.options["content"] and isinstance(document.raw, LargeFile):
            with output.element(element.tag, element.attrib):
                output.write(*element)
                with output.element("content", type="base64"):
                    for piece in base64_pieces(document.raw):
                        output.write(piece)
            return
        if self.options["content"]:
            _fill(etree.SubElement(element, "content"), document)
        output.write(element)

    def _element(self, document: Item) -> _Element:
        facts = {name: xml_text(str(value)) for name, value in _own_facts(document).items() if name != "collections"}
        element = etree.Element("document", facts)
        for collection in sorted(document.collections):
            etree.SubElement(element, "collection").text = xml_text(collection)
        for name, value in self._metadata(document).items():
            field = etree.SubElement(element, "field", name=xml_text(name))
            if isinstance(value, str) and xml_text(value) == value:
                field.text = value
            else:
                field.set("type", "json")
                field.text = xml_text(storable_json(value))
        return element


def _own_facts(document: Item) -> dict[str, Any]:
    values = document.uri, document.media_type, version_of(document), sorted(document.collections)
    return dict(zip(OWN_COLUMNS, values, strict=True))


def _fill(content: _Element, document: Item) -> None:
    """Put the document in: as elements if it is well-formed XML, else as text if XML can hold it, else in Base64."""
    if is_xml(document.media_type):
        with suppress(ItemError):
            content.append(parse_xml(document.content, document.charset))
            content.set("type", "xml")
            return
    if (text := text_of(document)) is not None and xml_text(text) == text:
        content.set("type", "text")
        content.text = text
    else:
        content.set("type", "base64")
        content.text = b64encode(document.content).decode()
