import pytest

from pipelines.websites.crawler.url_list import listed_url, parse_url_list
from tests.support.tasks import workbook

LINES = ["contact", "old.example/b.html", "About us.html", "https://old.example/a,b", "/é"]


@pytest.mark.parametrize(
    "saved",
    [
        "\n".join(LINES).encode(),
        "\r\n".join(["\ufeff# old pages", "", "URL", *(f" {line} " for line in LINES)]).encode(),
        "\n".join(["Pages to move", "Title;Address", *(f"A page;{line}" for line in LINES), ";;"]).encode("cp1252"),
        "\n".join(["URL,Hits", *(f'"{line}",3' for line in LINES)]).encode(),
        "\r\n".join(["URL\tNote", *(f"{line}\tkeep" for line in LINES)]).encode("utf-16"),
        workbook(Pages=[["Address"], *([line] for line in LINES)]),
    ],
    ids=["plain", "heading", "title", "quoted", "tabs", "workbook"],
)
def test_a_list_loses_no_line_however_it_was_saved(saved):
    assert parse_url_list(saved, "urls") == LINES


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("c.html", "https://old.example/news/c.html"),
        ("index.php/Main", "https://old.example/news/index.php/Main"),
        ("old.example", "https://old.example/"),
        ("www.old.example/a", "https://www.old.example/a"),
        ("other.example/a", "https://other.example/a"),
        ("localhost:81/a", "https://localhost:81/a"),
        ("mailto:desk@old.example", None),
    ],
)
def test_a_line_takes_what_it_lacks_from_the_start_url(line, url):
    assert listed_url(line, "https://old.example/news/") == url
