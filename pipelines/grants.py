"""Who may open private hosts and outside paths to a job."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from django.conf import settings

from pipelines.models.worker import MACHINE, has_died
from pipelines.sdk.definition import Step
from pipelines.sdk.fields import AddressField, PathField, endpoint
from pipelines.sdk.options import PLACEHOLDER, member_field
from pipelines.sdk.tasks import Task
from projects.roles import Role, role_of
from projects.scope import current_scope


@dataclass(frozen=True)
class Actor:
    """Whoever asks for something."""

    name: str
    grants_hosts: bool = False
    grants_paths: bool = False
    designs: bool = True  # False for an operator, who may play a pipeline but not make it do something else.
    only_shown: Collection[str] = ()  # Hosts that a form came with. The actor did not write them, and so grants none.
    only_hosts: Collection[str] | None = None  # If it is known which hosts they chose, they grant no others.

    @classmethod
    def of(cls, user: Any) -> Self:
        """Return the user, with their role in the project that the request is about."""
        role = scope.lowest if (scope := current_scope()) else role_of(user)
        return cls(user.get_username(), grants_hosts=role == Role.SUPERUSER, designs=role >= Role.DESIGNER)


COMMAND_LINE = Actor("command line", grants_hosts=True, grants_paths=True)


@dataclass
class Grants:
    """Literal values only: what a property or a secret would put in an option grants nothing."""

    hosts: list[str] = field(default_factory=list)  # As `host:port`.
    paths: dict[str, str] = field(default_factory=dict)  # From a path as written to the absolute one,
    machine: str = ""  # on this machine.

    @classmethod
    def named_in(cls, steps: Iterable[Step], tasks: Mapping[str, type[Task]]) -> Self:
        grants = cls()
        for step in steps:
            fields = tasks[step.task].Options.base_fields if step.task in tasks else {}
            for name in step.options.keys() & fields.keys():
                kind = member_field(fields[name])
                for text in map(str.strip, step.options[name]):
                    if not text or PLACEHOLDER.search(text):
                        continue
                    if isinstance(kind, AddressField) and endpoint(text):
                        grants.hosts.append(endpoint(text))
                    elif isinstance(kind, PathField) and "\0" not in text:
                        grants.paths[text], grants.machine = str(Path(text).expanduser().absolute()), MACHINE
        return grants

    def by(self, actor: Actor, earlier: "Grants | None" = None) -> "Grants":
        """Return the requested grants that the actor may give, or that the pipeline already had."""
        earlier = earlier or Grants()
        given = set(self.hosts).difference(actor.only_shown) if actor.grants_hosts else set()
        given = given if actor.only_hosts is None else given.intersection(actor.only_hosts)
        hosts = sorted(given | set(self.hosts).intersection(earlier.hosts))
        if actor.grants_paths:
            return Grants(hosts, self.paths, self.machine)
        paths = {text: path for text, path in earlier.paths.items() if text in self.paths}
        return Grants(hosts, paths, earlier.machine if paths else "")

    def __or__(self, other: "Grants") -> "Grants":
        return Grants(sorted({*self.hosts, *other.hosts}), self.paths | other.paths, other.machine or self.machine)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def open_demo_host(host: str) -> None:
    """Put a host within reach of every job of this data folder, for as long as this process lives."""
    (settings.CPF_HOME / "demo-host").write_text(f"{os.getpid()} {host}")


def demo_hosts() -> list[str]:
    try:
        pid, host = (settings.CPF_HOME / "demo-host").read_text().split()
    except (FileNotFoundError, ValueError):
        return []
    return [] if has_died(MACHINE, int(pid)) else [host]
