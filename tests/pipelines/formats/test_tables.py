from datetime import datetime
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.formats.tables import TableFormat, column_name, read_lookup, read_table, write_csv
from projects.errors import CpfError
from tests.support.tasks import workbook, zipped

CLEAN = 'Staff ID,Name,Note\n007,Zoë Müller,"a, b; c"\n042,Renée,\n'
ROWS = [
    {"staff_id": "007", "name": "Zoë Müller", "note": "a, b; c"},
    {"staff_id": "042", "name": "Renée", "note": ""},
]
VARIANTS = {
    "clean": CLEAN,
    "semicolons": 'Staff ID;Name;Note\n007;Zoë Müller;"a, b; c"\n042;Renée;\n',
    "tabs": "Staff ID\tName\tNote\n007\tZoë Müller\ta, b; c\n042\tRenée\t\n",
    "bars": "Staff ID|Name|Note\n007|Zoë Müller|a, b; c\n042|Renée|\n",
    "declared separator": 'sep=;\nStaff ID;Name;Note\n007;Zoë Müller;"a, b; c"\n042;Renée\n',
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": f"Staff list\nExported, 3 March\n\n{CLEAN}",
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "padded title": f"Name,,\n,,\n{CLEAN}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "header case and spaces": CLEAN.replace("Staff ID,Name", " STAFF-ID , name"),
    "spaces after commas": 'Staff ID, Name, Note\n007, Zoë Müller, "a, b; c"\n042, Renée\n',
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("042", "Staff ID,Name,Note\n042"),
    "zeros kept by formulas": CLEAN.replace("007", '="007"'),
    "workbook": workbook(
        Empty=[],
        Staff=[["List"], [], ["Staff ID", "Name", "Note"], [(7, "000"), "Zoë Müller", "a, b; c"], ["042", "Renée"]],
    ),
}


def rows(content, *required, **layout):
    return list(
        read_table(content.encode() if isinstance(content, str) else content, "staff", required, TableFormat(**layout))
    )


@pytest.mark.parametrize("required", [(), ("Name",)])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(variant, required):
    assert rows(VARIANTS[variant], *required) == ROWS


@pytest.mark.parametrize("required", [(), ("url",)])
def test_a_single_column_keeps_the_separators_in_its_cells(required):
    assert rows("URL\n/a?x=1,2\n/b;c\n/d\n", *required) == [{"url": "/a?x=1,2"}, {"url": "/b;c"}, {"url": "/d"}]


def test_a_mostly_empty_table_keeps_its_header():
    assert [row["c"] for row in rows("a,b,c\n1,,\n2,,\n3,x,y\n")] == ["", "", "y"]


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        ("Artikel;Preis\nApfel;1,20\nBirne;2,50\n", {"artikel": "Apfel", "preis": "1,20"}),
        ("Preise\nArtikel;Preis, netto\nApfel;1,20\nBirne;2,50\n", {"artikel": "Apfel", "preis_netto": "1,20"}),
        ("Lock\tTown\nTop\tWether, east\nLow\tWether, west\n", {"lock": "Top", "town": "Wether, east"}),
        ("Lock,Note\nTop,deep; slow\nLow,wide; quick\n", {"lock": "Top", "note": "deep; slow"}),
        ("Preis\n1,20\n2,50\n3,10\n", {"preis": "1,20"}),
        ("Locks;;01.03.2026\nID;Name;Town\n1;Top;A\n2;Low;B\n", {"id": "1", "name": "Top", "town": "A"}),
        ("Locks;1 March 2026\nID;Name\n1;Top\n2;Low\n", {"id": "1", "name": "Top"}),
        ("Report:,Locks\nName,Town\nTop,A\nLow,B\n", {"name": "Top", "town": "A"}),
        ("ID,Name,\n1,Top,deep\n2,Low,wide\n", {"id": "1", "name": "Top", "column_3": "deep"}),
        ("ID,,Town\n1,Top,A\n2,Low,B\n", {"id": "1", "column_2": "Top", "town": "A"}),
        (",Name\n0,Top\n1,Low\n", {"column_1": "0", "name": "Top"}),
        ("Sales by lock,,\nLock,2024,2025\nTop,5,6\nLow,7,8\n", {"lock": "Top", "2024": "5", "2025": "6"}),
        ("Margin,Margin %,€,$\n5,20,1,2\n", {"margin": "5", "margin_percent": "20", "€": "1", "$": "2"}),
        ("Ticket;Price\nAdult;£6.00\nDog;£1.00\n".encode("cp1252"), {"ticket": "Adult", "price": "£6.00"}),
        (
            workbook(Notes=[["By", "desk"], ["On", "Monday"]], Data=[["a", "b"], [1, "x_x000D_\ny"]]),
            {"a": "1", "b": "x\ny"},
        ),
        (workbook(Sheet1=[["Read this first"], ["It is a draft"]], Sheet2=[["a", "b"], [1, 2]]), {"a": "1", "b": "2"}),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_the_separator_and_the_header_are_told_from_their_likenesses(content, first_row):
    assert rows(content)[0] == first_row


