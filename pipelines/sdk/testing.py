"""Try one task by itself, in a unit test. No database, worker or server is needed."""

import logging
from collections import deque
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from pipelines.sdk.context import JobContext, Reach
from pipelines.sdk.definition import Step, refuse_errors
from pipelines.sdk.exceptions import ItemError, Skip
from pipelines.sdk.fields import Secret
from pipelines.sdk.item import Item
from pipelines.sdk.options import as_texts, clean_options
from pipelines.sdk.tasks import Condition, ObjectTask, ProjectTask, Selector, Splitter, Task, load_one
from projects.errors import NotFoundError

MAX_ITEMS = 10_000  # A selector that never ends must not hang the test.


@dataclass
class MemoryProject:
    """A project that keeps only the current version of each document, in `items`."""

    name: str = "Test"
    properties: dict[str, str] = field(default_factory=dict)
    resources: dict[str, bytes] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    others: "dict[str, MemoryProject]" = field(default_factory=dict)
    id: int = 0
    slug: str = "test"

    def resource(self, name: str) -> bytes:
        if name not in self.resources:
            raise NotFoundError(f"The project has no resource {name!r}.")
        return self.resources[name]

    def resource_names(self) -> Collection[str]:
        return self.resources.keys()

    def documents(
        self, *, changed_since: datetime | None = None, but: Container[str] = (), after: str = ""
    ) -> Iterator[Item]:
        """Yield every document, each as if it had just changed."""
        uris = list(self.items)
        for item in self.load([uri for uri in uris[uris.index(after) + 1 if after else 0 :] if uri not in but]):
            reference = Item(item.uri, None, item.content_type, item.metadata, item.origin)
            reference.collections = item.collections
            yield reference

    def load(self, uris: Iterable[str], *, hidden: bool = False, max_size: int = 2**62) -> Iterator[Item]:
        return (self.items[uri].copy() for uri in uris if uri in self.items and self.items[uri].size <= max_size)

    def store(self, items: Iterable[Item]) -> None:
        self.items |= {item.uri: item.copy() for item in items}

    def delete(self, uris: Iterable[str]) -> None:
        for uri in list(uris):
            self.items.pop(uri, None)

    def set_property(self, name: str, value: str | None) -> None:
        if value is None:
            self.properties.pop(name, None)
        else:
            self.properties[name] = value

    def import_resource(self, name: str, content: bytes) -> None:
        self.resources[name] = content

    def other(self, name: str) -> "MemoryProject":
        if name not in self.others:
            raise NotFoundError(f"There is no project named {name!r}.")
        return self.others[name]

    def create(self, name: str) -> "MemoryProject":
        return self.others.setdefault(name, MemoryProject(name))


@dataclass
class _MemoryContext(JobContext):
    secrets: Mapping[str, Secret] = field(default_factory=dict)

    def secret(self, name: str) -> Secret:
        return self.secrets.get(name) or super().secret(name)

    def store(self, item: Item) -> None:
        self.project.store([item])

    def delete(self, item: Item) -> None:
        self.project.delete([item.uri])


@dataclass
class Trial:
    """What a task did. The item that it was given has been changed in place."""

    project: MemoryProject
    outcome: str = ""  # After a `Skip`, its bin.
    note: str = ""
    items: list[Item] = field(default_factory=list)  # A selector's, loaded, or a splitter's children.
    log: list[str] = field(default_factory=list)


class _Lines(logging.Handler):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def try_task(
    task: type[Task],
    item: Item | None = None,
    *,
    options: Mapping[str, Any] = {},
    documents: Iterable[Item] = (),
    properties: Mapping[str, str] = {},
    resources: Mapping[str, bytes] = {},
    secrets: Iterable[Secret] = (),
    hosts: Collection[str] = (),
    home: Path = Path(),
) -> Trial:
    """Open a task, run it once and close it. Whatever it raises is raised here, except `Skip`.

    `options` are checked and cleaned as a pipeline's are. `hosts` are the private `host:port`s that it may reach,
    and `home` holds `imports/` and `exports/`.
    """
    trial = Trial(MemoryProject(properties=dict(properties), resources=dict(resources)))
    trial.project.store(documents)
    job = _MemoryContext(trial.project, reach=Reach(hosts), home=home, secrets={each.name: each for each in secrets})
    step = Step(task.name, options={name: as_texts(value) for name, value in options.items()})
    values, problems = clean_options(task, step, job)
    refuse_errors(problems)
    log = logging.Logger(task.name)
    log.addHandler(_Lines(trial.log))
    instance = task(values, job, log)
    instance.open()
    try:
        trial.outcome = _run(instance, item, trial)
        if trial.outcome and trial.outcome not in task.outcomes_for(step.options):
            raise ItemError(f"The task gave the outcome {trial.outcome!r}, which it does not declare.")
    except Skip as skip:
        trial.outcome, trial.note = skip.bin, str(skip)
    finally:
        instance.close()
    return trial


def _run(task: Task, item: Item | None, trial: Trial) -> str:
    match task:
        case ProjectTask():
            task.run(trial.project)
            task.publish()
            return ""
        case Selector():
            trial.items = list(islice(_selected(task), MAX_ITEMS))
            task.finish()
            return "next"
        case ObjectTask() if item:
            return task.process(item) or "next"
        case Condition() if item:
            return task.route(item)
        case Splitter() if item:
            for child in task.split(item):
                child.parent = item
                trial.items.append(child)
            return "parent"
    raise TypeError(f"{type(task).__name__} works on an item. Give try_task one.")


def _selected(selector: Selector) -> Iterator[Item]:
    """Yield each URI once, with those that loading reveals. An item that is skipped is left out."""
    waiting = deque(Item(each) if isinstance(each, str) else each for each in islice(selector.select(), MAX_ITEMS))
    loader, seen = selector.loader(1), set()
    while waiting:
        if (item := waiting.popleft()).uri in seen:
            continue
        seen.add(item.uri)
        error = load_one(loader, item)
        waiting.extend(item.found)
        if not error:
            yield item
        elif not isinstance(error, Skip):
            raise error
