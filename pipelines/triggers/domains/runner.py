"""A worker's shift on a domain. Each row is one transition, and its commit adds the row for the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import orjson

from pipelines.engine.commit import ItemResult
from pipelines.engine.rows import ClaimedItem
from pipelines.formats.marklogic import Call, StatePipeline
from pipelines.grants import Grants
from pipelines.models.triggers import Domain, ModuleMapping, short_state
from pipelines.sdk.context import Project, paired
from pipelines.sdk.definition import Step
from pipelines.sdk.graph import Node
from pipelines.sdk.item import Item
from pipelines.sdk.tasks import ProjectTask
from pipelines.sdk.walker import Walk, Walker
from pipelines.triggers.callables import DocumentCall
from pipelines.triggers.domains import document_states, marklogic_modules, modules
from pipelines.triggers.domains.document_states import ACTIVE, DONE, StateRow
from pipelines.triggers.domains.machine import Machine, definition_of
from pipelines.triggers.domains.transition import TransitionRun
from pipelines.triggers.runner import Reading, TriggeredRunner
from projects.db import bulk
from projects.errors import CpfError

_DOCUMENTS = """
    SELECT d.id, d.uri, v.collections FROM projects_document d
    JOIN projects_version v ON v.document_id = d.id AND v.number = d.version
    WHERE d.project_id = %s AND d.hidden = FALSE AND d.id > %s ORDER BY d.id LIMIT 1000"""


class PickUp(ProjectTask):
    """Start the documents that a new scope covers, and let go of those that it does not."""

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


class DomainRunner(TriggeredRunner):
    def __enter__(self) -> Self:
        self.domain = Domain.objects.filter(pk=int(self.job.key)).first() or Domain(pk=int(self.job.key))
        pipelines = self.domain.pipelines
        self.machine = Machine([definition_of(pipeline) for pipeline in pipelines])
        self.grants = {pipeline.name: Grants(**pipeline.current.grants) for pipeline in pipelines}
        self.mappings = {mapping.module: mapping for mapping in ModuleMapping.objects.all()}
        self.routines: dict[tuple[str, Call], DocumentCall | CpfError] = {}
        self.found: dict[int, StateRow] = {}  # By the identity of a request: its place when it was claimed,
        self.moved: dict[int, StateRow] = {}  # and by a row's id: where its walk would leave the document.
        self.walker = Walker([Node(Step("pick-up"), PickUp)], self.context, self.log.logger)
        self.head = self.walker.head
        self.head.domain_id = self.domain.pk  # type: ignore[attr-defined]
        return super().__enter__()

    def read(self, requests: Sequence[Item]) -> Reading:
        known = document_states.read(self.domain.pk, (request.origin["document"] for request in requests))
        self.found |= {
            id(each): known[each.origin["document"]] for each in requests if each.origin["document"] in known
        }
        return paired(requests, self.context.project, hidden=True)

    def call_for(self, pipeline: StatePipeline, call: Call) -> DocumentCall | None:
        mapping = self.mappings.get(call.path)
        if not mapping and call.path in marklogic_modules.MODULES:
            return None
        if not (routine := self.routines.get(key := (pipeline.name, call))):
            options = {name: texts[0] if len(texts) == 1 else texts for name, texts in call.values.items()}
            try:
                plan = modules.plan_of(self.job.project, call, mapping, self.grants[pipeline.name])
                routine = self.open(plan, {"domain": self.domain.name, "options": options})
            except CpfError as error:
                routine = error
            self.routines[key] = routine
        if isinstance(routine, CpfError):
            raise routine.with_traceback(None)
        return routine

    def serve(self, row: ClaimedItem, document: Item | None) -> ItemResult:
        if not (found := self.found.pop(id(row.item), None)) or not document:
            return ItemResult(row, _superseded(row.item))
        place = replace(found, made=dict(found.made))
        # A failed row that is retried takes the document back, if it has not moved since.
        if (again := row.item.origin.get("again")) and again[:2] == [place.id, place.turn]:
            place.status, place.state, place.due = again[2:]
            place.hops = 0
        elif again or place.status == DONE:
            return ItemResult(row, _superseded(row.item))
        before, row.hops = [place.status, place.state, place.due], place.hops
        if place.version and document.stored:
            place.version = document.stored[2]
        document.attempts = row.item.attempts
        run = TransitionRun(self.machine, place, document, self.context.project, self.log, self.call_for)
        run.run()
        walk = run.walk
        if walk.postponed is not None:
            return ItemResult(row, walk)
        self.moved[row.id] = place
        status = str(before[0]) if before[0] != ACTIVE else "" if run.left else DONE
        path = [status, short_state(run.left), short_state(place.state)]
        walk.note = " → ".join(filter(None, path))
        pipeline = run.candidate.pipeline.name if run.candidate else None
        transition = {"status": status or None, "from": run.left or None, "to": place.state or None}
        ending = ItemResult(row, walk, {"transition": transition | {"pipeline": pipeline, "version": run.version}})
        if walk.failed:
            ending.result["again"] = [place.id, place.turn + 1, *before]
        return ending

    def before_writes(self, endings: Sequence[ItemResult]) -> None:
        """Move the documents that are still as their walks found them. Only those walks' writes go ahead."""
        moves = [(ending, self.moved.pop(ending.row.id)) for ending in endings if ending.row.id in self.moved]
        current = document_states.read(self.domain.pk, (place.document_id for _, place in moves))
        versions = self._versions_of_others(moves)
        written: set[str] = set()
        accepted = []
        for ending, place in moves:
            now, writes = current.get(place.document_id), ending.walk.writes
            read = {write.uri: write.expected for write in writes if write.expected is not None}
            read[place.uri] = place.version
            versions[place.uri] = now.version if now else 0
            again = ending.result.pop("again", None)
            if not now or (now.id, now.turn) != (place.id, place.turn):
                writes.clear()
                ending.walk, ending.result = _superseded(ending.row.item), {}
            elif any(uri in written or versions.get(uri, 0) != version for uri, version in read.items()):
                writes.clear()
                ending.walk = Walk(ending.row.item, postponed=0, note="Another transition has changed the document.")
            else:
                now.turn += 1  # A second row for the document may be in this very commit.
                written.update(write.uri for write in writes)
                accepted.append(place)
                ending.row.item.origin |= {"again": again} if again else {}
        document_states.save(self.domain, accepted)

    def _versions_of_others(self, moves: list[tuple[ItemResult, StateRow]]) -> dict[str, int]:
        """Of the documents that actions read and wrote besides their own."""
        keys = {
            write.key
            for ending, place in moves
            for write in ending.walk.writes
            if write.expected is not None and write.uri != place.uri
        }
        sql = "SELECT uri, version FROM projects_document d WHERE project_id = %s AND NOT hidden AND d.key IN ({})"
        return dict(bulk.query_in(sql, [self.job.project_id], keys))


def _superseded(request: Item) -> Walk:
    return Walk(request, bin="superseded", note="The document had changed or moved on.")
