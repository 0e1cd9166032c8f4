"""Where a page's content is, if its CMS tells."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from pipelines.html.page import body_of, line_of, words
from pipelines.sdk import Item
from pipelines.sdk.markup import parse_html
from pipelines.websites.extraction.rules import Rules, select_all
from pipelines.websites.models import Site
from pipelines.websites.models.entry import CMS
from pipelines.websites.readers.reading import READERS
from pipelines.websites.readers.records import Bodies, find_record

MIN_SHOWN = 0.9


class KnownContent:
    """What the reader of a project's site adds to the learnt templates."""

    def __init__(self, project_id: int) -> None:
        self._site = Site.objects.filter(project=project_id).first()
        self._reader = READERS.get(self._site.system) if self._site else None

    @cached_property
    def _bodies(self) -> Bodies:
        return Bodies(self._site.pk if self._site else 0)

    def inputs_of(self, uri: str) -> object:
        """Return everything besides the page on which `rules` and `body` depend."""
        return self._site and self._site.system, self._bodies.digest_of(uri)

    def rules(self, item: Item, learnt: Rules) -> Rules:
        """Return the learnt rules, with the CMS's own place for content if the page has it."""
        reader = self._reader
        if reader and CMS in item.metadata and select_all(item.html, reader.content):
            return replace(learnt, content=list(reader.content), remove=list(reader.boilerplate), learnt=[])
        return learnt

    def body(self, item: Item) -> str:
        """Return the content as the CMS gave it, if the page shows the same words.

        An API may give a page builder's raw codes, or the text behind a paywall. Neither may reach the new site.
        """
        record = self._site and CMS in item.metadata and find_record(self._site.pk, item.uri)
        if not (record and record.body):
            return ""
        given = parse_html(record.body.encode(), "utf-8")
        said, shown = (Counter(words(line_of(body_of(page)))) for page in (given, item.html))
        return record.body if (said & shown).total() >= MIN_SHOWN * said.total() else ""
