"""Makes this version's database, with every kind of record, and an export folder.

Run `python -m tests.released.make` once for each release. It needs Debian's WordPress and MariaDB.
"""

import json
import lzma
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import tomllib
import urllib.request
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent
KEY = "the key of the released databases, which guards nothing"
OURS = ("websites", "api", "logs", "pipelines", "projects", "schedules")
PROJECTS = ("Demo", "Demo library", "Demo final", "Moved")
PASSING = ("Cluster", "Lease")  # They exist only while workers run.
# What a user can read with commands. A version recorded those that it had, so add to these and change none.
READINGS = {
    "documents": lambda cpf: {name: cpf.lines("documents", "--project", name, "--content") for name in PROJECTS},
    "reports": lambda cpf: {name: cpf.lines("report", "--project", name) for name in ("Demo", "Moved", "Stopped")},
    "omitted": lambda cpf: cpf.lines("report", "--project", "Moved", "--omitted"),
    "bins": lambda cpf: cpf.lines("bins", "phones", "--project", "Demo"),
    "project": lambda cpf: cpf.lines("project", "Stopped"),
    "pipelines": lambda cpf: [cpf("exportpipeline", name).stdout for name in ("Counting", "Catalogue books")],
    "sites": lambda cpf: {name: cpf.lines("documents", "--project", name, "--content") for name in ("Town", "Blog")},
    "decisions": lambda cpf: [cpf.lines("decide", "Town", action) for action in ("list", "history", "menu")],
}
LISTS = ("inventory", "manifest", "approvals", "verifications", "members", "history")  # Routes of the project Town.


