"""The five kinds of task."""

import logging
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from django import forms

from pipelines.sdk.context import JobContext, Project
from pipelines.sdk.item import Item

Loaded = tuple[Item, Exception | None]


class Task:
    """The first line of a task's docstring describes it to users."""

    name: ClassVar[str] = ""
    kind: ClassVar[str]
    # Its exits, besides `failed`. The first is where a dry run goes when it skips the task.
    outcomes: ClassVar[tuple[str, ...]] = ("next",)
    # It changes something outside the repository, so dry runs and previews skip it. It may run twice for an item.
    outside_effects: ClassVar[bool] = False
    # These three serve the warnings about a pipeline.
    changes: ClassVar[bool] = False  # It changes its item.
    saves: ClassVar[bool] = False  # It stores what earlier steps changed.
    clears: ClassVar[bool] = False  # It empties the project.
    # It deletes the documents that reach it, so only a designer may change the options of its pipeline.
    deletes: ClassVar[bool] = False
    # It creates or changes other projects, so it is not for the members of single ones.
    sets_up_projects: ClassVar[bool] = False
    # Another system may refuse its `publish`, which therefore runs before that of other steps.
    may_refuse: ClassVar[bool] = False
    # Its result depends only on the item, its options and its `inputs`, and not on earlier items.
    # This is not inherited: each subclass must set it.
    pure: ClassVar[bool] = False
    # If it names its kind of work, its stage gives each item a receipt, by which a later job may pass over that item.
    receipt_for = ""

    class Options(forms.Form):
        pass

    def __init__(self, options: dict[str, Any], job: JobContext, log: logging.Logger) -> None:
        self.options, self.job, self.project, self.log = options, job, job.project, log

    @classmethod
    def outcomes_for(cls, options: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        """Return the step's outcomes. Override this if they depend on the options, which come as they were written."""
        return cls.outcomes

    def open(self) -> None:
        """Prepare for items. It runs each time that a worker takes up the stage, and a failure fails the job."""

    def close(self) -> None:
        """Release what `open` acquired. It runs when the worker leaves the stage."""

    def inputs(self) -> object:
        """Return, as JSON, whatever else a pure task's results depend on. It runs after `open`."""
        return None

    def inputs_of(self, uri: str, note: Mapping[str, Any]) -> object:
        """Return the same for one item's result. `note` is what the steps kept on its receipt."""
        return None


class Loader:
    """Loads references for one worker. This one calls `load` on each in turn; others overlap or load in bulk."""

    def __init__(self, selector: "Selector") -> None:
        self.selector = selector
        self.waiting: deque[Item] = deque()

    def add(self, items: Sequence[Item]) -> None:
        self.waiting.extend(items)

    def take(self) -> Loaded | None:
        """Return an item that was added and has loaded, with any error, or None if none is ready within about 20 ms."""
        item = self.waiting.popleft()
        try:
            self.selector.load(item)
        except Exception as error:
            return item, error
        return item, None


def load_one(loader: Loader, item: Item) -> Exception | None:
    """Fill in an item, and return what went wrong."""
    loader.add([item])
    while not (loaded := loader.take()):
        pass
    return loaded[1]


class Selector(Task):
    """Says which items a stage works on."""

    kind = "selector"

    def select(self) -> Iterable[Item]:
        """Yield items, or bare references for `load`. Runs once, or again after a stop; a repeated URI is ignored."""
        raise NotImplementedError

    def load(self, item: Item) -> None:
        """Fill in a reference, and perhaps append to `item.found`. Runs in parallel."""

    def loader(self, share: int) -> Loader:
        """Return the loader for one worker. `share` is that worker's part of `slots`."""
        return Loader(self)

    def finish(self) -> None:
        """Do any closing work. It runs once, alone, after the stage's last item."""

    @property
    def slots(self) -> int | None:
        """How many loads may overlap in the whole job. It is read before `open`, so only from the options."""
        return None

    @property
    def budget(self) -> int | None:
        """How many of the items that `spends` counts may join the job. The rest are omitted."""
        return None

    def spends(self, item: Item) -> bool:
        return True


class ObjectTask(Task):
    """Does something to each item."""

    kind = "object"
    changes = True

    def process(self, item: Item) -> str | None:
        """Return nothing for `next`, or another of `outcomes`."""
        raise NotImplementedError


class Condition(Task):
    """Sends each item one of two ways."""

    kind = "condition"
    outcomes: ClassVar[tuple[str, ...]] = ("yes", "no")

    def holds(self, item: Item) -> bool:
        raise NotImplementedError

    def route(self, item: Item) -> str:
        return "yes" if self.holds(item) else "no"


class Router(Condition):
    """A condition that names its own outcomes. In a state machine it holds when it gives the first."""

    def route(self, item: Item) -> str:
        raise NotImplementedError


class Splitter(Task):
    """Gives each item children, which walk on from `next`. The item itself then leaves by `parent`."""

    kind = "splitter"
    outcomes = ("next", "parent")

    def split(self, item: Item) -> Iterable[Item]:
        raise NotImplementedError


class ProjectTask(Task):
    """Does something once, while nothing else of the job runs. After a stop or a crash it runs again."""

    kind = "project"
    # For a warning: it works on all the project's documents, unless one of these options narrows them.
    narrowed_by: ClassVar[tuple[str, ...]] = ()

    def run(self, project: Project) -> None:
        raise NotImplementedError

    def publish(self) -> None:
        """Put in place what `run` prepared, once the job has come through. It may be repeated, in another worker."""

    @classmethod
    def prepares(cls) -> bool:
        return cls.publish is not ProjectTask.publish
