"""The engine and the commands: throughput, growth, start-up, and several clusters."""

import os
import signal
import subprocess
import sys

from benchmarks.bench import QUICK, install, report, seconds
from benchmarks.sites import serve


def store_one(number):
    """What the pipeline below does for an item, through the ORM: a blob, a document and a version."""
    from hashlib import sha256

    from django.db import transaction
    from django.utils import timezone
    from zstandard import compress

    from projects.models import Blob, Document, Version

    project_id, content = int(os.environ["BASELINE_PROJECT"]), f"item {number}".encode()
    digest = sha256(content).hexdigest()
    with transaction.atomic():
        Blob.objects.create(project_id=project_id, digest=digest, data=compress(content, 1))
        document = Document.objects.create(
            project_id=project_id, uri=f"/{number}", key=digest[:32], version=1, hidden=False, origin={}
        )
        Version.objects.create(
            document=document, number=1, content=digest, size=len(content), metadata={}, collections=[],
            created_at=timezone.now(),
        )  # fmt: skip


def peak_megabytes(cpf, *args):
    """The resident size of the largest of a command's processes."""
    process = cpf.start(*args)
    peak = 0
    while process.poll() is None:
        listing = subprocess.run(["ps", "-eo", "pid=,ppid=,rss="], capture_output=True, text=True).stdout
        rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
        family = {process.pid}
        for _ in range(2):
            family |= {pid for pid, parent, _ in rows if parent in family}
        peak = max(peak, *(rss for pid, _, rss in rows if pid in family), 0)
        try:
            process.wait(0.5)
        except subprocess.TimeoutExpired:
            continue
    return peak / 1024


def throughput(cpf, count):
    from benchmarks.plain_django_q import one_task_each
    from projects.models import Project

    def run(project, items):
        return "run", "Store", "--project", project, "--set", f"counting.to={items}", "--workers", 2

    baseline = Project.objects.create(name="Baseline")
    os.environ["BASELINE_PROJECT"] = str(baseline.pk)
    theirs = count // 10 / one_task_each(store_one, range(count // 10))
    assert baseline.documents.count() == count // 10
    ours = count / seconds(lambda: cpf(*run("Engine", count)))
    assert Project.named("Engine").documents.count() == count
    beside = f"one django-q2 task an item: {theirs:,.0f} a second; {ours / theirs:.1f} times (target 8)"
    report(f"`cpf run`, storing {count:,} small items", f"{ours:,.0f} a second", beside)

    figures = []
    for items in (count // 2, count * 5):
        memory = []
        took = seconds(lambda: memory.append(peak_megabytes(cpf, *run(f"Growth {items}", items))))  # noqa: B023
        figures.append((took, memory[0]))
    (short, small), (long, large) = figures
    growth = f"{long / short:.1f} times the time, {large / small:.2f} times the memory ({large:.0f} MB)"
    report(f"{count * 5:,} items against a tenth", growth, "target 12 times the time")
    for command in ("documents", "report"):
        took = seconds(lambda: cpf(command, "--project", "Engine"))  # noqa: B023
        report(f"`cpf {command}`, {count:,} lines", f"{took:.2f} s")


def start_up(cpf):
    bare = seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 5)
    report("`cpf --help`", f"{seconds(lambda: cpf('--help'), 5):.2f} s", f"target 0.3 s; Python alone {bare:.2f} s")
    (folder := cpf.folder / "ten").mkdir()
    for name in ["index", *range(1, 10)]:
        links = "".join(f'<p><a href="{number}.html">Page {number}</a>' for number in range(1, 10))
        (folder / f"{name}.html").write_text(f"<title>Page {name}</title>{links}")
    with serve(folder) as url:
        took = seconds(lambda: cpf("run", "Crawl a site", "--project", "Ten", f"--set=web-selector.start_url={url}"), 5)
    assert len(cpf.lines("documents", "--project", "Ten")) >= 10
    report("A ten-page crawl from a cold start", f"{took:.2f} s", "target 1.5 s")


def recovery(cpf):
    """From killing a process of a one-worker server, to the next item that is done."""
    from pipelines.engine import jobs
    from pipelines.grants import COMMAND_LINE
    from pipelines.models import Lease, Pipeline
    from projects.models import Project
    from tests.support import eventually

    def goes_on():
        done = job.items.filter(status="done").count()
        eventually(lambda: job.items.filter(status="done").count() > done)

    server = cpf.serve("--workers", 1)
    job = jobs.start(Project.objects.create(name="Kills"), Pipeline.named("Wait"), COMMAND_LINE, {"counting.to": 2000})
    for victim, field in (("worker", "pid"), ("sentinel", "cluster")):
        waits = []
        for _ in range(5):
            goes_on()
            lease = Lease.objects.get()
            os.kill(getattr(lease, field), signal.SIGKILL)
            others = Lease.objects.exclude(pk=lease.pk)
            waits.append(seconds(lambda: (eventually(others.exists), goes_on())))  # noqa: B023
        report(f"Work goes on after its {victim} is killed, slowest of 5", f"{max(waits):.1f} s", "target 3 s")
    jobs.stop(job, COMMAND_LINE)
    server.terminate()
    server.wait()


def clusters(cpf, count):
    """Each cluster has a data folder of its own, as if on another machine."""
    from django.conf import settings

    from pipelines.models import Cluster, Job
    from tests.support import Cpf, eventually

    others, times = [], {}
    for wanted in (1, 4):
        while len(others) < wanted:
            (folder := cpf.folder / f"machine-{len(others)}").mkdir()
            others.append(Cpf(folder, CPF_HOME=folder, CPF_SECRET_KEY=settings.SECRET_KEY))
            others[-1].start("worker", "--workers", 2)
        eventually(lambda: len(Cluster.alive()) == len(others))
        cpf("run", "Wait", "--project", f"Clusters {wanted}", "--set", f"counting.to={count}")
        times[wanted] = Job.objects.first().duration.total_seconds()
    for other in others:
        other.close()
    report(
        f"Four clusters against one, {count:,} items that wait 50 ms", f"{times[1] / times[4]:.2f} times", "target 3.5"
    )


def main():
    cpf = install()
    from pipelines.grants import COMMAND_LINE
    from pipelines.revisions import save_pipeline
    from tests.support import SAMPLE_TASKS, pipeline_xml, step

    cpf("importtasks", SAMPLE_TASKS)
    save_pipeline(pipeline_xml("Store", step("counting"), step("store")), COMMAND_LINE)
    save_pipeline(pipeline_xml("Wait", step("counting"), step("stamp", pause=0.05), step("store")), COMMAND_LINE)
    start_up(cpf)
    recovery(cpf)
    throughput(cpf, 2000 if QUICK else 40_000)
    if os.environ.get("DATABASE_URL"):
        clusters(cpf, 100 if QUICK else 1200)


if __name__ == "__main__":
    from benchmarks.engine import main  # So that workers can import `store_one` by its name.

    main()
