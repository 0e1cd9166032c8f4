"""Rows of an SQL query."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from django import forms

from pipelines.inputs.databases import DatabaseOptions, connected
from pipelines.sdk import JobError, PathField
from pipelines.tasks.sources.records import Record, RecordOptions, RecordSelector
from projects.patterns import compile_pattern

_READS = r"(?is)(?:[\s(]|--[^\n]*\n|/\*.*?\*/)*(?:select|with|values)\b"


class SqlSelector(RecordSelector):
    """Select the rows of an SQL query, such as the articles of an in-house CMS.

    Columns become metadata, except binary ones. The query runs in a transaction that is never committed.
    """

    name = "sql-selector"
    source = "rows"

    class Options(RecordOptions, DatabaseOptions):
        file = PathField("imports", required=False, help_text="Or else an SQLite file, under imports/.")
        query = forms.CharField(widget=forms.Textarea, help_text="One SELECT statement, in the database's own dialect.")
        field_order = ["database", "password", "file", "query"]

        def clean_query(self) -> str:
            query: str = self.cleaned_data["query"]
            if not compile_pattern(_READS).match(query):
                raise forms.ValidationError("Write one statement that starts with SELECT or WITH.")
            return query.rstrip("; \r\n")

    def records(self) -> Iterator[Record]:
        with connected(self, writing=False) as connection:
            streaming = connection.execution_options(yield_per=200, no_parameters=True)
            result = streaming.exec_driver_sql(self.options["query"])
            if not result.returns_rows:
                raise JobError("The query must be a SELECT statement.")
            columns = list(result.keys())
            if repeated := [column for column, count in Counter(columns).items() if count > 1]:
                raise JobError(f"The query has two columns named {repeated[0]}. Rename one with AS.")
            for number, row in enumerate(result, 1):
                yield Record(f"row {number}", dict(zip(columns, map(_plain, row), strict=True)))


def _plain(value: Any) -> Any:
    match value:
        case None | str() | int() | float() | bytes() | dict():
            return value
        case list():
            return [_plain(member) for member in value]
        case date() | time():
            return value.isoformat()
    return bytes(value) if isinstance(value, memoryview | bytearray) else str(value)
