"""A project's saved templates: matching pages against them, and learning them anew."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from posixpath import commonprefix
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from django.db import transaction
from turbohtml import Document

from pipelines.http.urls import resolve
from pipelines.models import Job
from pipelines.sdk import Item, Project
from pipelines.sdk.content_types import HTML, XHTML
from pipelines.websites.extraction.features import best_fit, features_of
from pipelines.websites.extraction.rules import Rules, select
from pipelines.websites.extraction.working_copy import main_frame
from pipelines.websites.models.page_template import UNCLASSIFIED, PageTemplate
from pipelines.websites.models.site import Site
from pipelines.websites.readers.records import are_made
from projects.models.document import Version, VersionQuerySet
from projects.models.project import free_name, lock_project_row

if TYPE_CHECKING:
    from pipelines.websites.extraction.learning import Learnt

SAMPLES_KEPT = 12
_MAX_NESTED_FRAMES = 3


class Classifier:
    """Templates that say which pages are theirs are tried first, oldest first. The rest go by a page's features."""

    def __init__(self, templates: Iterable[PageTemplate], kept_blocks: list[str] | None = None) -> None:
        """`kept_blocks` are those of the project's site, if it migrates one."""
        self.templates = {template.name: template for template in templates}
        self._keep, self._rules = kept_blocks or [], dict[str, Rules]()
        lists = [each.learnt_rules["shared"] for each in self.templates.values() if "shared" in each.learnt_rules]
        # Among pages from all over the web, nothing tells what one page alone has from its site's boilerplate.
        self._shared = [key for keys in lists for key in keys] if lists or kept_blocks is not None else None
        self._explicit = [each for each in self.templates.values() if each.uri_pattern or each.marker]
        self._signatures = {
            name: frozenset(each.signature) for name, each in self.templates.items() if each not in self._explicit
        }

    @classmethod
    def of(cls, project_id: int) -> Self:
        kept_blocks = Site.objects.filter(project_id=project_id).values_list("kept_blocks", flat=True).first()
        return cls(PageTemplate.objects.filter(project_id=project_id), kept_blocks)

    def inputs(self) -> object:
        """Return everything that its answers depend on, as JSON."""
        names = ("name", "signature", "learnt_rules", "own_rules", "uri_pattern", "marker")
        templates = [[getattr(each, name) for name in names] for each in self.templates.values()]
        return templates, self._keep, self._shared is None

    def classify(self, uri: str, page: Document, features: Sequence[str] | None = None) -> str:
        if claimant := next((each for each in self._explicit if claims(each, uri, page)), None):
            return claimant.name
        if self._signatures and (name := best_fit(features or features_of(page), self._signatures)):
            return name
        # An unusual page, such as the home page, may have little in common with the others but their boilerplate.
        learnt = (name for name, signature in self._signatures.items() if signature)
        return next((name for name in learnt if learnt_rules(self.templates[name]).recognises(page)), UNCLASSIFIED)

    def rules(self, name: str) -> Rules:
        """Return the rules for the pages of a template, or for those that have none."""
        if name not in self._rules:
            template = self.templates.get(name) or PageTemplate()
            self._rules[name] = self.completed(template, saved_rules(template))
        return self._rules[name]

    def completed(self, template: PageTemplate, rules: Rules) -> Rules:
        """Add the site's shared pieces and kept blocks. Rules learnt by version 0.1 take all that they match."""
        is_old = template.is_learnt and "shared" not in template.learnt_rules
        return replace(rules, shared=None if is_old else self._shared, keep=self._keep)


def learnt_rules(template: PageTemplate) -> Rules:
    rules = Rules(**template.learnt_rules)
    return replace(rules, learnt=rules.content + rules.remove)


def saved_rules(template: PageTemplate) -> Rules:
    return learnt_rules(template) if template.own_rules is None else Rules(**template.own_rules)