def ask(server, token, route, method="GET", **body):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(f"{server.origin}/api/v1/{route}", data, headers, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.loads(reply.read() or "null")


def town():
    """Serve the site of the released export folders, which tests crawl again. Add no page to it."""
    from tests.support.loopback import Reply, Site, image, page, redirect

    def article(title, *links, body=""):
        text = f"<p>All that the town has to say on {title}. Ask at the hall for more about {title}.</p>"
        return page(title, *links, body=text + body)

    return Site({
        "/": article("Welcome", "bins.html", "bins-2019.html", "fair.html", "pier.html", "quay.html", "gone.html"),
        "/bins.html": article("Bins", "pier.html"),
        "/bins-2019.html": article("Bins in 2019"),
        "/fair.html": article("The fair"),
        "/pier.html": article("The pier", "film.mp4", body='<img src="pier.png" alt="The pier at dusk">'),
        "/quay.html": redirect("/pier.html"),
        "/pier.png": image(),
        "/film.mp4": Reply(bytes(2**21) + b"The end", "video/mp4"),
        "/hook": Reply(status=503),
    })  # fmt: skip


def use_pipelines(cpf):
    """Use the demo, and stop a job. Return an operator's token."""
    from django.contrib.auth.models import Group, User
    from django.utils import timezone

    from pipelines.engine import jobs
    from pipelines.grants import COMMAND_LINE
    from pipelines.models import Job, SharedValue
    from pipelines.models.triggers import ModuleMapping
    from pipelines.revisions import save_pipeline
    from projects.encryption import encrypt
    from projects.models import Project
    from projects.resources import save_resource, save_secret
    from schedules.models import Schedule
    from tests.support import SAMPLE_TASKS, eventually, pipeline_xml, step

    server = cpf.serve("--demo")
    cpf("run", "Crawl a site", "--project", "Demo", status=3)
    cpf("run", "Contacts and terms", "--project", "Demo", "--limit", 12)
    cpf("runflow", "Booking", "Harmonize", status=3)
    site = Project.named("Demo").properties["start_url"]
    cpf("migratesite", f"{site}locks/index.html", "--to", "html", "--out", "moved", "--project", "Moved")
    eventually(lambda: not Job.objects.active().exists(), 120)
    server.terminate(), server.wait()

    cpf("importtasks", SAMPLE_TASKS)
    project = Project.objects.create(name="Stopped", properties={"last": "3"})
    save_secret(project, "key", "example.org", "sealed value")
    save_resource(project, "list.csv", b"form,value\n")
    for last in ("1", "${project.last}"):
        pipeline = save_pipeline(
            pipeline_xml("Counting", step("counting", to=last), step("store")), COMMAND_LINE
        ).pipeline
    job = jobs.stop(jobs.start(project, pipeline, COMMAND_LINE), COMMAND_LINE)
    SharedValue.objects.create(job=job, key="0" * 32, sealed=encrypt("{}"))
    Schedule.objects.create(name="Daily", project=project, pipeline=pipeline, starts_at=timezone.now(), enabled=False)
    ModuleMapping.objects.create(module="/app/tidy.xqy", target="task:tidy")
    User.objects.create_user("operator", password="released").groups.add(Group.objects.get(name="Operator"))
    return cpf("token", "operator").stdout.strip()


def move_town(cpf):
    """Take a site through every step of a migration, with a team."""
    from django.contrib.auth.models import User

    from pipelines.models import Delivery
    from tests.support import eventually

    site, server = town(), cpf.serve()
    User.objects.create_superuser("superuser"), User.objects.create_user("member")
    token = cpf("token", "superuser").stdout.strip()
    cpf("auditsite", site.url, "--out", "audit", "--project", "Town", status=3)
    cpf("decide", "Town", "drop", "/pier.html"), cpf("decide", "Town", "undo")
    cpf("decide", "Town", "drop", "/fair.html")
    cpf("decide", "Town", "merge", "/bins-2019.html", "--to", "/bins.html")
    cpf("decide", "Town", "move", "/bins.html", "--to", "/services/waste/")
    ask(server, token, "projects/town/menu/", "PUT", items=[{"title": "Waste", "url": "/bins.html", "depth": 0}])
    ask(server, token, "projects/town/webhook/", "PUT", url=f"{site.url}hook", key=KEY)
    cpf("migratesite", site.url, "--to", "html", "--out", "town", "--offline")
    cpf("decide", "Town", "approve", "/pier.html", "--note", "As it should be")
    cpf("verifysite", "town", "--against", site.url, status=3)
    ask(server, token, "projects/town/members/", "POST", user="member", role="operator")
    ask(server, token, "projects/town/members/member/", "PUT", user="member", role="viewer")
    eventually(lambda: site.requests("/hook"))
    server.terminate(), server.wait(), site.stop()
    Delivery.objects.update(due_at="2999-01-01T00:00:00Z")  # By now the port may be another program's.


def move_blog(cpf):
    """Read one WordPress, publish to another, and clear what a second project has stored."""
    from projects.models import Project
    from projects.resources import save_secret
    from tests.support import pipeline_xml, step
    from tests.support.wordpress import wordpress_host

    with wordpress_host(lambda name: shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")) as new_site:
        old, new = (new_site(name, "/%postname%/") for name in ("Old blog", "New blog"))
        old.php(
            "wp_insert_post(['post_title' => 'Tides', 'post_content' => 'Twice a day.', 'post_status' => 'publish']);"
        )
        only_pages = ("--set", "web-selector.scripts=never", "--set", "web-selector.exclude=/wp-(includes|content)/")
        cpf("migratesite", old.url, "--to", "wordpress", "--out", "blog", "--project", "Blog", *only_pages)
        save_secret(Project.named("Blog"), "wordpress", f"127.0.0.1:{new.port}", new.password)
        cpf("publishsite", "blog", "--into", new.url, "--username", "admin", "--secret", "wordpress")
    Project.named("Blog").secrets.all().delete()
    for steps in ([step("counting", to="1"), step("store")], [step("clear-project")]):
        (cpf.folder / "clearing.xml").write_text(pipeline_xml("Clearing", *steps))
        cpf("run", "clearing.xml", "--project", "Cleared", "--allow-removal")


def record(cpf, token):
    """Return what later versions must find."""
    from django.apps import apps

    server = cpf.serve("--workers", 0)
    routes = {route: ask(server, token, route)["results"] for route in (f"projects/town/{name}/" for name in LISTS)}
    server.terminate(), server.wait()
    contents = {name: read(cpf) for name, read in READINGS.items()}
    models = [model for label in OURS for model in apps.get_app_config(label).get_models()]
    counts = {model._meta.db_table: model._base_manager.count() for model in models if model.__name__ not in PASSING}
    assert all(counts.values()), counts
    return {"token": token, "counts": counts, "contents": contents, "routes": routes}


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    version = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory(prefix="cpf-released-", dir="/tmp") as folder:
        os.environ |= {"CPF_HOME": folder, "CPF_SECRET_KEY": KEY, "DATABASE_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "cpfsite.settings.console"
        import django

        django.setup()
        from pipelines.models import Job
        from tests.support import Cpf

        cpf = Cpf(folder, CPF_MAX_DOCUMENT_MB=1)  # So the town's film is a large file.
        try:
            token = use_pipelines(cpf)
            move_town(cpf), move_blog(cpf)
            Job.objects.update(command="", machine="")
            expected = json.dumps(record(cpf, token)).encode()
        finally:
            cpf.close()
        with closing(sqlite3.connect(Path(folder, "cpf.sqlite3"))) as database:
            database.execute("VACUUM INTO ?", [f"{folder}/copy"])
        stored = Path(folder, "copy").read_bytes()
        for local in (HERE.parents[1], sys.prefix, f"{Path.home()}/"):
            assert str(local).encode() not in stored + expected, f"The records name {local}."
        (HERE / f"{version}.sqlite3.xz").write_bytes(lzma.compress(stored))
        (HERE / f"{version}.json.xz").write_bytes(lzma.compress(expected))
        with tarfile.open(HERE / f"{version}.export.tar.xz", "w:xz") as archive:
            archive.add(Path(folder, "town"), "town", filter=without_owner)


if __name__ == "__main__":
    main()
