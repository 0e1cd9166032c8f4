"""The one rule for how much a job may remove, be it of a project's documents or of an export."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from pipelines.sdk.exceptions import JobError

FEW = 3  # A job may remove this many, or a third of what was there if that is more.


class RemovalRefused(JobError):
    """Fail the job and undo it, since it would remove too much."""


@dataclass
class Removal:
    """What a job would take away from something, by URI."""

    what: str  # Such as "documents of the project".
    total: int  # How many there were.
    removed: Sequence[str] = ()
    flattened: Sequence[str] = ()  # Those that differed, and would all have one and the same content.
    reasons: Mapping[str, str] = field(default_factory=dict)  # Why a URI would go, if the job's report does not say.

    @classmethod
    def between(cls, what: str, before: Mapping[str, Hashable], after: Mapping[str, Hashable]) -> Self:
        """Compare two listings, which give a digest of the content for each URI. Each may digest in its own way."""
        staying = ((uri, digest, after[uri]) for uri, digest in before.items() if uri in after)
        return cls(what, len(before), [uri for uri in before if uri not in after], flattened(staying))

    @property
    def is_excessive(self) -> bool:
        return len(self.removed) + len(self.flattened) > max(FEW, self.total / 3)

    def refusal(self, reported: Mapping[str, str] = {}) -> RemovalRefused:
        """Return the error that says how many would go, and why. `reported` has what the job's report says of URIs."""
        examples: dict[str, str] = {}
        causes = Counter[str]()
        for uri in self.removed:
            cause = (self.reasons.get(uri) or reported.get(uri) or "No longer found").replace(uri, "…")[:200]
            causes[cause] += 1
            examples.setdefault(cause, uri)
        lines = [f"{count:,}: {why.rstrip('.')} (such as {examples[why]})." for why, count in causes.most_common(3)]
        if self.flattened:
            lines.append(f"{len(self.flattened):,}: Replaced by one and the same page (such as {self.flattened[0]}).")
        count = len(self.removed) + len(self.flattened)
        return RemovalRefused(
            "\n".join(
                [
                    f"The job would remove {count:,} of the {self.total:,} {self.what}, so it was undone.",
                    *(f"  {line}" for line in lines),
                    "If that is what you want, run it again with --allow-removal (in the API, allow_removal),"
                    " or have a designer choose Allow removal on its report.",
                ]
            )
        )


def flattened(changes: Iterable[tuple[str, Hashable, Hashable]]) -> list[str]:
    """Return the largest group of URIs whose contents differed and are now the same, if it has more than `FEW`.

    Each change is a URI, its old digest and its new one.
    """
    groups = defaultdict[Hashable, dict[Hashable, str]](dict)
    for uri, before, after in changes:
        groups[after].setdefault(before, uri)
    largest = max(groups.values(), key=len, default={})
    return list(largest.values()) if len(largest) > FEW else []
