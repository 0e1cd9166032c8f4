"""The task that a domain's job runs when its scope has changed. It is not in the catalogue."""

import orjson

from pipelines.models.triggers import Domain
from pipelines.sdk.context import Project
from pipelines.sdk.tasks import ProjectTask
from pipelines.triggers.domains import document_states
from pipelines.triggers.domains.document_states import StateRow
from projects.db import bulk

_DOCUMENTS = """
    SELECT d.id, d.uri, v.collections FROM projects_document d
    JOIN projects_version v ON v.document_id = d.id AND v.number = d.version
    WHERE d.project_id = %s AND d.hidden = FALSE AND d.id > %s ORDER BY d.id LIMIT 1000"""


class PickUp(ProjectTask):
    """Start the documents that a new scope covers, and delete the states of those that it does not."""

    domain_id: int

    def run(self, project: Project) -> None:
        last = 0
        while True:
            with project.fenced():  # type: ignore[attr-defined]
                domain = Domain.objects.filter(pk=self.domain_id).first()
                if not domain or not (page := bulk.query(_DOCUMENTS, [project.id, last])):
                    return
                inside = {pk: uri for pk, uri, collections in page if domain.covers(uri, orjson.loads(collections))}
                known = document_states.read(domain.pk, (row[0] for row in page))
                document_states.forget(domain.pk, known.keys() - inside.keys())
                document_states.save(domain, [StateRow(pk, uri) for pk, uri in inside.items() if pk not in known])
            last = page[-1][0]
            self.job.checkpoint()
