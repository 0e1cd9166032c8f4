"""Every built-in task on small and large real pages, in one worker, and whether its time outgrows its input.

Growth is tried both ways: the large pages joined into one, and eight times as many small pages. Name tasks on the
command line to time only those.
"""

import json
import sqlite3
import sys
import time
from contextlib import ExitStack, closing
from html import escape
from types import SimpleNamespace

from benchmarks.bench import QUICK, install, report
from benchmarks.sites import serve, unpack
from pipelines.sdk.definition import Definition, Wire

TIMES = 8
# Time for each byte may rise this much, since a large tree outgrows the processor's caches. Quadratic work gives 8.
ALLOWED_GROWTH = 2.5
NOISE_MS = 30
TEXT_STEPS = ["split-blocks", "split-streams", "split-tokens", "flag-tokens"]
ON_TOKENS = ["normalise-form", "look-up-form", "test-form", "has-flag", "route-by-level"]
ON_RECORDS = ["map-fields", "set-headers", "add-triples", "envelope"]
# These work on a site that has been crawled or exported.
TIMED_ELSEWHERE = ["audit-site", "verify-site", "export-selector", "publish-item", "record-addresses"]


def corpora():
    files = sorted(unpack("postgresql-doc-15").glob("*.html"), key=lambda file: (file.stat().st_size, file.name))
    small = [file.read_text() for file in files[len(files) // 2 :][: 5 if QUICK else 50]]
    large = [file.read_text() for file in files[-100 if QUICK else -TIMES :][:TIMES]]
    bodies = "".join(page[page.index(">", page.index("<body")) + 1 : page.rindex("</body>")] for page in large)
    many = [page.replace("<p>", f"<p>Copy {copy}. ") for copy in range(TIMES) for page in small]
    return {"small": small, "many": many, "large": large, "joined": [f"<title>Joined</title><body>{bodies}</body>"]}


def write_sources(pages, folder):
    """The same pages in every form that a selector reads."""
    from pipelines.formats.tables import write_csv

    (site := folder / "pages").mkdir(parents=True)
    rows = list(enumerate(pages))
    for number, page in rows:
        (site / f"{number}.html").write_text(page.replace(' href="', ' href="#'))
    (site / "index.html").write_text("".join(f'<a href="{number}.html">{number}</a>' for number, _ in rows))
    entries = (f"<item><link>/{n}</link><description>{escape(page)}</description></item>" for n, page in rows)
    (site / "feed.xml").write_text(f'<rss version="2.0"><channel>{"".join(entries)}</channel></rss>')
    with (folder / "pages.csv").open("w", newline="") as file:
        write_csv(file, [("id", "body"), *rows])
    records = "".join(f'<page id="{number}"><body>{escape(page)}</body></page>' for number, page in rows)
    (folder / "pages.xml").write_text(f"<pages>{records}</pages>")
    (folder / "pages.json").write_text(json.dumps([{"id": number, "body": page} for number, page in rows]))
    with closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("CREATE TABLE pages (id, body)")
        database.executemany("INSERT INTO pages VALUES (?, ?)", rows)
    sites = "".join(f"{folder.name} {number},Included,daily,2099-01-01,{number}\n" for number, _ in rows)
    (folder / "projects.csv").write_text(f"project,pipeline,every,starts,id\n{sites}")


class Trials:
    """Times tasks on one set of pages."""

    def __init__(self, label, pages, folder, origin, service):
        from projects.models import Project
        from projects.resources import save_resource
        from tests.support.samples.tasks import RESOURCES

        self.pages, self.folder, self.origin, self.service = pages, folder, origin, service
        self.project = Project.objects.create(name=label)
        for name, content in RESOURCES.items():
            save_resource(self.project, name, content)
        self.migrated = {}

    def step(self, name):
        from tests.support import step
        from tests.support.samples.tasks import options_for

        options = options_for(name, self.service if name == "call-service" else self.origin)
        return step(name, **options | {key: self.folder / options[key] for key in ("path", "file") if key in options})

    def play(self, steps, **options):
        """Each step's milliseconds. A selector's are the whole job's, since it works before and between the items."""
        from pipelines.engine import jobs
        from pipelines.grants import COMMAND_LINE
        from tests.support import work

        started = time.perf_counter()
        job = jobs.start(self.project, Definition("Timed", steps), COMMAND_LINE, options, allow_removal=True)
        work(3600)
        whole = (time.perf_counter() - started) * 1000
        job.refresh_from_db()
        assert job.status == "finished", job.error
        taken = {
            step: sum(ms for _, ms in outcomes.values()) for step, outcomes in job.tallies.get("steps", {}).items()
        }
        return SimpleNamespace(steps=taken, whole=whole, errors=list(job.items.filter(status="failed")[:1]))

    def store(self, as_records):
        from projects.repository import Write, commit

        def write(number, page):
            content = json.dumps({"id": number, "body": page}) if as_records else page
            media_type = "application/json" if as_records else "text/html"
            return Write(f"/{number}.html", content.encode(), media_type, metadata={"author": "staff"})

        commit(self.project.pk, (write(*each) for each in enumerate(self.pages)))

    def migrate(self, name):
        """Some tasks work only inside a migration, so one serves for each of them once."""
        from pipelines.engine.receipts import void_receipts
        from pipelines.formats.pipeline_file import parse
        from pipelines.stock import stock_pipelines

        if name not in self.migrated:
            void_receipts(self.project.pk)
            self.play([self.step("clear-project")])
            options = {"web-selector.start_url": f"{self.origin}/", "plan-addresses.folder": self.folder / "site"}
            self.migrated = self.play(parse(stock_pipelines()["migrate"]).steps, **options).steps
            self.play([self.step("clear-project")])
        return self.migrated.pop(name)

    def milliseconds(self, task, subject):
        name = task.name
        if subject == "websites":
            return self.migrate(name)
        self.store(name in ON_RECORDS)
        before = [] if task.kind in ("selector", "project") else ["repository-selector"]
        before += TEXT_STEPS[: TEXT_STEPS.index(name)] if name in TEXT_STEPS else TEXT_STEPS * (name in ON_TOKENS)
        before += {"chunk-tokens": TEXT_STEPS, "validate-xml": ["tidy"]}.get(name, [])
        steps = {each: self.step(each) for each in [*before, name]}
        if name == "chunk-tokens":
            steps["split-tokens"].wires["parent"] = Wire("step", name)
            steps["flag-tokens"].wires["next"] = Wire("bin", "output")
        timed = self.play(list(steps.values()))
        assert not timed.errors, f"{name}: {timed.errors[0].error}"
        return timed.whole if task.kind == "selector" else timed.steps["include/echo" if name == "include" else name]


def measure(trials, task, subject):
    """The best times, their growth, and whether that is too fast. A suspect gets more tries, in case it was noise."""
    trials["small"].milliseconds(task, subject)  # Imports are paid for once a worker.
    pairs, ms = {"size": ("large", "joined"), "number": ("small", "many")}, {}
    for _ in range(4):
        for label, each in trials.items():
            ms[label] = min(each.milliseconds(task, subject), ms.get(label, float("inf")))
        rate = {label: ms[label] / sum(map(len, each.pages)) for label, each in trials.items()}
        growth = {way: rate[more] / rate[less] for way, (less, more) in pairs.items()}
        if all(growth[way] <= ALLOWED_GROWTH or ms[more] < NOISE_MS for way, (_, more) in pairs.items()):
            return ms, growth, False
    return ms, growth, True


def main():
    cpf = install()
    from pipelines.catalogue import Catalogue, built_in
    from pipelines.grants import COMMAND_LINE
    from pipelines.revisions import save_pipeline
    from tests.support import pipeline_xml, step
    from tests.support.tasks import serving

    save_pipeline(pipeline_xml("Included", step("echo")), COMMAND_LINE)
    catalogue, sets, trials, outgrown = Catalogue({}), corpora(), {}, []
    sizes = {label: sum(map(len, pages)) for label, pages in sets.items()}
    with ExitStack() as servers:
        service = servers.enter_context(serving(lambda _: (200, "application/json", b'"sport"'))).url
        for label, pages in sets.items():
            write_sources(pages, folder := cpf.folder / label)
            origin = servers.enter_context(serve(folder / "pages")).rstrip("/")
            trials[label] = Trials(label, pages, folder, origin, service)
        pages = " and ".join(f"{sizes[label] / len(sets[label]) / 1000:.0f} kB" for label in ("small", "large"))
        report("Mean size of a small and a large page", pages)
        for name in [each for each in sys.argv[1:] if each in built_in()] or built_in():
            if name in TIMED_ELSEWHERE:
                continue
            ms, growth, too_fast = measure(trials, catalogue[name], catalogue.subject(name))
            outgrown += [name] * too_fast
            each = " and ".join(f"{ms[label] / len(sets[label]):.2f}" for label in ("many", "large"))
            beside = f"time a byte: ×{growth['size']:.1f} at {TIMES} times the size, ×{growth['number']:.1f} the number"
            report(f"`{name}`", f"{each} ms a page", beside)
    report("Tasks that grow faster than their input", ", ".join(outgrown) or "none", "target: none")
    sys.exit(bool(outgrown))


if __name__ == "__main__":
    main()
