"""Runs a domain's job in a worker. Each row is one transition, and its commit adds the row for the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from pipelines.engine.commit import ItemResult
from pipelines.engine.rows import ClaimedItem
from pipelines.formats.marklogic import Call, StatePipeline
from pipelines.grants import Grants
from pipelines.models.triggers import Domain, ModuleMapping, short_state
from pipelines.sdk.context import paired
from pipelines.sdk.definition import Step
from pipelines.sdk.graph import Node
from pipelines.sdk.item import Item
from pipelines.sdk.walker import Walk, Walker
from pipelines.triggers.callables import DocumentCall
from pipelines.triggers.domains import document_states, marklogic_modules, modules
from pipelines.triggers.domains.document_states import ACTIVE, DONE, StateRow
from pipelines.triggers.domains.machine import Machine, definition_of
from pipelines.triggers.domains.tasks import PickUp
from pipelines.triggers.domains.transition import TransitionRun
from pipelines.triggers.runner import Reading, TriggeredRunner
from projects.db import bulk
from projects.errors import CpfError


class DomainRunner(TriggeredRunner):
    def __enter__(self) -> Self:
        self.domain = Domain.objects.filter(pk=int(self.job.key)).first() or Domain(pk=int(self.job.key))
        pipelines = self.domain.pipelines
        self.machine = Machine([definition_of(pipeline) for pipeline in pipelines])
        self.grants = {pipeline.name: Grants(**pipeline.current.grants) for pipeline in pipelines}
        self.mappings = {mapping.module: mapping for mapping in ModuleMapping.objects.all()}
        self.document_calls: dict[tuple[str, Call], DocumentCall | CpfError] = {}
        self.found: dict[int, StateRow] = {}  # By the identity of a request, its state when it was claimed.
        self.moved: dict[int, StateRow] = {}  # By a row's id, the state in which its walk leaves the document.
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
        if not (document_call := self.document_calls.get(key := (pipeline.name, call))):
            options = {name: texts[0] if len(texts) == 1 else texts for name, texts in call.values.items()}
            try:
                plan = modules.plan_of(self.job.project, call, mapping, self.grants[pipeline.name])
                document_call = self.open(plan, {"domain": self.domain.name, "options": options})
            except CpfError as error:
                document_call = error
            self.document_calls[key] = document_call
        if isinstance(document_call, CpfError):
            raise document_call.with_traceback(None)
        return document_call

    def serve(self, row: ClaimedItem, document: Item | None) -> ItemResult:
        if not (found := self.found.pop(id(row.item), None)) or not document:
            return ItemResult(row, _superseded(row.item))
        state_row = replace(found, made=dict(found.made))
        # A failed row that is retried takes the document back, if it has not moved since.
        if (again := row.item.origin.get("again")) and again[:2] == [state_row.id, state_row.turn]:
            state_row.status, state_row.state, state_row.due = again[2:]
            state_row.hops = 0
        elif again or state_row.status == DONE:
            return ItemResult(row, _superseded(row.item))
        before, row.hops = [state_row.status, state_row.state, state_row.due], state_row.hops
        if state_row.version:
            state_row.version = document.stored_version
        document.attempts = row.item.attempts
        run = TransitionRun(self.machine, state_row, document, self.context.project, self.log, self.call_for)
        run.run()
        walk = run.walk
        if walk.postponed is not None:
            return ItemResult(row, walk)
        self.moved[row.id] = state_row
        status = str(before[0]) if before[0] != ACTIVE else "" if run.left else DONE
        path = [status, short_state(run.left), short_state(state_row.state)]
        walk.note = " → ".join(filter(None, path))
        pipeline = run.candidate.pipeline.name if run.candidate else None
        transition = {"status": status or None, "from": run.left or None, "to": state_row.state or None}
        result = ItemResult(row, walk, {"transition": transition | {"pipeline": pipeline, "version": run.version}})
        if walk.failed:
            result.details["again"] = [state_row.id, state_row.turn + 1, *before]
        return result

    def before_writes(self, results: Sequence[ItemResult]) -> None:
        """Move the documents that are still as their walks found them. Only those walks' writes go ahead."""
        moves = [(result, self.moved.pop(result.row.id)) for result in results if result.row.id in self.moved]
        current = document_states.read(self.domain.pk, (state_row.document_id for _, state_row in moves))
        versions = self._versions_of_others(moves)
        written: set[str] = set()
        accepted = []
        for result, state_row in moves:
            now, writes = current.get(state_row.document_id), result.walk.writes
            read = {write.uri: write.expected for write in writes if write.expected is not None}
            read[state_row.uri] = state_row.version
            versions[state_row.uri] = now.version if now else 0
            again = result.details.pop("again", None)
            if not now or (now.id, now.turn) != (state_row.id, state_row.turn):
                writes.clear()
                result.walk, result.details = _superseded(result.row.item), {}
            elif any(uri in written or versions.get(uri, 0) != version for uri, version in read.items()):
                writes.clear()
                result.walk = Walk(result.row.item, postponed=0, note="Another transition has changed the document.")
            else:
                now.turn += 1  # A second row for the document may be in this very commit.
                written.update(write.uri for write in writes)
                accepted.append(state_row)
                result.row.item.origin |= {"again": again} if again else {}
        document_states.save(self.domain, accepted)

    def _versions_of_others(self, moves: list[tuple[ItemResult, StateRow]]) -> dict[str, int]:
        """Return the current version numbers of the other documents that the actions read and wrote."""
        keys = {
            write.key
            for result, state_row in moves
            for write in result.walk.writes
            if write.expected is not None and write.uri != state_row.uri
        }
        sql = "SELECT uri, version FROM projects_document d WHERE project_id = %s AND NOT hidden AND d.key IN ({})"
        return dict(bulk.query_in(sql, [self.job.project_id], keys))


def _superseded(request: Item) -> Walk:
    return Walk(request, bin="superseded", note="The document had changed or moved on.")
