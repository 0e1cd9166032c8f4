"""Crawl, tidy and store: real sites beside Scrapy, with and without latency; generated sites; one very large file."""

import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from benchmarks import sites
from benchmarks.bench import QUICK, install, peer_python, report

CONCURRENCY = 16
ROUNDS = 1 if QUICK else 5
PAGES = (200, 2000) if QUICK else (10_000, 100_000)
PEER = ["scrapy==2.20.0", "uvloop==0.24.0"]
PROJECTS = (f"crawl-{number}" for number in count())


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # The most that any one process held.


def measure(start):
    """Run the process that `start` makes, from its start to its end, and watch its descendants' memory."""
    peaks, ended = [0], Event()

    def watch(pid):
        while not ended.wait(0.1):
            family = [pid]
            for member in family:
                with suppress(OSError, TypeError):
                    for children in Path(f"/proc/{member}/task").glob("*/children"):
                        family += children.read_text().split()
                    peaks.append(int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{member}/status").read_text())[1]))

    started = time.perf_counter()
    process = start()
    Thread(target=watch, args=(process.pid,), daemon=True).start()
    output = process.communicate()[0]
    ended.set()
    if process.returncode not in (0, 3):
        raise SystemExit(f"{process.args} exited with {process.returncode}. {_last_words(process)}")
    return Run(output, time.perf_counter() - started, max(peaks) * 1024 / 1e6)


def _last_words(process):
    return process.log.read_text()[-500:] if hasattr(process, "log") else ""


def crawl(cpf, url, project):
    """The stock recrawl pipeline, with no process alive beforehand. Returns the run and the job's counts."""
    pipeline = Path(__file__).parent.parent / "pipelines" / "stock" / "recrawl.xml"
    options = "--set", f"web-selector.start_url={url}", "--set", f"web-selector.concurrency={CONCURRENCY}"
    run = measure(lambda: cpf.start("run", pipeline, "--project", project, *options, "--json", stdout=subprocess.PIPE))
    return run, json.loads(run.output)["counts"]


def scrapy(url):
    python = peer_python(PEER)
    with tempfile.TemporaryDirectory() as scratch:
        command = [python, "-P", Path(__file__).with_name("scrapy_peer.py"), url, str(CONCURRENCY), f"{scratch}/db"]
        return measure(lambda: subprocess.Popen(command, stdout=subprocess.PIPE, text=True))


def real_site(cpf, name, folder, latency_ms=0):
    with sites.serve(folder, latency_ms) as root:
        url, ours, theirs = f"{root}index.html", [], []
        for _ in range(min(ROUNDS, 3) if latency_ms else ROUNDS):
            run, counts = crawl(cpf, url, project := next(PROJECTS))
            ours.append(run.seconds)
            theirs.append((peer := scrapy(url)).seconds)
        again = None if latency_ms else crawl(cpf, url, project)
    seconds, peer_seconds = statistics.median(ours), statistics.median(theirs)
    least = f"; the latency alone takes {counts['total'] * latency_ms / 1000 / CONCURRENCY:.2f} s" if latency_ms else ""
    report(
        f"Crawl, tidy and store {name}" + (f", with {latency_ms} ms of latency" if latency_ms else ""),
        f"{counts['stored']:,} documents in {seconds:.2f} s, {peer_seconds / seconds:.2f} times Scrapy's speed",
        f"Scrapy: {int(peer.output):,} in {peer_seconds:.2f} s{least}",
    )
    if again:
        report(
            f"Recrawl {name}, unchanged", f"{again[0].seconds:.2f} s, {again[1]['stored']} new versions", "0 versions"
        )


def picture_site(cpf):
    """GIMP's manual in two languages has some 5,000 files, three quarters of them pictures."""
    packages = "gimp-help-de", "gimp-help-en"
    with tempfile.TemporaryDirectory() as scratch:
        for package in packages:
            Path(scratch, package).symlink_to(sites.unpack(package))
        Path(scratch, "index.html").write_text("".join(f'<a href="{each}/index.html">{each}</a>' for each in packages))
        real_site(cpf, " and ".join(packages), scratch)


def generate(folder, pages):
    """Pages of about 4 KB, each with a menu, five children, and links across the site."""
    dice = random.Random(1)
    words = ["".join(dice.choices("etaoinshrdlu", k=dice.randint(2, 9))) for _ in range(5000)]

    def path(number):
        return f"/{number // 500}/{number}.html" if number else "/index.html"

    for number in range(pages):
        targets = [*range(10), *range(5 * number + 1, min(5 * number + 6, pages)), *dice.sample(range(pages), 5)]
        links = "".join(f'<li><a href="{path(target)}">{dice.choice(words)}</a>' for target in targets)
        text = "".join(f"<p>{' '.join(dice.choices(words, k=80))}" for _ in range(6))
        file = folder / path(number)[1:]
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"<!DOCTYPE html><title>Page {number}</title><ul>{links}</ul><h1>Page {number}</h1>{text}")


def generated_sites(cpf):
    rates = []
    for pages in PAGES:
        with tempfile.TemporaryDirectory() as scratch, sites.serve(scratch) as root:
            generate(Path(scratch), pages)
            run, counts = crawl(cpf, f"{root}index.html", next(PROJECTS))
        if counts["stored"] != pages:
            raise SystemExit(f"{counts['stored']} of {pages} pages were stored")
        rates.append(pages / run.seconds)
        change = f" ({rates[-1] / rates[0] - 1:+.0%})" if len(rates) > 1 else ""
        report(
            f"Crawl a generated site of {pages:,} pages",
            f"{rates[-1]:,.0f} pages a second{change}; largest process {run.megabytes:.0f} MB",
            f"Target: {'within 20% of the smaller site; ' if change else ''}300 MB",
        )


def large_file(cpf):
    with tempfile.TemporaryDirectory() as scratch, sites.serve(scratch) as root:
        Path(scratch, "index.html").write_text('<a href="film.mp4">The film</a>')
        with Path(scratch, "film.mp4").open("wb") as film:
            film.truncate(500_000_000)
        run, _ = crawl(cpf, f"{root}index.html", project := next(PROJECTS))
    [row] = [row for row in cpf.lines("report", "--project", project) if row["uri"].endswith(".mp4")]
    outcome = f"refused ({row['error']})" if row["error"] else "stored"
    report("Crawl a 500 MB file", f"{outcome}; largest process {run.megabytes:.0f} MB", "Target: 300 MB")


def main():
    cpf = install()
    for package in ["postgresql-doc-15"] if QUICK else ["apache2-doc", "postgresql-doc-15"]:
        for latency_ms in (0, 50):
            real_site(cpf, package, sites.unpack(package), latency_ms)
    if not QUICK:
        picture_site(cpf)
    generated_sites(cpf)
    large_file(cpf)


if __name__ == "__main__":
    main()
