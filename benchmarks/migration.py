"""Whole migrations: a real site beside trafilatura's extraction alone, and large sites, at first and again."""

import csv
import json
import statistics
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from benchmarks import sites
from benchmarks.bench import QUICK, install, report, seconds
from benchmarks.crawl import generate, measure

PACKAGE, LARGE = "postgresql-doc-15", "libreoffice-dev-doc"
ROUNDS = 1 if QUICK else 3
PAGES = (200, 2000) if QUICK else (2000, 20_000)
NAMES = (f"migration-{number}" for number in count())


def migrate(cpf, url, target, name, *more):
    """From the command's start to its end, with no process alive beforehand. Returns the run and the job's counts."""
    arguments = "migratesite", url, "--to", target, "--out", cpf.folder / name, "--project", name, "--json"
    run = measure(lambda: cpf.start(*arguments, *more, stdout=subprocess.PIPE))
    return run, json.loads(run.output)["counts"]


def peer_seconds(folder):
    """Only the extraction, in this one process, of pages that are already in memory."""
    import trafilatura

    pages = [path.read_text("utf-8") for path in sorted(folder.glob("*.html"))]
    return seconds(lambda: [trafilatura.extract(page) for page in pages], ROUNDS), len(pages)


def real_site(cpf):
    folder = sites.unpack(PACKAGE)
    peer, pages = peer_seconds(folder)
    with sites.serve(folder) as root:
        for target in ("html", "hugo", "wordpress"):
            names = [next(NAMES) for _ in range(ROUNDS)]
            took = statistics.median(migrate(cpf, f"{root}index.html", target, name)[0].seconds for name in names)
            report(
                f"Migrate {PACKAGE} ({pages:,} pages) to {target}",
                f"{took:.2f} s ({peer / took:.1f} times as fast)",
                f"trafilatura's extraction alone: {peer:.2f} s",
            )
        again, counts = migrate(cpf, f"{root}index.html", "wordpress", names[-1])
    report(
        f"Migrate {PACKAGE} again, unchanged", f"{again.seconds:.2f} s, {counts['stored']} new versions", "0 versions"
    )


def generated_sites(cpf):
    times = []
    for pages in PAGES:
        name = next(NAMES)
        with tempfile.TemporaryDirectory() as scratch, sites.serve(scratch) as root:
            generate(Path(scratch), pages)
            run, _ = migrate(cpf, f"{root}index.html", "html", name)
            if (written := sum(1 for _ in (cpf.folder / name).rglob("index.html"))) < pages:
                raise SystemExit(f"{written} of {pages} pages were written")
            times.append(run.seconds)
            growth = f" ({times[-1] / times[0]:.1f} times as long)" if len(times) > 1 else ""
            report(
                f"Migrate a generated site of {pages:,} pages",
                f"{run.seconds:.2f} s{growth}; largest process {run.megabytes:.0f} MB",
                f"Target: {'at most 12 times as long; ' if growth else ''}500 MB",
            )
            if growth:
                later_runs(cpf, root, name, run, "0/123.html", "0/123")


def large_site(cpf):
    """LibreOffice's API reference, whose menu a script draws."""
    name = next(NAMES)
    with sites.serve(sites.unpack(LARGE)) as root:
        run, _ = migrate(cpf, f"{root}index.html", "html", name)
        with (cpf.folder / name / "manifest.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if row["status"] == "migrated"]
        pages = [row for row in rows if row["kept"]]
        report(
            f"Migrate {LARGE} ({len(pages):,} pages and {len(rows) - len(pages):,} files)",
            f"{run.seconds:.2f} s; largest process {run.megabytes:.0f} MB",
            f"Pieces lost: {sum(int(row['lost']) for row in pages)}",
        )
        page = pages[len(pages) // 2]
        later_runs(cpf, root, name, run, page["source_url"].removeprefix(root), page["target_url"].strip("/"))


def later_runs(cpf, root, name, first, old_path, new_path):
    """Migrate the site again as it is. Then drop one page, to which others link, and export from the stored pages."""
    again, _ = migrate(cpf, f"{root}index.html", "html", name)
    page, decisions = cpf.folder / name / "site" / new_path / "index.html", cpf.folder / "decisions.csv"
    decisions.write_text(f"source_url,status\n{root}{old_path},drop\n")
    was_there = page.exists()
    decided, _ = migrate(cpf, f"{root}index.html", "html", name, "--offline", "--decisions", decisions)
    if page.exists() or not was_there:
        raise SystemExit("The decision did not remove its page")
    for what, run, target in ("Migrate it again, unchanged", again, 3), ("Export it after one decision", decided, 10):
        share = f"{run.seconds:.2f} s ({run.seconds / first.seconds:.0%} of the first run)"
        report(what, share, f"Target: {1 / target:.0%}")


def main():
    cpf = install()
    real_site(cpf)
    generated_sites(cpf)
    if not QUICK:
        large_site(cpf)


if __name__ == "__main__":
    main()
