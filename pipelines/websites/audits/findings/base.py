"""What every finding has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from pipelines.websites.audits.audited_site import AuditedSite

Site: TypeAlias = "AuditedSite"
Found = Iterable[tuple[str, str]]  # Each URL that has the finding, with what it is about or with nothing.


@dataclass(frozen=True)
class Finding:
    code: str
    label: str
    advice: str
    about: str = ""  # What its details are, if URLs are worth grouping by them.
    tone: str = "warning"  # Or `error` for what is broken, or `info` for what is only worth knowing.
    find: Callable[[Site], Found] = lambda site: ()


def finding(
    label: str, advice: str, about: str = "", tone: str = "warning"
) -> Callable[[Callable[[Site], Found]], Finding]:
    """Make a finding of the function that finds it, whose name is its code."""
    return lambda find: Finding(find.__name__.replace("_", "-"), label, advice, about, tone, find)
