"""A real site's migration over REST, its pages in the console, and the commands that verify it and move its project."""

import subprocess
from urllib.parse import quote, urlsplit

import orjson

from benchmarks import bench, sites
from benchmarks.api import Session
from benchmarks.crawl import measure
from benchmarks.migration import PACKAGE


def over_rest(session, root):
    def migrate():
        wanted = orjson.dumps({"start_url": f"{root}index.html", "target": "html", "project": "Manual"})
        job = orjson.loads(session.call("POST", "migrations/", wanted, "application/json"))
        while job["status"] in ("queued", "running"):
            job = orjson.loads(session.call("GET", f"jobs/{job['id']}/?wait=30"))
        ended.update(job)

    ended = {}
    bench.report(f"API: migrate {PACKAGE} on a running server", f"{bench.seconds(migrate):.2f} s")
    if ended["status"] != "finished":
        raise SystemExit(f"The migration ended as {ended['status']}")
    [export] = orjson.loads(session.call("GET", f"jobs/{ended['id']}/files/"))["results"]
    zipped = urlsplit(export["url"])._replace(scheme="", netloc="").geturl()
    bench.report("API: the export as a zip", f"{bench.seconds(lambda: session.call('GET', zipped)):.2f} s")
    for route in ("manifest/", "migration/steps/", "migration/preview/?at=/", "migration/report/"):
        took = bench.seconds(lambda route=route: session.call("GET", f"projects/manual/{route}"), 3)
        bench.report(f"API: {route}", f"{took * 1000:.0f} ms")


def in_the_console(root):
    from django.contrib.auth.models import User
    from django.test import Client

    client, page = Client(SERVER_NAME="localhost"), quote(f"{root}sql-select.html")
    client.force_login(User.objects.get(username="admin"))

    def get(path):
        if (status := client.get(path).status_code) != 200:
            raise SystemExit(f"{path} gave {status}")

    pages = (
        "",
        "account/",
        f"compare/?url={page}",
        f"frame/?url={page}&side=old",
        "preview/frame/",
        "verify/",
        "report/",
    )
    for path in [*(f"/migrations/of/manual/{each}" for each in pages), "/projects/manual/templates/"]:
        took = bench.seconds(lambda path=path: get(path), 3)
        bench.report(f"Page: {path.partition('?')[0]}", f"{took * 1000:.0f} ms", "target 300 ms")


def commands(cpf):
    from pipelines.websites.models import SiteMigration

    def timed(*arguments):
        run = measure(lambda: cpf.start(*arguments, stdout=subprocess.PIPE))
        bench.report(f"cpf {arguments[0]}", f"{run.seconds:.2f} s; largest process {run.megabytes:.0f} MB")

    folder = SiteMigration.objects.get().folder
    with sites.serve(f"{folder}/site") as deployed:
        timed("verifysite", folder, "--against", deployed)
    timed("reportsite", folder)
    timed("exportproject", "Manual", "manual.zip", "--documents")
    cpf.environment |= {"CPF_HOME": str(cpf.folder / "production"), "DATABASE_URL": bench.another_database()}
    timed("importproject", "manual.zip")


def main():
    cpf = bench.install()
    server = cpf.serve("--workers", 2)
    with sites.serve(sites.unpack(PACKAGE)) as root:
        over_rest(Session(server.origin, cpf("token", "admin").stdout.strip()), root)
        in_the_console(root)
    commands(cpf)


if __name__ == "__main__":
    main()
