"""Every task by its name: from libraries in the database, built in, or from installed packages."""

import linecache
import sys
import traceback
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from hashlib import sha256
from importlib import import_module
from types import ModuleType
from typing import Self

from django import forms
from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from pipelines.models import LibraryVersion, TaskLibrary
from pipelines.sdk.exceptions import describe
from pipelines.sdk.tasks import Condition, ObjectTask, ProjectTask, Router, Selector, Splitter, Task
from projects.errors import CpfError

ENTRY_POINT_GROUP = "cpf.tasks"
_FILENAME = "<task library "
_METHODS: dict[type[Task], str] = {
    Selector: "select",
    ObjectTask: "process",
    Router: "route",
    Condition: "holds",
    Splitter: "split",
    ProjectTask: "run",
}


class LibraryError(CpfError):
    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(f"line {line}: {message}" if line else message)
        self.line = line


class Catalogue(Mapping[str, type[Task]]):
    """Imports a task only when asked for it. `libraries` has the digest of the source of each user's task.

    A user's task that cannot be loaded has a stand-in, whose only effect is an error on each step that uses it.
    """

    def __init__(self, libraries: Mapping[str, str]) -> None:
        self.libraries = libraries

    @classmethod
    def current(cls) -> Self:
        saved = TaskLibrary.objects.values_list("tasks", "version")
        return cls({name: digest for names, digest in saved for name in names if isinstance(name, str)})

    def __getitem__(self, name: str) -> type[Task]:
        if name in self.libraries:
            try:
                return _library(self.libraries[name])[name]
            except LibraryError as error:
                return _stand_in(name, f"Its library no longer loads: {error}")
        if name in built_in():
            task: type[Task] = import_string(built_in()[name])
            return task
        return installed()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*built_in(), *installed(), *self.libraries]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def subject(self, name: str) -> str:
        """Return the folder of a built-in task, else `installed` or `library`."""
        if name in self.libraries:
            return "library"
        if name not in built_in():
            return "installed"
        return built_in()[name].replace(".tasks.", ".", 1).split(".")[-3].replace("schedules", "core")


@cache
def built_in() -> dict[str, str]:
    """Return the path of each built-in task's class, by name. Each package's `TASKS` maps a name to `module.Class`."""
    return {
        name: f"{package}.{place}"
        for package in settings.CPF_TASK_PACKAGES
        for name, place in import_module(package).TASKS.items()
    }


@cache
def installed() -> dict[str, type[Task]]:
    """Return the tasks of installed packages, by name. An entry point names a module of tasks."""
    from importlib.metadata import entry_points

    tasks: dict[str, type[Task]] = {}
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            tasks |= _usable(_tasks_in(point.load()))
        except (Exception, SystemExit) as error:
            tasks[point.name] = _stand_in(point.name, f"The module {point.value} does not load: {describe(error)}")
    return tasks


def _usable(tasks: dict[str, type[Task]]) -> dict[str, type[Task]]:
    """Return the tasks, with a stand-in for each that pages and plans could not even describe."""
    faults = {name: _fault_of(task) for name, task in tasks.items()}
    return {name: _stand_in(name, str(fault)) if (fault := faults[name]) else task for name, task in tasks.items()}


def _stand_in(task_name: str, reason: str) -> type[Task]:
    message = f"This task cannot be used. {reason}"

    class Broken(ObjectTask):
        __doc__, name, changes = message, task_name, False

        class Options(forms.Form):
            def clean(self) -> None:
                raise forms.ValidationError(message)

    return Broken


def _tasks_in(module: ModuleType) -> dict[str, type[Task]]:
    tasks: dict[str, type[Task]] = {}
    for task in vars(module).values():
        own = isinstance(task, type) and issubclass(task, Task) and task.__module__.startswith(module.__name__)
        if own and vars(task).get("name") and tasks.setdefault(str(task.name), task) is not task:
            raise LibraryError(f"Two tasks are named {task.name!r}.")
    return tasks


@lru_cache(maxsize=64)
def _library(digest: str) -> dict[str, type[Task]]:
    return _usable(_execute(LibraryVersion.objects.get(digest=digest).source, digest))


