"""Converting a mixed folder of documents to Markdown, beside MarkItDown."""

import gzip
import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from openpyxl import Workbook

from benchmarks import sites
from benchmarks.bench import QUICK, install, peer_python, report
from benchmarks.crawl import measure

PEER = ["markitdown[docx,pptx,xlsx,pdf]==0.1.10"]
PAGES, ROUNDS = (8, 1) if QUICK else (120, 3)
CONVERT = """
import pathlib, sys
from markitdown import MarkItDown
converter = MarkItDown()
for path in pathlib.Path(sys.argv[1]).iterdir():
    pathlib.Path(sys.argv[2], path.name + ".md").write_text(converter.convert(path).text_content)
"""
PROJECTS = (f"drive-{number}" for number in count())


def fill(folder):
    """Write pages of a real manual as Word, PowerPoint and EPUB files, add workbooks, and copy real PDF manuals."""
    pages = sorted(sites.unpack("postgresql-doc-15").glob("sql-*.html"))[:PAGES]
    endings = ("docx", "docx", "pptx", "epub")

    def write(number):
        page = pages[number]
        target = folder / f"{page.stem}.{endings[number % len(endings)]}"
        subprocess.run(["pandoc", "--quiet", page, "--output", target], check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(len(pages))))
    for number in range(PAGES // 4):
        book = Workbook()
        for row in range(200):
            book.active.append([f"Lock {row}", row * number, row / 7, *(f"Note {column}" for column in range(5))])
        book.save(folder / f"survey-{number}.xlsx")
    for package in ("shared-mime-info", "libtasn1-doc", "bzip2-doc")[: 1 if QUICK else 3]:
        for path in sites.unpack(package).rglob("*.pdf*"):
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            (folder / f"{package}.pdf").write_bytes(content)
    return sum(1 for _ in folder.iterdir())


def main():
    cpf = install()
    from tests.support import pipeline_xml, step

    drive, written = cpf.folder / "drive", cpf.folder / "peer"
    drive.mkdir(), written.mkdir()
    files, python = fill(drive), peer_python(PEER)
    steps = step("source-changed"), step("convert-to-markdown"), step("store"), step("export-folder")
    (pipeline := cpf.folder / "drive.xml").write_text(
        pipeline_xml("Drive", step("folder-selector", path=drive), *steps)
    )

    def convert(project):
        run = measure(lambda: cpf.start("run", pipeline, "--project", project, "--json", stdout=subprocess.PIPE))
        if json.loads(run.output)["counts"]["done"] != files:
            raise SystemExit(f"Not every file was converted: {run.output}")
        return run.seconds

    projects = [next(PROJECTS) for _ in range(ROUNDS)]
    took = statistics.median(map(convert, projects))
    peer = statistics.median(
        measure(lambda: subprocess.Popen([python, "-c", CONVERT, drive, written])).seconds for _ in projects
    )
    figure = f"{took:.2f} s ({peer / took:.1f} times as fast)"
    report(f"Convert {files} documents to Markdown", figure, f"MarkItDown: {peer:.2f} s")
    report("Convert them again, unchanged", f"{convert(projects[0]):.2f} s")


if __name__ == "__main__":
    main()