@pytest.mark.parametrize(
    ("content", "cause", "layout", "first_row"),
    [
        ("a;b,c\nx;y,z\n", "Set the separator", {"separator": ","}, {"a_b": "x;y", "c": "z"}),
        ("Place\nWether, east\nWether, west\n", "one column", {"separator": "\t"}, {"place": "Wether, east"}),
        (
            "Lock,Town,\nTop,A,deep\nLow,B,wide\n",
            "row 1 or row 2",
            {"header_row": 1},
            {"lock": "Top", "town": "A", "column_3": "deep"},
        ),
        ("Locks,01.03.2026\nLock,Town\nTop,A\n", "row 1 or row 2", {"header_row": 2}, {"lock": "Top", "town": "A"}),
        (
            workbook(North=[["a", "b"], [1, 2]], South=[["a", "b"], [3, 4]]),
            "North, South",
            {"sheet": "South"},
            {"a": "3", "b": "4"},
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_table_that_can_be_read_in_two_ways_is_refused_until_the_user_chooses(content, cause, layout, first_row):
    with pytest.raises(CpfError, match=cause):
        rows(content)
    assert rows(content, **layout)[0] == first_row


def test_a_table_with_unquoted_commas_in_every_row_is_not_taken_for_one_column():
    with pytest.raises(CpfError, match="row 2: 'east' lies beyond"):
        rows("id,place\n1,Wether, east\n2,Wether, west\n3,Saltgate, north\n")


def test_the_region_or_the_user_settles_the_encoding(settings):
    content = "Miasto;Opis\nŁódź;Duże miasto włókiennicze\n".encode("cp1250")
    assert rows(content, encoding="windows-1250")[0]["miasto"] == "Łódź"
    with pytest.raises(CpfError, match="line 2: this is not utf-8"):
        rows(content, encoding="utf-8")
    settings.CPF_REGION = "pl"
    table = read_table(content, "towns")
    assert (next(table.rows)["miasto"], str(table.format)) == (
        "Łódź",
        "encoding windows-1250, separator semicolon, header row 1",
    )


def test_a_column_is_found_by_its_heading_beside_a_twin():
    assert read_lookup(b"Margin,Margin %\n5,20\n", "t", "Margin %", "Margin") == {"20": ["5"]}


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    assert [row.number for row in rows('Title\n\na,b\n1,"two\nlines"\n\n2,x\n')] == [4, 6]


def test_a_workbook_gives_dates_numbers_and_truth_values_as_text():
    cells = [datetime(2026, 3, 1), datetime(2026, 3, 1, 14, 30), 12.0, 0.1 + 0.2, True]
    [row] = rows(workbook(Notes=[["x", "y"]], Data=[list("abcde"), cells]), sheet=" data")
    assert list(row.values()) == ["2026-03-01", "2026-03-01T14:30:00", "12", "0.3", "true"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "staff is empty"),
        ("id,nom\n1,a\n", "column name. Row 1 has: id, nom"),
        ("id;nom\n1;a\n", "column name. Row 1 has: id"),
        ("id,name\n1,Smith, Jo\n2,Li\n", "row 2: 'Jo' lies beyond"),
        ('id,name\n1,"Smith\n2,Li\n', "row 2: a quoted cell is not closed"),
        ("name,Name \n1,2\n", "two columns are named"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as .xlsx"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a table"),
        (zipped({"content.xml": "<a/>"}), "not an Excel workbook"),
        (zipped({"xl/workbook.xml": "<a/>"}), "damaged workbook"),
        (zipped({"xl/workbook.xml": '<!DOCTYPE a [<!ENTITY e "x">]><a/>'}), "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_table_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(CpfError, match=cause):
        rows(content, "name")


def test_headings_keep_the_letters_and_marks_of_any_script():
    assert [column_name(each) for each in ("Größe (cm)", "शीर्षक", "#")] == ["grösse_cm", "शीर्षक", "#"]


def test_a_lookup_gathers_the_rows_of_a_key_and_keeps_leading_zeros():
    table = b"From;To\nStaff;editors\nSTAFF;readers\n007;agent\n7;\n"
    lookup = read_lookup(table, "roles", "from", "to", str.casefold)
    assert lookup == {"staff": ["editors", "readers"], "007": ["agent"], "7": []}


def test_formulas_are_written_as_text_and_negative_numbers_as_numbers():
    write_csv(file := StringIO(), [["=1+1", "+1", "@a", "-x", "\t=2", -5, None]])
    assert file.getvalue() == "'=1+1,'+1,'@a,'-x,'\t=2,-5,\r\n"


cells = st.text(st.sampled_from("ab1,;|\t\"'=+-@ \né"), max_size=8).map(str.strip)


@given(st.lists(st.tuples(cells, cells), max_size=5))
def test_what_is_written_is_read_back(written):
    write_csv(file := StringIO(), [("one", "two"), *written])
    assert [tuple(row.values()) for row in rows(file.getvalue(), "one", "two")] == [row for row in written if any(row)]


@given(st.one_of(st.binary(max_size=60), st.text(',;"\n\r\ta= ', max_size=40)))
def test_any_file_gives_whole_rows_or_a_message(content):
    try:
        found = rows(content)
    except CpfError as error:
        assert "staff" in str(error)
    else:
        assert len({tuple(row) for row in found}) <= 1
