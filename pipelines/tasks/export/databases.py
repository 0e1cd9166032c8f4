"""A row for each document, in another database."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from django import forms
from django.core.validators import RegexValidator

from pipelines.exports.folder import digest_of
from pipelines.exports.ownership import is_spared, note_export, spare
from pipelines.exports.places import own_folder
from pipelines.formats.tables import column_name
from pipelines.formats.values import as_text, value_at
from pipelines.inputs.databases import DatabaseOptions, connected
from pipelines.sdk import Item, JobError, ListField, PathField, Project
from pipelines.tasks.export.base import ExportOptions, ExportTask, text_of, version_of
from projects.db.storable import storable_json, uri_key
from projects.large_files import LargeFile

if TYPE_CHECKING:
    from sqlalchemy import Table

OWNER = "cpf_project"
_TEXT_COLUMNS = (OWNER, "uri", "media_type", "collections", "metadata", "content")
BYTES_A_STATEMENT = 2**22


class ExportToDatabase(ExportTask):
    """Export documents as the rows of a table in another database.

    When the job finishes, one transaction creates the table if need be, and replaces the rows that this project put
    there before. The columns are `cpf_project`, `uri`, `media_type`, `version`, `collections` and `metadata` (as JSON),
    `content` for text and `content_bytes` for the rest.
    """

    name = "export-database"
    may_refuse = True

    class Options(DatabaseOptions, ExportOptions):
        file = PathField("exports", required=False, help_text="Or else an SQLite file, under exports/SLUG/.")
        table = forms.CharField(
            initial="documents",
            validators=[RegexValidator(r"^(\w+\.)?\w+\Z", "Write TABLE or SCHEMA.TABLE, in letters, digits and _.")],
            help_text="The table's name.",
        )
        field = ListField(help_text="Metadata fields that also get a text column of their own.")
        field_order = ["database", "password", "file", "table", "field"]

        def clean_field(self) -> list[str]:
            fields: list[str] = self.cleaned_data["field"]
            columns = [*_TEXT_COLUMNS, "version", "content_bytes", *map(column_name, fields)]
            if repeated := [column for column in columns if columns.count(column) > 1]:
                raise forms.ValidationError(f"There would be two columns named {repeated[0]}.")
            return fields

    def run(self, project: Project) -> None:
        earlier = self._earlier()
        if earlier and self.job.trial:
            spare(self, self.place)
            return
        try:
            self.draft.parent.mkdir(parents=True, exist_ok=True)
            with self.job.draft(self.draft).open("wb") as file:
                file.writelines(orjson.dumps(self._row(document)) + b"\n" for document in self.documents())
        except OSError as error:
            raise JobError(f"{self.draft} could not be written: {error.strerror}.") from None
        self.guard(earlier, self.place)

    def publish(self) -> None:
        if is_spared(self, self.place):
            return
        table = self._table()
        with connected(self, writing=True) as connection:
            table.create(connection, checkfirst=True)
            connection.execute(table.delete().where(table.c[OWNER] == self.selector.source.slug))
            for rows in self._batches():
                connection.execute(table.insert(), rows)
        # A file elsewhere may hold other projects' rows too, so it is not offered as this job's.
        own = own_folder(self.project.id, self.project.slug, self.job.home / "exports")
        if (file := self.options["file"]) and file.is_relative_to(own):
            note_export(self.job, file)

    @property
    def place(self) -> str:
        return f"the table {self.options['table']} of {self.options['file'] or self.options['database']}"

    @property
    def draft(self) -> Path:
        name = uri_key(f"{self.place} {self.selector.source.slug}")[:8]
        return self.job.home / "exports" / f".cpf-draft-{self.job.id}-{name}"

    def _earlier(self) -> dict[str, str]:
        """Return a digest of the content in each of the project's rows, by URI."""
        from sqlalchemy import inspect, select

        table = self._table()
        if self.options["file"] and not self.options["file"].exists():
            return {}
        with connected(self, writing=False) as connection:
            if not inspect(connection).has_table(table.name, table.schema):
                return {}
            present = {column["name"].lower() for column in inspect(connection).get_columns(table.name, table.schema)}
            if missing := [column.name for column in table.columns if column.name not in present]:
                raise JobError(
                    f"The table {table.name} has no column {', '.join(missing)}. Add those, or name another."
                )
            query = select(table.c.uri, table.c.content, table.c.content_bytes).execution_options(yield_per=100)
            rows = connection.execute(query.where(table.c[OWNER] == self.selector.source.slug))
            return {uri: digest_of([binary or (text or "").encode()]) for uri, text, binary in rows}

    def _table(self) -> "Table":
        from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, Unicode
        from sqlalchemy.dialects.mysql import LONGBLOB, LONGTEXT

        text = Text().with_variant(LONGTEXT(charset="utf8mb4"), "mysql", "mariadb").with_variant(Unicode(), "mssql")
        schema, _, name = self.options["table"].rpartition(".")
        return Table(
            name,
            MetaData(schema or None),
            *(Column(column, text) for column in (*_TEXT_COLUMNS, *map(column_name, self.options["field"]))),
            Column("content_bytes", LargeBinary().with_variant(LONGBLOB(), "mysql", "mariadb")),
            Column("version", Integer),
        )

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        with self.draft.open("rb") as file:
            while lines := file.readlines(BYTES_A_STATEMENT):
                self.job.checkpoint()
                rows = [orjson.loads(line) for line in lines]
                yield [row | {"content_bytes": _decoded(row["content_bytes"])} for row in rows]

    def _row(self, document: Item) -> dict[str, Any]:
        text = text_of(document)
        is_binary = text is None or "\0" in text
        if is_large := isinstance(document.raw, LargeFile):
            self.log.warning("The row of %s has no content, since it is too large. Use export-folder.", document.uri)
        return {
            OWNER: self.selector.source.slug,
            "uri": document.uri,
            "media_type": document.media_type,
            "version": version_of(document),
            "collections": storable_json(document.collections),
            "metadata": storable_json(document.metadata),
            "content": None if is_binary else text,
            "content_bytes": b64encode(document.content).decode() if is_binary and not is_large else None,
        } | {column_name(name): as_text(value_at(document.metadata, name)) or None for name in self.options["field"]}


def _decoded(text: str | None) -> bytes | None:
    return None if text is None else b64decode(text)
