"""Workbooks and CSV files: a table for each visible sheet."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from io import BytesIO
from math import inf

from pipelines.formats.documents.ooxml import read_parts, read_properties
from pipelines.formats.documents.parts import Converted, lines, table
from pipelines.formats.tables import read_cells
from pipelines.formats.workbooks import cell_text, read_sheets
from pipelines.sdk import Item, ItemError

MAX_CELLS = 5_000_000


def convert_xlsx(item: Item) -> Converted:
    sheets = {name: (cells for _, cells in rows) for name, rows in read_sheets(item.content, "The file").items()}
    return Converted(_tables(sheets), read_properties(read_parts(item.content, inf).get("docProps/core.xml")))


def convert_other(item: Item) -> Converted:
    """Convert an old Excel file, or an OpenDocument one."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

    if item.content.startswith(b"PK"):
        read_parts(item.content, 4 * MAX_CELLS)  # It refuses what unpacks to too much.
    elif not item.content.startswith(b"\xd0\xcf\x11\xe0"):
        return convert_csv(item)  # Many programs name their CSV files so, for Excel to open them.
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(item.content))
    except PasswordError:
        raise ItemError("The file needs a password.") from None
    visible = (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in visible}
    return Converted(_tables({name: ([*map(cell_text, row)] for row in rows) for name, rows in sheets.items()}))


def convert_csv(item: Item) -> Converted:
    return Converted(_sheet(read_cells(item.content, "The file")))


def _tables(sheets: Mapping[str, Iterable[Sequence[str]]]) -> str:
    tables = {name: markup for name, rows in sheets.items() if (markup := _sheet(rows))}
    return "".join(f"<h2>{escape(name)}</h2>{markup}" for name, markup in tables.items())


def _sheet(all_rows: Iterable[Sequence[str]]) -> str:
    """Return the rows and columns that are not empty. Lone cells above a wider table are its titles."""
    rows, used = [], set[int]()
    for cells in all_rows:
        if filled := {place: cell for place, cell in enumerate(cells) if cell}:
            rows.append(filled)
            used.update(filled)
            if len(rows) * len(used) > MAX_CELLS:
                raise ItemError(f"A sheet has more than {MAX_CELLS:,} cells. Read it with table-selector.")
    start = next((at for at, row in enumerate(rows) if len(row) > 1), 0)
    titles = "".join(f"<p>{lines(cell)}</p>" for row in rows[:start] for cell in row.values())
    columns = sorted({place for row in rows[start:] for place in row})
    return titles + table([lines(row.get(place, "")) for place in columns] for row in rows[start:]) if rows else ""
