import csv

import pytest

from pipelines.formats import pipeline_file
from pipelines.formats.media_types import DOCX
from pipelines.stock import stock_pipelines
from tests.support.loopback import Reply, Site, page
from tests.support.tasks import docx, pdf

WORD = """<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Minutes</w:t></w:r></w:p>
<w:p><w:r><w:t>The gates of the top lock leak.</w:t></w:r></w:p>"""


@pytest.fixture
def migrate(run, tmp_path):
    files = {"/minutes.docx": Reply(docx(WORD), DOCX), "/scan.pdf": Reply(pdf([""]), "application/pdf")}
    site = Site({"/": page("Home", *files), **files})

    def migrate(*decisions):
        steps = pipeline_file.parse(stock_pipelines()["migrate"]).steps
        options = {"web-selector.start_url": f"{site.origin}/", "plan-addresses.folder": tmp_path / "out"}
        if decisions:
            (tmp_path / "decisions.csv").write_text("\n".join(["source_url,status", *decisions]))
            options["plan-addresses.decisions_file"] = tmp_path / "decisions.csv"
        job = run(*steps, options=options)
        assert (job.status, job.failed) == ("finished", 0), job.error
        rows = csv.DictReader((tmp_path / "out/manifest.csv").read_text("utf-8-sig").splitlines())
        return {row["source_url"].removeprefix(site.origin): row["target_url"] for row in rows}

    yield migrate
    site.stop()


def test_a_decision_turns_a_file_into_a_page_until_it_is_taken_back(migrate, tmp_path):
    assert migrate()["/minutes.docx"] == "/minutes.docx"
    for decisions in (["/minutes.docx,convert", "/scan.pdf,Convert"], []):
        urls = migrate(*decisions)
        assert (urls["/minutes.docx"], urls["/scan.pdf"]) == ("/minutes-docx/", "/scan.pdf")
    main = (tmp_path / "out/site/minutes-docx/index.html").read_text().partition("<main")[2].partition("</main>")[0]
    assert main.count("Minutes") == 1 and "<p>The gates of the top lock leak.</p>" in main
    assert 'href="minutes-docx/' in (tmp_path / "out/site/index.html").read_text()
    assert "scan.pdf stays a file. The file is a scan" in (tmp_path / "out/report.html").read_text()
    assert migrate("/minutes.docx,keep")["/minutes.docx"] == "/minutes.docx"
    assert (tmp_path / "out/site/minutes.docx").read_bytes().startswith(b"PK")
