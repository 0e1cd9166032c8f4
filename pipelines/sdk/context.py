"""What a task can see and do beyond its item: `self.project` and `self.job`."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pipelines.sdk.fields import Secret
from pipelines.sdk.item import Item
from pipelines.sdk.removal import Removal
from projects.errors import CpfError

_NAT64 = ip_network("64:ff9b::/96")


class Project(Protocol):
    """In a dry run, the methods that change something do nothing."""

    id: int
    name: str
    slug: str
    properties: dict[str, str]

    def resource(self, name: str) -> bytes: ...

    def resource_names(self) -> Collection[str]: ...

    def documents(
        self, *, changed_since: datetime | None = None, but: Container[str] = (), after: str = ""
    ) -> Iterator[Item]:
        """Yield every document, oldest first, with its media type, metadata, collections and origin, but no content.

        With `after`, it starts past the document that has that URI.
        """

    def load(self, uris: Iterable[str], *, hidden: bool = False, max_size: int = 2**62) -> Iterator[Item]:
        """Yield the current versions of those documents that exist, whole, in no particular order."""

    def store(self, items: Iterable[Item]) -> None:
        """Write at once, which suits a per-project step. A per-object step calls `self.job.store`."""

    def delete(self, uris: Iterable[str]) -> None: ...

    def set_property(self, name: str, value: str | None) -> None: ...

    def import_resource(self, name: str, content: bytes) -> None: ...

    def other(self, name: str) -> "Project":
        """Return another project, by name or slug."""

    def create(self, name: str) -> "Project":
        """Return another project, which is created unless it exists."""


@dataclass(frozen=True)
class Reach:
    """Where a job may connect: anywhere public, to the `host:port`s that were granted, and into allowed networks."""

    hosts: Collection[str] = ()
    networks: Collection[str] = ()

    def allows(self, host: str, port: int, address: str) -> bool:
        """Return whether the job may connect. `host` is the name in the URL, and `address` what it resolved to."""
        if f"{host.strip('[]').lower()}:{port}" in self.hosts:
            return True
        ip = ip_address(address.partition("%")[0])
        if isinstance(ip, IPv6Address):
            ip = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
        public = ip.is_global and not ip.is_multicast
        return public or any(ip in ip_network(network, strict=False) for network in self.networks)


class Shared:
    """A few JSON values that all of a job's workers see. Secret values are best kept out of it."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        return self._values.get(name)

    def update(self, name: str, change: Callable[[Any], Any]) -> Any:
        """Replace a value (None at first) by `change(value)`, and return that. Other workers wait, so be quick."""
        self._values[name] = change(self._values.get(name))
        return self._values[name]

    def set(self, name: str, value: Any) -> None:
        self.update(name, lambda _: value)


class SharedUnder(Shared):
    """A job's shared values, under names that begin with a prefix, so that two steps do not mix theirs."""

    def __init__(self, shared: Shared, prefix: str) -> None:
        self._shared, self._prefix = shared, prefix

    def get(self, name: str) -> Any:
        return self._shared.get(f"{self._prefix} {name}")

    def update(self, name: str, change: Callable[[Any], Any]) -> Any:
        return self._shared.update(f"{self._prefix} {name}", change)


class ReportRow(NamedTuple):
    """What became of an item. An omission has the status `omitted`, and its reason as the note."""

    uri: str
    status: str
    bin: str
    error: str
    note: str
    origin: dict[str, Any]
    step: str  # The selector that gave it.


@dataclass(slots=True)
class Kept:
    """What steps keep on an item's receipt."""

    note: dict[str, Any] = field(default_factory=dict)
    content: bytes | None = None


@dataclass
class JobContext:
    project: Project
    id: int = 0
    dry_run: bool = False
    # A trial or a retry sees only some items, and must conclude nothing from the absence of others.
    partial: bool = False
    trial: bool = False
    allow_removal: bool = False
    inputs: Sequence[Path] = ()  # The files and folders that the stages before this one read.
    parameters: dict[str, Any] = field(default_factory=dict)
    reach: Reach = field(default_factory=Reach)
    home: Path = field(default_factory=Path)
    granted_paths: Mapping[str, str] = field(default_factory=dict)
    shared: Shared = field(default_factory=Shared)
    # What steps have asked for, until the engine takes it.
    writes: list[Any] = field(default_factory=list)
    omissions: list[tuple[str, str, str]] = field(default_factory=list)
    kept: Kept = field(default_factory=Kept)
    last_selected: str = ""  # The last URI that the stage's selector gave before it was stopped or killed.

    def store(self, item: Item) -> None:
        """Save the item as it is now, in the commit that ends its walk."""
        self.writes.append(item.copy())

    def delete(self, item: Item) -> None:
        """Hide the item's document: when a played job finishes, and else in the commit that ends the item's walk."""
        self.writes.append(Item(item.uri))

    def omit(self, uri: str, reason: str, referrer: str = "") -> None:
        """Count a URI in the report as left out. The report groups by reason, so keep reasons few and short."""
        self.omissions.append((uri, reason, referrer))

    def report(self, *, unusual: bool = False) -> Iterator[ReportRow]:
        """Yield this job's items and omissions so far, and those of the jobs that it retries. For per-project steps.

        With `unusual`, it leaves out the items that reached the output with no error.
        """
        return iter(())

    def coming(self) -> list[str]:
        """Return the URIs of the items that this worker will do next, so that a step can look them up together."""
        return []

    def unmet(self, uris: Iterable[str]) -> set[str]:
        """Return those of the URIs that are not yet items of this stage, as far as the workers have committed."""
        return set(uris)

    def done(self, work: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the URI and the note of each document whose receipt still holds, if this is the stage's work."""
        return iter(())

    def guard(self, removal: Removal) -> None:
        """Fail and undo the job if this is too much to remove, unless that was allowed. For per-project steps."""
        if removal.is_excessive and not self.allow_removal:
            raise removal.refusal({row.uri: row.error or row.note for row in self.report() if row.error or row.note})

    def draft(self, path: Path) -> Path:
        """Register a file or folder to be removed when the job has ended for good, and return its path."""
        return path

    def digest_of_steps(self) -> str:
        """Return a digest of the stage's steps, which changes when they are edited."""
        return ""

    def checkpoint(self) -> None:
        """Let the job stop here. A long per-project step calls this now and then, and starts again on resume."""

    def secret(self, name: str) -> Secret:
        raise CpfError(f"The project has no secret {name!r}.")

    def mask(self, text: str) -> str:
        """Return the text without the job's secrets, for when a server may have repeated one."""
        return text

    def path(self, given: str, folder: str) -> Path:
        if given in self.granted_paths:
            return Path(self.granted_paths[given])
        root = (self.home / folder).resolve()
        if not (path := (root / given).resolve()).is_relative_to(root):
            raise CpfError(f"{given} is outside the {folder} folder. Only the command line may name other paths.")
        return path


def paired(requests: Sequence[Item], project: Project, *, hidden: bool = False) -> Iterator[tuple[Item, Item | None]]:
    """Yield each request with the current version of its document, or with None."""
    by_uri: dict[str, list[Item]] = {}
    for request in requests:
        by_uri.setdefault(request.uri, []).append(request)
    for document in project.load(list(by_uri), hidden=hidden):
        *others, last = by_uri.pop(document.uri)
        yield from ((request, document.copy()) for request in others)
        yield last, document
    yield from ((request, None) for missing in by_uri.values() for request in missing)
