"""What the runners of standing jobs share."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Self

from pipelines.engine.commit import ItemResult
from pipelines.engine.plan import Plan
from pipelines.engine.rows import ClaimedItem
from pipelines.engine.runner import Runner
from pipelines.models import Job
from pipelines.sdk.item import Item
from pipelines.sdk.tasks import Loaded, Loader
from pipelines.sdk.walker import Walk
from pipelines.triggers.callables import DocumentCall, failure

Reading = Iterator[tuple[Item, Item | None]]


class _DocumentLoader(Loader):
    """Reads the requests' documents in bulk. `take` returns a request, and leaves its document in `document`."""

    document: Item | None = None

    def __init__(self, read: Callable[[Sequence[Item]], Reading]) -> None:
        self.read = read
        self.readings: deque[Reading] = deque()

    def add(self, items: Sequence[Item]) -> None:
        self.readings.append(self.read(items))

    def take(self) -> Loaded | None:
        while self.readings:
            if pair := next(self.readings[0], None):
                request, self.document = pair
                return request, None
            self.readings.popleft()
        return None


class TriggeredRunner(Runner):
    """Runs a standing job. A row's item is a request, which names a document. The steps get that document."""

    loader: _DocumentLoader

    def __enter__(self) -> Self:
        self.loader, self.opened = _DocumentLoader(self.read), ExitStack()
        return self

    def __exit__(self, *_: object) -> None:
        self.log.turn_to()
        self.opened.close()

    @property
    def budget(self) -> None:
        return None

    def read(self, requests: Sequence[Item]) -> Reading:
        """Yield each request with its document, or with None if there is none."""
        raise NotImplementedError

    def serve(self, row: ClaimedItem, document: Item | None) -> ItemResult:
        """Do the work that one row asks for."""
        raise NotImplementedError

    def walk(self, row: ClaimedItem, load_error: Exception | None, load_seconds: float) -> ItemResult:
        return self.serve(row, self.loader.document)

    def open(self, plan: Plan, parameters: dict[str, Any]) -> DocumentCall:
        document_call = DocumentCall(self.job, self.context, plan, parameters)
        self.opened.callback(document_call.close)
        return document_call

    def show(self, plan: Plan) -> None:
        """Put the plan on the job, so that its report shows the steps that last ran."""
        shown = plan.as_json() | {"stages": self.job.plan["stages"]}
        if shown != self.job.plan:
            Job.objects.filter(pk=self.job.pk).update(plan=shown)

    def fail(self, row: ClaimedItem, step: str, error: str) -> Walk:
        self.log.logger(step).error("%s", error)
        return failure(row.item, step, error)
