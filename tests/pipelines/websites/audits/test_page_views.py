from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from pipelines.websites.audits.page_views import save_views
from pipelines.websites.audits.views_table import read_views
from pipelines.websites.models import Site
from projects.db.storable import uri_key
from projects.errors import CpfError

RULE = "# " + "-" * 40


def workbook():
    book = Workbook()
    book.active.append(["Report", "All pages"])
    for row in (["Page", "Pageviews", "Bounce Rate"], ["/", 1200, 0.4], ["/a/", 7.0, 0.25], [None, 1207, 0.3]):
        book.create_sheet("Dataset1").append(row) if row[0] == "Page" else book["Dataset1"].append(row)
    book.save(file := BytesIO())
    return file.getvalue()


def zipped(**tables):
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, table in tables.items():
            archive.writestr(f"{name}.csv", table)
    return file.getvalue()


EXPORTS = {
    "Plausible's zip": zipped(
        visitors="date,visitors,pageviews\n2026-01-01,800,1207\n",
        entry_pages="name,unique_entrances,total_entrances\n/,700,900\n/a/,2,2\n/b/,1,1\n",
        pages="name,visitors,pageviews,bounce_rate,time_on_page,scroll_depth\n/,800,1200,40,61,\n/a/,5,7,0,3,48\n",
    ),
    "Search Console's zip": zipped(
        Queries="Top queries,Clicks,Impressions\nbins,3,9\n", Pages="Top pages,Clicks,Impressions\n/,1200,9\n/a/,7,9\n"
    ),
    "Matomo's TSV": "Label\tUnique Pageviews\tPageviews\tBounce Rate\tMetadata: url\tMetadata: segment\n"
    "/index\t900\t1200\t4%\thttps://x.example/\tpageUrl==https%253A%252F%252Fx.example%252F\n"
    "/a/\t6\t7\t0%\thttps://x.example/a/\t\nPage URL not defined\t9\t17\t0%\t\t".encode("utf-16"),
    "Matomo's mailed report": "Visits Summary\nnb_visits,nb_actions\n11,43\n\nCountry\nlabel,nb_visits\nFrance,3\n\n"
    "Page URLs\nlabel,nb_visits,nb_hits,bounce_rate,avg_time_on_page\n/,900,1200,11%,00:05:20\n/a/,6,7,0%,00:00:10\n"
    "/a/ - Others,2,2,0%,00:00:00\n\nEntry pages\nlabel,entry_nb_visits\n/,800\n",
    "Google Analytics 4": f"""{RULE}\n# Pages and screens: Path, and "screen"\n{RULE}\n#\n# Start date: 20250101
Page path and screen class,Active users,Views per active user,Views,Event count
,812,1.5,1207,4000,Grand total\n/,800,1.5,1200,3000\n/a/,5,1,7,9\n(not set),1,1,1,1\n
# All Users\nPage path and screen class,Views\n/,999\n""",
    "Universal Analytics": f"""{RULE}\n# All Web Site Data\n{RULE}\n
Page,Unique Pageviews,Pageviews,Avg. Time on Page\n/,"1,000","1,200",1:02\n/a/,6,7,0:10\n,"1,006","1,207",1:00\n
Day Index,Pageviews\n1/1/20,3\n""",
    "Matomo": "Label,Unique Pageviews,Pageviews,Bounce Rate,Metadata: url\n/index,900,1200,4%,https://x.example/\n"
    "a - /index,6,7,0%,https://x.example/a/\nOthers,1,1,0%,\n".encode("utf-16"),
    "Plausible": "name,visitors,pageviews,bounce_rate,time_on_page\n/,800,1200,40,61\n/a/,5,7,,\n",
    "Search Console": "Top pages,Clicks,Impressions,CTR,Position\nhttps://x.example/,1200,9000,13%,4.5\n"
    "https://x.example/a/,7,70,10%,2\n",
    "German Excel": "Seitentitel;Seitenpfad;Nutzer;Aufrufe\r\nÜber uns;/;800;1.200\r\nA;/a/;5;7\r\n".encode("cp1252"),
    "French, pasted": "Page\tVues\n/\t1\u202f200 (99,4 %)\n/a/\t7 (0,6 %)\n",
    "no header": "/,1000\n/a/,7\n/,200\n",
    "counts first": "Hits,URL\n1200,/\n-,(not set)\n7,/a/\n",
    "a workbook": workbook(),
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_a_table_is_read_as_its_tool_exports_it(export):
    counts = read_views(export if isinstance(export, bytes) else export.encode(), "views").counts
    assert {address.removeprefix("https://x.example"): count for address, count in counts.items()} == {
        "/": 1200,
        "/a/": 7,
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Page title,Views\nHome,3\n", "no column of addresses"),
        ("Page,2024,2025\n/,3,4\n", "several columns of numbers"),
        ("Page,Views\n/,3\n/a/,1.2K\n", "'1.2K', beside /a/, is not a whole number"),
        ("/\n/a/\n", "no column of whole numbers"),
        ("/ - Others,3\n", "lists no page"),
        ("", "no column of addresses"),
    ],
)
def test_a_table_that_cannot_be_read_for_sure_is_refused(table, message):
    with pytest.raises(CpfError, match=message):
        read_views(table.encode(), "views")


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 10**10), min_size=1, max_size=4), st.sampled_from(["", ",", ".", " ", "’"]))
def test_counts_are_read_however_their_thousands_are_set_off(counts, mark):
    rows = "".join(f'/{place};"{f"{count:,}".replace(",", mark)}"\n' for place, count in enumerate(counts))
    assert list(read_views(f"Page;Views\n{rows}".encode(), "views").counts.values()) == counts