def claims(template: PageTemplate, uri: str, page: Document) -> bool:
    return fits_uri(template, uri) and (not template.marker or bool(select(page, template.marker)))


def fits_uri(template: PageTemplate, uri: str) -> bool:
    if not template.uri_pattern:
        return True
    from projects.patterns import compile_pattern

    return bool(compile_pattern(template.uri_pattern).search(uri))


def as_fetched(item: Item) -> Item:
    """Return a stored document as it was before any step changed it."""
    return Item(item.uri, *item.source) if item.source else item


def as_shown(project: Project, page: Item) -> Item:
    """Return the page itself or, for a frameset, the source of the stored page that its main frame shows."""
    for _ in range(_MAX_NESTED_FRAMES):
        url = (frame := main_frame(page.html)) and resolve(page.uri, frame)
        if not (url and (framed := next(project.load([url]), None)) and framed.is_page):
            break
        page = as_fetched(framed)
    return page


def shown_versions(project_id: int) -> VersionQuerySet:
    """Return, in no order, the current versions that the running job sees: none that it has cleared or deleted."""
    running = Job.objects.filter(project=project_id).active().values("pk")
    return Version.objects.current(project_id).exclude(document__removing_job__in=running).order_by()


def page_sources(project_id: int) -> dict[str, tuple[str, str]]:
    """Return the digest and the type of each page's source, by URI."""
    pages = shown_versions(project_id).filter(media_type__in=(HTML, XHTML))
    return {row[0]: row[1:] for row in pages.values_list("document__uri", "source", "source_type")}


def save_learnt(project_id: int, layouts: Sequence["Learnt"]) -> list[PageTemplate]:
    """Save each layout over the template that it most resembles. Of those left over, only the edited ones stay."""
    with transaction.atomic():
        lock_project_row(project_id)
        existing = list(PageTemplate.objects.filter(project_id=project_id))
        learnt = [template for template in existing if template.is_learnt]
        paired = _pair(layouts, learnt)
        for template in learnt:
            if template not in paired.values() and not template.is_edited:
                existing.remove(template)
                template.delete()
        taken, saved = {template.name for template in existing}, []
        made = [are_made(project_id, layout.uris[:SAMPLES_KEPT]) for layout in layouts]
        main = made.index(False) if False in made else 0
        for number, layout in enumerate(layouts):
            stem = "Main layout" if number == main else "Listed by the CMS" if made[number] else _name(layout)
            template = paired.get(number) or PageTemplate(
                project_id=project_id, name=free_name(stem, taken.__contains__)
            )
            template.signature, template.samples = sorted(layout.signature), layout.uris[:SAMPLES_KEPT]
            template.learnt_rules = asdict(layout.rules)
            template.save(update_fields=["signature", "samples", "learnt_rules"] if template.pk else None)
            taken.add(template.name)
            saved.append(template)
    return saved


def _pair(layouts: Sequence["Learnt"], templates: Sequence[PageTemplate]) -> dict[int, PageTemplate]:
    """Pair layouts with templates, the closest first, by the features or the pages that they share."""

    def likeness(layout: "Learnt", template: PageTemplate) -> float:
        signature = set(template.signature)
        features = len(layout.signature & signature) / len(layout.signature | signature)
        return features + len(set(layout.uris).intersection(template.samples)) / (len(template.samples) or 1)

    pairs = [(likeness(layout, each), number, each) for number, layout in enumerate(layouts) for each in templates]
    paired: dict[int, PageTemplate] = {}
    for score, number, template in sorted(pairs, key=lambda pair: -pair[0]):
        if score >= 0.5 and number not in paired and template not in paired.values():
            paired[number] = template
    return paired


def _name(layout: "Learnt") -> str:
    """Return a name for another layout than the main one, after its pages' folder if they have one."""
    folder = commonprefix([uri.partition("?")[0] for uri in layout.uris]).split("/")[3:-1]
    return f"Pages in {unquote(folder[-1])[:60]}" if folder else "Other layout"
