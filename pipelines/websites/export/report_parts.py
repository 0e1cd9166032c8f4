"""What a report is made of."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple


class Line(NamedTuple):
    """A sentence at the top of the report."""

    text: str
    is_warning: bool = False


class Table(NamedTuple):
    """A section of the report. One with no rows is left out."""

    key: str
    heading: str
    advice: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def body(self) -> str:
        """Return the rows as HTML. A template's loop would take twenty times as long."""
        return "\n".join("<tr><td>" + "<td>".join(escape(str(cell)) for cell in row) for row in self.rows)


Part = Line | Table
