"""What planning needs to know of a page, found while the page is in hand, so that planning reads no content."""

import re
from dataclasses import asdict
from functools import cache, lru_cache
from typing import Any

from turbohtml import Element

from pipelines.exports.folder import digest_of
from pipelines.html.links import Change, rewrite, rewrite_fragment
from pipelines.html.page import body_of, line_of
from pipelines.http.urls import Cleaner, folder_of, origin_of, resolve, resolve_plain
from pipelines.inputs.documents import REWORK
from pipelines.sdk import Item, ObjectTask
from pipelines.sdk.content_types import split_content_type
from pipelines.sdk.markup import AS_XML, parse_html
from pipelines.websites.crawler.scope import aliases_of, origins_named
from pipelines.websites.entries.pictures import pictures_in
from pipelines.websites.models import Entry, EntryType, Site
from projects.large_files import whole

MAX_SUMMARY = 240
_UNSPACED_WORD = re.compile("[\u0e01-\u0eff]{1,4}|[\u3040-\u30ff\u3400-\u9fff]")  # Thai and Lao; kana and Han.
_EMBEDS = ("audio", "embed", "iframe", "img", "object", "svg", "video")


class SurveyPage(ObjectTask):
    """Make a page's links absolute, and record its links, anchors and digest as `survey`, for `plan-addresses`."""

    name = "survey-page"
    pure, receipt_for = True, REWORK

    def open(self) -> None:
        options = Site.objects.filter(project=self.project.id).values_list("spelling", flat=True).first() or {}
        self.spelling = options
        self.clean = Cleaner.of(options)
        self.hosts = [*options.get("aliases", ()), *options.get("asset_hosts", ())]
        self.crawled = cache(lambda origin: aliases_of(f"{origin}/").union(*map(origins_named, self.hosts)))
        self.spell = lru_cache(maxsize=8192)(self._spell)

    def inputs(self) -> object:
        return self.spelling

    def _spell(self, base: str, reference: str, encoding: str | None, origin: str) -> str | None:
        """Return the link as the crawl spelled it. One to another site stays as written, unless it needs escapes."""
        url = resolve_plain(base, reference) or resolve(base, reference, encoding)
        if url and origin_of(url) in self.crawled(origin):
            return self.clean(url)
        is_plain = reference.startswith(("http://", "https://")) and reference.isascii() and " " not in reference
        return reference if url and is_plain else url

    def process(self, item: Item) -> None:
        if not item.is_page or not resolve(item.uri, item.uri):
            return
        page = item.html
        body, base_element = body_of(page), page.select_one("html > head > base")
        base = resolve(item.uri, (base_element and base_element.attr("href")) or "") or item.uri
        folder, origin, links = folder_of(base), origin_of(item.uri), dict[str, None]()

        @cache
        def encoding() -> str | None:
            source = item.source
            return source and parse_html(whole(source.content), split_content_type(source.content_type)[1]).encoding

        def absolute(written: str) -> str | None:
            reference, sign, fragment = written.partition("#")
            if sign and not reference:
                return written
            # Most links depend only on the folder, which its pages share.
            against = base if reference[:1] in ("", "?") else folder
            if not (url := self.spell(against, reference, None if reference.isascii() else encoding(), origin)):
                return written if re.match(r"(?i)(?!https?:|javascript:)[a-z][a-z\d+.-]+:", written) else None
            links[url] = None
            return url + sign + fragment

        rewrite(body, absolute)
        item.html = page
        _rewrite_entry(item.metadata, absolute)
        # What extraction took that was not the template's also tells two pages apart.
        title = f"{item.metadata.get('title', '')}{item.metadata.get('withheld', '')}".encode()
        digest = digest_of([title, body.serialize(AS_XML).encode("ascii", "xmlcharrefreplace")])
        words = body.text.split()
        spelled = (text := " ".join(words)).encode()
        item.metadata["survey"] = {
            "digest": digest,
            "wording": digest_of([title, spelled]),
            "words": max(len(words), len(_UNSPACED_WORD.findall(text)) if _may_be_unspaced(spelled) else 0),
            "embeds": sum(1 for _ in body.iter_elements(_EMBEDS)),
            "links": list(links),
            "anchors": _anchors_in(body),
            "pictures": pictures_in(body),
        }
        if item.metadata.get("type", EntryType.POST) == EntryType.POST:  # Planning may yet find it to be one.
            item.metadata["survey"]["summary"] = _summary(body)


def _rewrite_entry(metadata: dict[str, Any], change: Change) -> None:
    """Treat the featured image and the links in comments as the content's own addresses are treated."""
    if not (given := {name: metadata[name] for name in ("image", "comments") if metadata.get(name)}):
        return
    entry = Entry.from_metadata(given)
    if entry.image and (url := change(entry.image.url)):
        metadata["image"] = asdict(entry.image) | {"url": url}
    if entry.comments:
        metadata["comments"] = [
            asdict(each) | {"content": rewrite_fragment(each.content, change)} for each in entry.comments
        ]


def _may_be_unspaced(utf8: bytes) -> bool:
    """Return whether a text has the first byte of any such letter. That costs a hundredth of looking for them."""
    return any(lead in utf8 for lead in b"\xe0\xe3\xe4\xe5\xe6\xe7\xe8\xe9")


def _anchors_in(body: Element) -> list[str]:
    names: Any = body.xpath(".//@id | .//a/@name", smart_strings=False)
    return list(dict.fromkeys(name for name in names if name and "\n" not in name))


def _summary(body: Element) -> str:
    """Return the start of the first paragraphs, for listings and feeds."""
    text = ""
    for paragraph in body.iter_elements("p"):
        if len(text := f"{text} {line_of(paragraph)}".strip()) > MAX_SUMMARY // 3:
            break
    if len(text) <= MAX_SUMMARY:
        return text
    start = text[:MAX_SUMMARY]
    return (start.rpartition(" ")[0] or start) + " …"
