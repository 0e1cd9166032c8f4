"""The tasks that learn a project's templates and apply them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from html import escape
from typing import Any

from django import forms
from turbohtml import Document

from pipelines.engine.receipts import Receipts
from pipelines.html.long_runs import is_huge
from pipelines.html.metadata import read_metadata
from pipelines.inputs.rewinding import is_extracted, start_record
from pipelines.sdk import Item, ObjectTask, Project, ProjectTask
from pipelines.sdk.content_types import HTML
from pipelines.websites.entries.merging import merged_metadata
from pipelines.websites.entries.reading import read_page
from pipelines.websites.extraction.extract import Extract, extract
from pipelines.websites.extraction.features import features_of
from pipelines.websites.extraction.learning import PAGES_SAMPLED, Learnt, learn, sample_pages
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.slicing import extract_in_slices
from pipelines.websites.extraction.templates import Classifier, as_fetched, as_shown, page_sources, save_learnt
from pipelines.websites.readers.content import KnownContent
from projects.wording import counted


class LearnTemplates(ProjectTask):
    """Learn the project's page templates from the sources of its stored pages, and keep the user's corrections."""

    name = "learn-templates"

    class Options(forms.Form):
        sample = forms.IntegerField(
            initial=PAGES_SAMPLED,
            min_value=2,
            max_value=20_000,
            help_text="How many pages to look at. A layout is learnt if two of them have it.",
        )

    def run(self, project: Project) -> None:
        def load(uris: list[str]) -> Iterator[tuple[str, Document]]:
            self.job.checkpoint()
            # An item that is parsed keeps its tree, so each is parsed as a copy, which is let go before the next.
            return ((item.uri, as_fetched(item.copy()).html) for item in project.load(uris))

        sources = page_sources(project.id)
        uris = sample_pages(sources, self.options["sample"])
        inputs = [(uri, sources[uri]) for uri in uris]
        found = Receipts(project.id, self.name).once(inputs, lambda: list(map(asdict, learn(uris, load))))
        layouts = [Learnt(frozenset(each["signature"]), each["uris"], Rules(**each["rules"])) for each in found]
        self.log.info("Found %s in %s.", counted(len(layouts), "template"), counted(len(uris), "page"))
        if not self.job.dry_run:
            for template, layout in zip(save_learnt(project.id, layouts), layouts, strict=True):
                rules = "learnt" if template.own_rules is None else "corrected"
                self.log.info("%s fits %d of them, and uses its %s rules.", template.name, len(layout.uris), rules)


class FeatureExtract(ObjectTask):
    """Record the names in a page's outer markup as `features`, by which `classify` knows its template."""

    name = "feature-extract"
    pure = True

    def process(self, item: Item) -> None:
        if item.is_page and not is_extracted(item):
            item.metadata["features"] = features_of(item.html)


class Classify(ObjectTask):
    """Record which of the project's templates a page fits as `template`, or `unclassified`."""

    name = "classify"
    pure = True

    def open(self) -> None:
        self.classifier = Classifier.of(self.project.id)

    def inputs(self) -> object:
        return self.classifier.inputs()

    def process(self, item: Item) -> None:
        if item.is_page and not is_extracted(item):
            item.metadata["template"] = self.classifier.classify(item.uri, item.html, item.metadata.get("features"))


class ExtractContent(ObjectTask):
    """Cut a page down to its content, by its template's rules or on its own, and record its title and fields."""

    name = "extract-content"
    pure = True

    def open(self) -> None:
        self.classifier, self.known = Classifier.of(self.project.id), KnownContent(self.project.id)

    def inputs(self) -> object:
        return self.classifier.inputs()

    def inputs_of(self, uri: str, note: Mapping[str, Any]) -> object:
        return self.known.inputs_of(uri)

    def process(self, item: Item) -> None:
        if not item.is_page or is_extracted(item):
            return
        start_record(item, own_fields=("features", "template"))
        features, template = item.metadata.pop("features", None), item.metadata.get("template")
        if (shown := as_shown(self.project, item)) is not item:
            features = template = None
        url, framed_url = shown.uri, "" if shown is item else shown.uri
        if not isinstance(template, str) or template not in self.classifier.templates:
            template = self.classifier.classify(url, shown.html, features)
        rules, body = self.classifier.rules(template), ""
        if template not in self.classifier.templates or self.classifier.templates[template].own_rules is None:
            rules, body = self.known.rules(item, rules), self.known.body(item)
        ruled = self._ruled(template)

        def extracted(page: Document) -> Extract:
            declared, reading = read_metadata(page, url), read_page(page, url)
            result = extract(page, rules, declared, url=url, moved=reading.moved, body=body)
            metadata = merged_metadata(item.metadata, declared, result.metadata, reading, ruled)
            return Extract(_document(page, metadata.get("title", ""), result.html, framed_url), metadata)

        in_slices = is_huge(shown.size) and not body
        result = extract_in_slices(shown.html, extracted) if in_slices else extracted(shown.html)
        item.metadata = result.metadata | {"template": template}
        item.replace(result.html, HTML)
        item.tidy()

    def _ruled(self, name: str) -> Collection[str]:
        """Return the fields for which a user has written this template's rules."""
        template = self.classifier.templates.get(name)
        return (template.own_rules or {}).get("fields", ()) if template else ()


def _document(source: Document, title: str, content: str, framed_url: str) -> str:
    """Return the content as a page in which its links and its text's direction mean what they did."""

    def carried(selector: str, *names: str) -> str:
        element = source.select_one(selector)
        return "".join(f' {name}="{escape(value)}"' for name in names if element and (value := element.attr(name)))

    base = f' href="{escape(source.base_url(framed_url))}"' if framed_url else carried("base[href]", "href")
    head = f"<title>{escape(title)}</title>{base and f'<base{base}>'}"
    return f"<!DOCTYPE html><html{carried('html', 'lang', 'dir')}><head>{head}</head><body>{content}"