@pytest.fixture
def views_by(project):
    """Join a table to a small site, and return the note on it, and the views of each of its URLs."""
    site = Site.objects.create(project=project, start_url="https://www.x.example/")
    for path in ("/", "/?p=1", "/caf%C3%A9/", "/a", "/A", "/?p=3", "/b.pdf"):
        url = f"https://www.x.example{path}"
        site.urls.create(url=url, key=uri_key(url), type="file" if "pdf" in path else "page")

    def views_by(table):
        note = save_views(project, table.encode(), "views")
        return note, list(site.urls.order_by("pk").values_list("views", flat=True))

    return views_by


@pytest.mark.databases
def test_an_address_is_matched_however_the_tool_spells_it(views_by):
    addresses = ["/index.php", "/?ref=mail", "/?ref=x&p=1&gclid=2", "x.example/Café", "http://x.example/A#top", "/?p=2"]
    table = "".join(f"{address},{2**place}\n" for place, address in enumerate([*addresses, "https://shop.example/a"]))
    note, views = views_by(table)
    assert "5 of its 7 addresses" in note and views == [3, 4, 8, 0, 16, 0, None]
    assert views_by("https://live.example/a,5\n")[1][3] == 5


@pytest.mark.parametrize("row", ["café,40,", "Others,40,", "/café/ - Others,40,"])
def test_pages_that_a_row_may_add_up_are_not_called_unread(views_by, row):
    note, views = views_by(
        f"Label,Pageviews,Metadata: url\n{row}\n/a,1,https://x.example/a\n/?p=1,3,https://x.example/?p=1"
    )
    assert "adds up pages that it does not list" in note
    assert (views[2], views[0]) == (None, None if row.startswith("Others") else 0)


def test_a_page_that_the_table_could_not_have_is_not_called_unread(views_by):
    note, views = views_by("/,9\n/a,1\n")
    assert "no queries" in note and views == [9, None, 0, 1, 0, None, None]
    note, views = views_by("/,900\n/?p=1,400\n")
    assert "cut short" in note and views == [900, 400, None, None, None, None, None]
