"""Choosing and reading a project's stored documents, for the selector and for exports."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from django import forms

from pipelines.inputs.harmonized import unharmonize
from pipelines.inputs.rewinding import rewind
from pipelines.models.triggers import uris_in_state
from pipelines.sdk import Item, ListField, Loader, PatternField, Project, Selector
from pipelines.sdk.context import paired
from pipelines.sdk.exceptions import ItemError
from pipelines.sdk.fields import MediaTypesField
from pipelines.sdk.options import as_texts
from pipelines.sdk.tasks import Loaded
from projects.wording import counted

REWORK = "rework"  # The work of a stage that makes each document anew from its source.


class DocumentSelector(Selector):
    """Selects the stored documents that its options describe."""

    class Options(forms.Form):
        project = forms.CharField(required=False, help_text="Another project to read, by name.")
        uri = PatternField(label="URI", required=False, help_text="A regular expression to search URIs for.")
        media_type = MediaTypesField(help_text="Any of these, such as image/*. The word page is HTML and XHTML.")
        collection = ListField(help_text="In any of these collections.")
        metadata = ListField(help_text="All of these: NAME for a field that is set, or NAME=VALUE.")
        state = forms.CharField(required=False, help_text="In this state in some domain: its URI, or its last word.")
        changed_since = forms.DateTimeField(required=False, help_text="Such as 2026-03-31, or 2026-03-31T14:00Z.")
        from_source = forms.BooleanField(
            initial=False, help_text="Start from each document as it was fetched, rather than as it was stored."
        )

    def open(self) -> None:
        self.source = self.project.other(name) if (name := self.options["project"]) else self.project

    def inputs(self) -> object:
        return self.source.id, self.options["from_source"]

    def select(self) -> Iterator[Item]:
        starts_anew = self.options["from_source"] and self.source is self.project
        if done := {uri for uri, _ in self.job.done(REWORK)} if starts_anew else set():
            self.log.info("Passed over %s, which would come out the same.", counted(len(done), "document"))
        in_state = set(uris_in_state(self.source.id, state)) if (state := self.options["state"]) else None
        since, last = self.options["changed_since"], self.job.last_selected
        for document in self.source.documents(changed_since=since, but=done, after=last):
            if self.wants(document) and (in_state is None or document.uri in in_state):
                yield Item(document.uri)

    def wants(self, document: Item) -> bool:
        uri, media_types, collections = (self.options[name] for name in ("uri", "media_type", "collection"))
        return (
            (not uri or uri.search(document.uri) is not None)
            and (not media_types or any(fnmatchcase(document.media_type, each) for each in media_types))
            and (not collections or not document.collections.isdisjoint(collections))
            and all(_has(document, *wanted.split("=", 1)) for wanted in self.options["metadata"])
        )

    def loader(self, share: int) -> Loader:
        return RepositoryLoader(self, self.source, from_source=self.options["from_source"])


def _has(document: Item, name: str, wanted: str | None = None) -> bool:
    value = document.metadata.get(name.strip())
    if wanted is None:
        return value is not False and value not in (None, "", [])  # A count of 0 is set.
    return value is not None and wanted.strip() in as_texts(value)


class RepositoryLoader(Loader):
    """Reads the current versions of many documents at once."""

    def __init__(self, selector: Selector, project: Project, *, from_source: bool = False) -> None:
        super().__init__(selector)
        self.project, self.from_source = project, from_source
        self.added: list[Item] = []
        self.loading: Iterator[Loaded] = iter(())

    def add(self, items: Sequence[Item]) -> None:
        self.added += items

    def take(self) -> Loaded | None:
        if not (loaded := next(self.loading, None)):
            self.loading, self.added = self._load(self.added), []
        return loaded or next(self.loading, None)

    def _load(self, items: list[Item]) -> Iterator[Loaded]:
        for item, document in paired(items, self.project):
            if document:
                if self.from_source:
                    rewind(document)
                elif self.selector.options.get("project"):  # A flow names its source to its collector alone.
                    unharmonize(document, self.selector.job)
                item.become(document)
            yield item, None if document else ItemError(f"There is no document {item.uri}.")
