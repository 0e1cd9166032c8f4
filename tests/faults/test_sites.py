"""Workers are killed while they draw pages, move a large file and publish to WordPress. Nothing is lost or doubled."""

import os
import random
import signal
from contextlib import suppress
from threading import Event

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Lease
from pipelines.sdk.building import pipeline
from pipelines.websites.export.publishing.starting import start_publishing
from projects.models import BlobPart
from projects.resources import save_secret
from tests.support import documents, eventually, step
from tests.support.loopback import Reply, Site, page
from tests.support.migration import Migrated
from tests.support.processes import descendants
from tests.support.samples.app import app
from tests.support.wordpress import wordpress_host

MB = 2**20
ABOUT = "<p>The parish council met on the quay, and somebody filmed meeting {}."


@pytest.fixture
def site():
    yield (site := Site({}))
    site.stop()


def kill(processes):
    for pid in processes:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def workers():
    return Lease.objects.values_list("pid", flat=True)


def goes_on(job, items):
    """Wait until so many more items have ended, or the job has."""
    job.refresh_from_db()
    wanted = job.ended + items
    eventually(lambda: job.refresh_from_db() or job.ended >= wanted or not job.is_active, 120)


def ends_well(job):
    eventually(lambda: job.refresh_from_db() or not job.is_active, 120)
    assert (job.status, list(job.items.filter(status="failed").values_list("uri", "error"))) == ("finished", [])


@pytest.mark.databases
def test_a_large_file_survives_kills_while_it_is_fetched_stored_and_written(cpf, project, site, tmp_path):
    film, half_sent, killed = random.Random(1).randbytes(MB + 1) * 60, Event(), Event()

    def in_halves(_):
        yield b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\nContent-Length: %d\r\n\r\n" % len(film) + film[: 30 * MB]
        half_sent.set()
        killed.wait(60)
        yield film[30 * MB :]

    site.routes |= {"/": page("Home", "/film.mp4", body=ABOUT.format(1)), "/film.mp4": in_halves}
    (temporary := tmp_path / "temporary").mkdir()
    cpf.environment |= {"CPF_MAX_DOCUMENT_MB": "1", "TMPDIR": str(temporary)}
    command = cpf.start(
        "migratesite", site.url, "--project", project.name, "--to=html", "--out", out := tmp_path / "out"
    )
    for has_begun in (half_sent.is_set, BlobPart.objects.exists, lambda: any(out.rglob("film.mp4"))):
        eventually(has_begun, 60)
        kill(workers())
        killed.set()
    assert command.wait(120) == 0, command.log.read_text()
    assert [path.read_bytes() == film for path in out.rglob("film.mp4")] == [True]
    assert (documents(project)[f"{site.url}film.mp4"].stored[2], BlobPart.objects.count()) == (1, 31)
    assert not any(temporary.iterdir()) and len(site.requests("/film.mp4")) > 1


def test_a_drawn_crawl_survives_kills_of_its_worker_and_of_its_browser(cpf, project, site, program):
    program("chromium")
    views = {f"/{n}": (f"Meeting {n}", ABOUT.format(n) + f'<a href="/{(n + 1) % 12}">Next</a>') for n in range(12)}
    site.routes |= app(views)
    cpf.start("worker", "--workers", 1)
    crawl = step("web-selector", start_url=f"{site.url}0", scripts="always")
    job = jobs.start(project, pipeline("Draw", crawl, step("store")), COMMAND_LINE)
    for victims in (workers, lambda: [pid for each in workers() for pid in descendants(each)]) * 2:
        goes_on(job, 2)
        kill(victims())
    ends_well(job)
    stored = {uri: (item.stored[2], item.html.select_one("h1").text) for uri, item in documents(project).items()}
    assert stored == {site.origin + path: (1, title) for path, (title, _) in views.items()}


def test_a_publication_survives_kills_and_adds_nothing_twice(cpf, project, site, program, tmp_path):
    film, titles = random.Random(1).randbytes(3 * MB), [f"Meeting {n}" for n in range(8)]
    site.routes |= {f"/{n}": page(title, "/", "/film.mp4", body=ABOUT.format(n)) for n, title in enumerate(titles)}
    site.routes |= {"/": page("Home", *site.routes, body=ABOUT.format("all")), "/film.mp4": Reply(film, "video/mp4")}
    cpf.environment["CPF_MAX_DOCUMENT_MB"] = "1"  # So the film is uploaded in pieces.
    with wordpress_host(program) as new_site:
        new = new_site("Ottermouth Parish", "/%postname%/")
        Migrated(project, site.url, out := tmp_path / "out", target="wordpress", site_url=new.url)
        save_secret(project, "wordpress", new.url, new.password)
        cpf.start("worker", "--workers", 1)
        job = start_publishing(project, COMMAND_LINE, out, new.url, "admin", "wordpress", overwrite=False)
        for _ in range(4):  # WordPress still does what it was asked, and nobody hears its answer.
            eventually(lambda: any(each.startswith("POST") for each in new.requests()), 60)
            kill(workers())
        ends_well(job)
        posts = new.php("return get_posts(['post_type' => ['page', 'post', 'attachment'], 'post_status' => 'any',"
                        " 'numberposts' => -1]);")  # fmt: skip
        assert sorted(each["post_title"] for each in posts) == sorted([*titles, "Home", "film.mp4"])
        assert [path.read_bytes() == film for path in new.folder.glob("wp-content/uploads/**/*.mp4")] == [True]
