"""Which pages each template has, taking in what has been edited since they were classified."""

from collections import defaultdict
from functools import lru_cache

from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from pipelines.engine.project import StoredProject
from pipelines.sdk.content_types import HTML, XHTML
from pipelines.websites.extraction.learning import sample_pages
from pipelines.websites.extraction.rules import select
from pipelines.websites.extraction.templates import as_fetched
from pipelines.websites.models.page_template import UNCLASSIFIED, PageTemplate
from projects.models import Project, Version
from projects.patterns import compile_pattern

# Cast, since a key's own lookups would read a template named "1" or "null" as JSON.
_TEMPLATE = Cast(KT("metadata__template"), TextField())


class TemplatePages:
    """`uris` has the pages by their template's name. Those in `incomplete` may get more when they are applied.

    A URI pattern is tried on every page. A marker is tried on a sample, and the other pages go by what they last had.
    """

    def __init__(self, project: Project) -> None:
        self.project, self.templates = project, list(project.page_templates.all())
        self.uris, self.incomplete = defaultdict[str, list[str]](list), set[str]()
        pages = Version.objects.current(project).filter(media_type__in=(HTML, XHTML))
        rows = list(pages.values_list("document__uri", _TEMPLATE, "source"))
        names = current_names(self.templates) | {UNCLASSIFIED: UNCLASSIFIED}
        self._sources = {uri: source for uri, _, source in rows}
        self._left = {uri: names.get(name) for uri, name, _ in rows}
        for template in self.templates:
            if template.uri_pattern or template.marker:
                self._take(template)
        for uri, name in self._left.items():
            if name:
                self.uris[name].append(uri)

    @property
    def has_pages(self) -> bool:
        return bool(self._sources)

    def _take(self, template: PageTemplate) -> None:
        """Give the template the pages that it claims, and take from it those that it no longer does."""
        left, search = self._left, compile_pattern(template.uri_pattern).search
        claimed = [uri for uri in left if search(uri.encode())] if template.uri_pattern else list(left)
        if template.marker:
            sample = tuple((uri, self._sources[uri]) for uri in sample_pages(claimed))
            marked = _marked(self.project, template.marker, sample)
            if len(claimed) > len(sample) and template.name not in left.values():
                self.incomplete.add(template.name)
            claimed = [uri for uri in claimed if marked.get(uri, left[uri] == template.name)]
        self.uris[template.name] = claimed
        for uri in claimed:
            del left[uri]
        left |= {uri: None for uri, name in left.items() if name == template.name}


def current_names(templates: list[PageTemplate]) -> dict[str, str]:
    """Return each template's name, by every name that it has had."""
    former = {name: each.name for each in templates for name in each.former_names}
    return former | {each.name: each.name for each in templates}


@lru_cache(maxsize=32)
def _marked(project: Project, marker: str, sample: tuple[tuple[str, str], ...]) -> dict[str, bool]:
    """Return whether each page has the marker. They come with the digests of their sources, for the cache's sake."""
    pages = StoredProject(project).load(uri for uri, _ in sample)
    return {page.uri: bool(select(as_fetched(page.copy()).html, marker)) for page in pages}
