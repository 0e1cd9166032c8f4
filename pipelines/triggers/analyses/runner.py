"""Runs one task's entries of one project in a worker."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any, Self

from pipelines.engine.commit import ItemResult
from pipelines.engine.rows import ClaimedItem
from pipelines.sdk.context import paired
from pipelines.sdk.item import Item
from pipelines.sdk.walker import Walk
from pipelines.triggers import callables
from pipelines.triggers.analyses.listeners import cause_of
from pipelines.triggers.callables import DocumentCall
from pipelines.triggers.runner import Reading, TriggeredRunner
from pipelines.triggers.standing import MAX_HOPS
from projects.errors import CpfError
from projects.repository import CONFLICT, Effect

BACK_OFF = (1.0, 4.0, 15.0, 60.0)  # Seconds before each further attempt.


class _Metadata(dict[str, Any]):
    """Notes which fields are set. Comparing values would miss one that is set to what the document had."""

    def __init__(self, values: dict[str, Any], assigned: set[str]) -> None:
        super().__init__(values)
        self.assigned = assigned

    def __setitem__(self, name: str, value: Any) -> None:
        self.assigned.add(name)
        super().__setitem__(name, value)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __ior__(self, values: Any) -> Self:  # type: ignore[override,misc]
        self.update(values)
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Metadata":
        return _Metadata(deepcopy(dict(self), memo), set(self.assigned))


class AnalysisRunner(TriggeredRunner):
    consumer: DocumentCall | CpfError

    def __enter__(self) -> Self:
        super().__enter__()
        try:
            plan = callables.plan_of(self.job.project, callables.find(self.job.name))
            self.consumer = self.open(plan, {})
            self.show(plan)
        except CpfError as error:
            self.consumer = error
        return self

    def read(self, requests: Sequence[Item]) -> Reading:
        project = self.context.project
        for versioned, run in groupby(requests, lambda request: "version" in request.origin):
            if versioned:
                yield from ((each, project.load_version(each.uri, each.origin["version"])) for each in run)
            else:
                yield from paired(list(run), project)

    def serve(self, row: ClaimedItem, document: Item | None) -> ItemResult:
        request = row.item.origin
        if row.hops >= MAX_HOPS:
            error = f"It was caused by {MAX_HOPS} writes in a row, each causing the next. Is there a cycle?"
            return ItemResult(row, self.fail(row, "hop limit", error))
        if not document and "event" in request:
            return ItemResult(row, Walk(row.item, bin="superseded", note="The document has been deleted since."))
        if not document:
            which = f"version {request['version']} of the " if "version" in request else ""
            return ItemResult(row, self.fail(row, "load", f"There is no {which}document {row.uri}."))
        if isinstance(self.consumer, CpfError):
            return self._backed_off(ItemResult(row, self.fail(row, self.job.name, str(self.consumer))))
        before, version = document.metadata, document.stored_version
        document.metadata, document.attempts = _Metadata(deepcopy(before), set()), row.item.attempts
        self.consumer.context.parameters["event"] = request.get("event")
        walk = self.consumer.walk(document, row.hops)
        for write in walk.writes:
            write.cause = cause_of(self.job.name)
        after = {} if walk.failed else walk.item.metadata
        assigned = getattr(after, "assigned", ())
        found = {key: value for key, value in after.items() if key in assigned or (key, value) not in before.items()}
        return self._backed_off(ItemResult(row, walk, {"metadata": found, "version": version}))

    def after_writes(self, results: Sequence[ItemResult]) -> None:
        """Queue again each entry for the latest version whose `store` met a newer one."""
        for result in results:
            writes = result.walk.writes
            if writes and writes[0].effect == Effect.CONFLICT and "version" not in result.row.item.origin:
                self._put_back(result, CONFLICT)

    def _backed_off(self, result: ItemResult) -> ItemResult:
        if result.walk.failed:
            self._put_back(result, result.walk.error)
        return result

    def _put_back(self, result: ItemResult, error: str) -> None:
        if (failures := result.row.item.attempts) < len(BACK_OFF):
            note = f"Attempt {failures + 1} of {len(BACK_OFF) + 1} failed: {error}"
            result.walk = Walk(result.row.item, postponed=BACK_OFF[failures], note=note)