def _execute(source: str, digest: str) -> dict[str, type[Task]]:
    module = ModuleType(f"cpf_library_{digest[:12]}")
    filename = f"{_FILENAME}{digest[:12]}>.py"
    # Tracebacks then show the library's lines, and dataclasses find their module.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, filename, "exec"), vars(module))
    except SyntaxError as error:
        raise LibraryError(f"SyntaxError: {error.msg}", error.lineno or 0) from None
    except (Exception, SystemExit) as error:
        raise LibraryError(describe(error), _line_raising(error)) from None
    return _tasks_in(module)


def save_library(name: str, source: str, author: str) -> TaskLibrary:
    """Run a library's source and save it. A library with an error is refused, and the one saved before stays."""
    digest = sha256(source.encode(errors="replace")).hexdigest()
    if not (tasks := _execute(source, digest)):
        raise LibraryError("It defines no task. Subclass one of the kinds in cpfsite.sdk, and give it a name.")
    with transaction.atomic():
        others = {task: library.name for library in TaskLibrary.objects.exclude(name=name) for task in library.tasks}
        for task_name, task in tasks.items():
            if task_name in others or task_name in built_in():
                owner = f"the library {others[task_name]!r}" if task_name in others else "a built-in task"
                raise LibraryError(f"The name {task_name!r} belongs to {owner}.", _line_of(task, source))
            if fault := _fault_of(task) or _fault_in_cleaning(task):
                raise fault if fault.line else LibraryError(str(fault), _line_of(task, source))
        version = LibraryVersion.objects.get_or_create(digest=digest, defaults={"source": source})[0]
        fields = {"version": version, "tasks": list(tasks), "author": author}
        return TaskLibrary.objects.update_or_create(name=name[:200], defaults=fields)[0]


def _fault_of(task: type[Task]) -> LibraryError | None:
    if flaw := _flaw_in_declaration(task):
        return LibraryError(f"{task.__name__} {flaw}")
    try:
        form = task.Options({})
        for name, field in form.fields.items():
            form.get_initial_for_field(field, name)
        task.outcomes_for({})
    except (Exception, SystemExit) as error:
        return LibraryError(f"The options of {task.__name__} fail: {describe(error)}", _line_raising(error))
    return None


def _fault_in_cleaning(task: type[Task]) -> LibraryError | None:
    """Return what checking the default options raises, unless that only follows from a required one being empty."""
    form = task.Options({})
    form.data = {name: form.get_initial_for_field(field, name) for name, field in form.fields.items()}
    try:
        form.full_clean()
    except (Exception, SystemExit) as error:
        if not (form.errors and isinstance(error, KeyError | TypeError)):
            return LibraryError(f"The options of {task.__name__} fail: {describe(error)}", _line_raising(error))
    return None


def _flaw_in_declaration(task: type[Task]) -> str:
    if not isinstance(task.name, str):
        return f"has the name {task.name!r}, which is not text. Is there a comma after it?"
    if not (kind := next((each for each in _METHODS if issubclass(task, each)), None)):
        return "must subclass one of the kinds of task."
    if getattr(task, _METHODS[kind]) is getattr(kind, _METHODS[kind]):
        return f"needs the method {_METHODS[kind]}()."
    if not (isinstance(task.Options, type) and issubclass(task.Options, forms.Form)):
        return "has Options that do not subclass django.forms.Form."
    are_names = isinstance(task.outcomes, tuple | list) and all(isinstance(each, str) for each in task.outcomes)
    return "" if are_names and task.outcomes else "needs a tuple of names as outcomes."


def _line_raising(error: BaseException) -> int:
    """Return the last line of a library that the error passed through, or 0."""
    frames = traceback.extract_tb(error.__traceback__)
    return next((frame.lineno or 0 for frame in reversed(frames) if frame.filename.startswith(_FILENAME)), 0)


def _line_of(task: type[Task], source: str) -> int:
    return source.partition(f"class {task.__name__}(")[0].count("\n") + 1
