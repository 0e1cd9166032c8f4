"""MarkLogic's domain files, in XML or JSON."""

from typing import NamedTuple

from lxml.etree import _Element

from pipelines.formats.marklogic_source import name_of, text_of
from pipelines.formats.pipeline_file import refuse


class DomainFile(NamedTuple):
    name: str
    description: str
    scope: str
    uri: str
    depth: str
    pipelines: list[str]


def is_domain(root: _Element) -> bool:
    return name_of(root) in ("domain", "domain-properties")


def parse(root: _Element) -> DomainFile:
    """Parse a domain.

    The management API puts the scope's parts at the top, and the triggers database in `domain-scope`.
    """
    holder = next(root.iterfind("{*}domain-scope"), root)
    name, scope = text_of(root, "domain-name"), text_of(holder, "scope") or text_of(holder, "document-scope")
    for what, value in (("domain-name", name), ("scope", scope), ("uri", text_of(holder, "uri"))):
        if not value:
            refuse(f"A domain needs its {what}.", root)
    pipelines = [(each.text or "").strip() or text_of(each, "pipeline-name") for each in root.iter("{*}pipeline")]
    description = text_of(root, "description") or text_of(root, "domain-description")
    depth = text_of(holder, "depth").lower()
    return DomainFile(name, description, scope.lower(), text_of(holder, "uri"), depth, [*filter(None, pipelines)])
