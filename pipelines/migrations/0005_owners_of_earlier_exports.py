import re
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations

from projects.db.storable import storable_text, uri_key


def note_exports(apps: Any, schema_editor: Any) -> None:
    """Version 0.1.0 kept no record of whose an export is. It is the project's whose job last wrote it."""
    Export, owners = apps.get_model("pipelines", "Export"), {}
    jobs = apps.get_model("pipelines", "Job").objects.filter(kind="played", status="finished").order_by("id")
    for job_id, project_id, plan in jobs.values_list("id", "project", "plan").iterator(100):
        for step in () if plan["dry_run"] else plan["definition"]["steps"]:
            if step["task"] in ("export-file", "export-folder"):
                owners[path_of(step, plan)] = {"project_id": project_id, "job_id": job_id}
    for path, owner in owners.items():
        Export.objects.get_or_create(key=uri_key(path), defaults={"path": path, **owner})


def path_of(step: dict[str, Any], plan: dict[str, Any]) -> str:
    written = "".join(step["options"]["path"]).strip()
    given = re.sub(r"\$\{project\.([^}]+)\}", lambda found: plan["properties"].get(found[1], ""), written)
    return storable_text(str(Path(settings.CPF_HOME, "exports", plan["grants"]["paths"].get(given, given)).resolve()))


class Migration(migrations.Migration):
    dependencies = [("pipelines", "0004_webhooks")]

    operations = [migrations.RunPython(note_exports, migrations.RunPython.noop)]
