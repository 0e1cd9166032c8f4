"""Input of extreme size or shape: a film, a page that is one table, and thousands of siblings."""

import filecmp
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import sites
from benchmarks.bench import QUICK, install, report, seconds
from benchmarks.crawl import measure

FILM_MB, TABLE_MB, SIBLINGS = (100, 2, 2000) if QUICK else (2000, 27, 10_000)
HOME = '<!DOCTYPE html><title>Home</title><h1>Home</h1><p>The council has published <a href="{}">its record</a>.'
ROW = "<tr><td>{0}</td><td>Parish {0}</td><td>2021-05-03</td><td>{0}.50</td><td>Repairs to the quay</td></tr>\n"


def run(cpf, *arguments):
    return measure(lambda: cpf.start(*arguments, stdout=subprocess.PIPE))


def migrate(cpf, root, name, target="html"):
    return run(cpf, "migratesite", f"{root}index.html", "--to", target, "--out", cpf.folder / name, "--project", name)


def show(what, measured, target):
    report(what, f"{measured.seconds:.1f} s; largest process {measured.megabytes:.0f} MB", f"Target: {target} MB")


def film(cpf, folder, root):
    (folder / "index.html").write_text(HOME.format("film.mp4"))
    with (folder / "film.mp4").open("wb") as file:
        file.writelines(os.urandom(2**20) for _ in range(FILM_MB))
    show(f"Migrate a film of {FILM_MB:,} MB", migrate(cpf, root, "film"), 300)
    if not filecmp.cmp(folder / "film.mp4", next((cpf.folder / "film").rglob("film.mp4")), shallow=False):
        raise SystemExit("The exported film differs")
    show("Migrate it again, unchanged", migrate(cpf, root, "film"), 300)
    show("Export its project", run(cpf, "exportproject", "film", folder / "film.zip", "--documents"), 300)


def table(cpf, folder, root):
    (folder / "index.html").write_text(HOME.format("table.html"))
    rows = [ROW.format(number) for number in range(TABLE_MB * 10**6 // len(ROW.format(100_000)))]
    (folder / "table.html").write_text(f"<!DOCTYPE html><title>Spending</title><h1>Spending</h1><table>{''.join(rows)}")
    for target in ("html", "hugo", "wordpress"):
        measured = migrate(cpf, root, name := f"table-{target}", target)
        files = (path for path in (cpf.folder / name).rglob("*") if path.is_file())
        if not any(f"Parish {len(rows) - 1}".encode() in path.read_bytes() for path in files):
            raise SystemExit("The table's last row was not written")
        show(f"Migrate a page that is one table of {TABLE_MB} MB to {target}", measured, 800)


def siblings():
    from lxml import etree

    from pipelines.formats.markdown import to_markdown
    from pipelines.html.queries import Query

    def selecting(css, count):
        return partial(Query(css).find, etree.fromstring(f"<div><h2/>{'<p>text</p>' * count}</div>"))

    works = {f"CSS `{css}`": partial(selecting, css) for css in ("h2 ~ p", "p + p", "p:nth-child(2n)")}
    works["Markdown of one paragraph"] = lambda count: partial(to_markdown, "<p>" + "word<sup>1</sup> " * count)
    for what, work in works.items():
        few, many = (seconds(work(count), 3) for count in (SIBLINGS, 10 * SIBLINGS))
        report(
            f"{what}, {10 * SIBLINGS:,} siblings",
            f"{many:.2f} s ({many / few:.1f} times as long as a tenth)",
            "Target: about 10 times",
        )


def main():
    cpf = install()
    for benchmark in (film, table):
        with tempfile.TemporaryDirectory() as scratch, sites.serve(scratch) as root:
            benchmark(cpf, Path(scratch), root)
    siblings()


if __name__ == "__main__":
    main()
