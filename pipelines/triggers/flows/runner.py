"""Runs the identifiers of flow calls in a worker."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Self

from pipelines.engine.commit import ItemResult
from pipelines.engine.plan import Plan
from pipelines.engine.rows import ClaimedItem
from pipelines.inputs.harmonized import unharmonize
from pipelines.inputs.rewinding import rewind
from pipelines.models.triggers import Flow
from pipelines.sdk.context import paired
from pipelines.sdk.item import Item
from pipelines.sdk.options import clean_options
from pipelines.triggers import callables
from pipelines.triggers.callables import DocumentCall
from pipelines.triggers.flows import running
from pipelines.triggers.runner import Reading, TriggeredRunner
from projects.errors import CpfError, NotFoundError


class FlowRunner(TriggeredRunner):
    plan: Plan | None = None
    from_source = False
    # Steps may read the call's options when they open, so they are opened again when those change.
    options: dict[str, Any] | None = None
    document_call: DocumentCall | CpfError

    def __enter__(self) -> Self:
        self.flow = Flow.objects.filter(pk=int(self.job.key.split()[0])).first()
        return super().__enter__()

    def read(self, requests: Sequence[Item]) -> Reading:
        for slug, group in groupby(requests, lambda request: request.origin["source"]):
            call = list(group)
            try:
                source = self.context.project.other(slug)
            except NotFoundError:
                yield from ((request, None) for request in call)
            else:
                yield from paired(call, source)

    def serve(self, row: ClaimedItem, document: Item | None) -> ItemResult:
        if not document:
            return ItemResult(row, self.fail(row, "load", f"There is no document {row.uri}."))
        if (options := row.item.origin.get("options", {})) != self.options:
            self.opened.close()
            try:
                self.options, self.document_call = options, self._open(options)
            except CpfError as error:
                self.options, self.document_call = options, error
        if isinstance(self.document_call, CpfError):
            return ItemResult(row, self.fail(row, "flow", str(self.document_call)))
        if self.from_source:
            rewind(document)
        else:
            unharmonize(document, self.document_call.context)
        document.attempts = row.item.attempts
        return ItemResult(row, self.document_call.walk(document, row.hops))

    def _open(self, options: dict[str, Any]) -> DocumentCall:
        if not self.flow:
            raise CpfError("The flow has been deleted.")
        if not self.plan:
            self.plan = callables.plan_of(self.job.project, self.flow.pipeline)
            self.show(self.plan)
            if collector := running.collector_of(self.plan):
                self.from_source = bool(clean_options(collector.task, collector.step)[0].get("from_source"))
        return self.open(self.plan, running.parameters(self.flow, options))
