"""Makes this version's database, with every kind of record: `python -m tests.released.make`, once for each release."""

import json
import lzma
import os
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).parent
KEY = "the key of the released databases, which guards nothing"
OURS = ("websites", "api", "logs", "pipelines", "projects", "schedules")
PROJECTS = ("Demo", "Demo library", "Demo final", "Moved")
PASSING = ("Cluster", "Lease")  # They exist only while workers run.


def contents(cpf):
    """What a user can read of the installation."""
    return {
        "documents": {name: cpf.lines("documents", "--project", name, "--content") for name in PROJECTS},
        "reports": {name: cpf.lines("report", "--project", name) for name in ("Demo", "Moved", "Stopped")},
        "omitted": cpf.lines("report", "--project", "Moved", "--omitted"),
        "bins": cpf.lines("bins", "phones", "--project", "Demo"),
        "project": cpf.lines("project", "Stopped"),
        "pipelines": [cpf("exportpipeline", name).stdout for name in ("Counting", "Catalogue books")],
    }


def fill(cpf):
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
    Job.objects.update(command="", machine="")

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


def main():
    with tempfile.TemporaryDirectory(prefix="cpf-released-") as folder:
        os.environ |= {"CPF_HOME": folder, "CPF_SECRET_KEY": KEY, "DATABASE_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "cpfsite.settings.console"
        import django
        from django.apps import apps

        django.setup()
        from tests.support import Cpf

        cpf = Cpf(folder)
        try:
            token = fill(cpf)
        finally:
            cpf.close()
        models = [model for label in OURS for model in apps.get_app_config(label).get_models()]
        counts = {model._meta.label: model.objects.count() for model in models if model.__name__ not in PASSING}
        assert all(counts.values()), counts
        expected = {"token": token, "counts": counts, "contents": contents(cpf)}
        with closing(sqlite3.connect(Path(folder, "cpf.sqlite3"))) as database:
            database.execute("VACUUM INTO ?", [f"{folder}/copy"])
        name = version("content-processing-framework")
        (HERE / f"{name}.sqlite3.xz").write_bytes(lzma.compress(Path(folder, "copy").read_bytes()))
        (HERE / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    main()
