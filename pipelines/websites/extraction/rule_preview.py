"""Trying rules on stored pages, for the console. Nothing is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pipelines.html.metadata import read_metadata
from pipelines.html.preview import Preview
from pipelines.sdk import Item, Project
from pipelines.websites.extraction.extract import Extract, extract
from pipelines.websites.extraction.highlighting import blocks_of, highlighted
from pipelines.websites.extraction.learning import sample_pages
from pipelines.websites.extraction.picking import Choice, choices_for
from pipelines.websites.extraction.rules import Rules, select_all
from pipelines.websites.extraction.templates import (
    SAMPLES_KEPT,
    Classifier,
    as_fetched,
    claims,
    fits_uri,
    learnt_rules,
    page_sources,
    saved_rules,
)
from pipelines.websites.extraction.working_copy import WorkingCopy
from pipelines.websites.models import PageTemplate, Site
from pipelines.websites.readers.content import KnownContent
from pipelines.websites.readers.reading import READERS
from projects.db.bulk import chunks
from projects.errors import CpfError

MAX_EMBEDDED = 3 * 2**20  # The page is sent again whenever a rule is typed.


@dataclass
class Trial:
    """What the rules make of one page."""

    project: Project
    page: Item
    template: PageTemplate
    rules: Rules

    @cached_property
    def result(self) -> Extract:
        return extract(self.page.html, self.rules, read_metadata(self.page.html, self.page.uri), url=self.page.uri)

    @property
    def facts(self) -> dict[str, str]:
        found = self.result.metadata
        values = {name: found.get(name) for name in ("title", "date", "modified", "author")}
        values["breadcrumb"] = " › ".join(found.get("breadcrumb", []))
        values["left behind"] = ", ".join(f"{kind}: {count}" for kind, count in found.get("left_behind", {}).items())
        return {name: value for name, value in (values | found.get("fields", {})).items() if value}

    @property
    def warning(self) -> str:
        if not claims(self.template, self.page.uri, self.page.html):
            return "This page does not have the template's URI pattern or marker, so it would not get these rules."
        if self.rules.content and not select_all(WorkingCopy(self.page.html).page, self.rules.content):
            return "Nothing on this page matches what to keep, so its content is guessed."
        return ""

    @property
    def source(self) -> str:
        return highlighted(self.page.html, self.rules, Preview(self.project, self.page.uri, MAX_EMBEDDED))

    @property
    def content(self) -> str:
        return Preview(self.project, self.page.uri, MAX_EMBEDDED).plain(self.result.html)


def trials(project: Project, template: PageTemplate, rules: Rules, chosen: str = "") -> list[Trial]:
    """Return the template's sample pages, with the chosen page first if it is not one of them."""
    pages = _samples(project, template)
    if chosen and chosen not in [page.uri for page in pages]:
        pages = _load(project, [chosen]) + pages
    rules = Classifier.of(project.id).completed(template, rules)
    return [Trial(project, page, template, rules) for page in pages]


def uncorrected_rules(project: Project, template: PageTemplate) -> Rules:
    """Return the rules that the template's pages get unless it is corrected: the learnt ones, or their CMS's own.

    It is the CMS's if they apply to any of its sample pages.
    """
    learnt, known = learnt_rules(template), KnownContent(project.id)
    for stored in project.load(template.samples) if _cms_with_rules(project.id) else ():
        page = as_fetched(stored)
        page.metadata = stored.metadata
        if (rules := known.rules(page, learnt)) != learnt:
            return rules
    return learnt


def rules_in_force(project: Project, template: PageTemplate) -> tuple[Rules, str]:
    """Return the rules that the template's pages get, and the name of their CMS if the rules are its own."""
    saved = saved_rules(template)
    if template.own_rules is None and (rules := uncorrected_rules(project, template)) != saved:
        return rules, _cms_with_rules(project.id)
    return saved, ""


def _cms_with_rules(project_id: int) -> str:
    """Return the name of the CMS of the project's site, if its reader knows where a page's content is."""
    system = Site.objects.filter(project=project_id).values_list("system", flat=True).first()
    return reader.label if (reader := READERS.get(system or "")) and reader.content else ""


def choices(tried: Sequence[Trial], shown: Trial, place: int) -> list[Choice]:
    """Return the selectors for the block that has this place on the shown page, ranked by the samples."""
    copies = {each.page.uri: WorkingCopy(each.page.html, each.page.uri) for each in tried}
    blocks = blocks_of(copy := copies[shown.page.uri])
    if place >= len(blocks):
        raise CpfError("The page has changed since it was shown. Open it again.")
    alike = sum(each.result.html == shown.result.html for each in tried)
    return choices_for(blocks[place], copy.page, [each.page for each in copies.values()], alike)


def _samples(project: Project, template: PageTemplate) -> list[Item]:
    if template.is_learnt and not template.uri_pattern and not template.marker:
        return _load(project, template.samples)
    uris = sample_pages(uri for uri in page_sources(project.id) if fits_uri(template, uri))
    pages = (page for chunk in chunks(uris, SAMPLES_KEPT) for page in _load(project, chunk))
    return list(islice((page for page in pages if claims(template, page.uri, page.html)), SAMPLES_KEPT))


def _load(project: Project, uris: Sequence[str]) -> list[Item]:
    pages = (page for page in map(as_fetched, project.load(uris)) if page.is_page)
    return sorted(pages, key=lambda page: page.uri)
