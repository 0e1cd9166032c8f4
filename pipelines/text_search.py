"""Finding a phrase in documents' visible text.

There is no index, so writes cost nothing more. A regular expression sifts the stored bytes, which is many times
faster than parsing them, and only the documents that pass it are parsed.
"""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import re2
from django.db.models import QuerySet

from pipelines.formats.text import text_and_title
from pipelines.sdk.content_types import HTML, XHTML, is_text, is_xml
from pipelines.sdk.exceptions import ItemError
from pipelines.sdk.item import Item
from projects import blobs
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Version

MAX_PHRASE = 200
CONTEXT = 100  # Characters of a long line that are shown on each side of the phrase.
BYTES_A_READ = 2**22

_TAG = rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>|<[^>]*>|<!\[CDATA\[|\]\]>"""
_UNSEEN = rb"(?s:<script.*?</script>|<style.*?</style>|<!--.*?-->)"
_SPACE = rb"[\s\x0b\x1c-\x1f\x85\xa0]|\xc2[\x85\xa0]|\xe2\x80[\x80-\xaf]|\xe2\x81\x9f|\xe3\x80\x80|&#?\w+;?"
_OUTSIDE_TAGS = rb"(?:(?:^|>)(?:[^<]|<[^a-zA-Z])*|(?s:CDATA\[.*)|<(?i:title|textarea)[^/]*)"
_CODE = re.compile(rb"""<(?<!["'=]<)(?:(script|style)\b[^>]*(?<!/)>.*?</\1>|!--.*?-->)""", re.S)
_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|.?\0", re.S)  # UTF-16 begins so.


class Phrase:
    """Matches in any case, and with any white space between its words."""

    def __init__(self, text: str) -> None:
        if not (words := storable_text(text).split()) or len(text) > MAX_PHRASE:
            raise CpfError(f"A search in content has 1 to {MAX_PHRASE} characters.")
        self.pattern = re.compile(r"\s+".join(map(re.escape, words)), re.I)
        self.is_ascii, self._in_text, self._in_markup = text.isascii(), _sieve(words), _sieve(words, _OUTSIDE_TAGS)

    def might_be_in(self, content: bytes, media_type: str, charset: str) -> bool:
        if _WIDE.match(content) or not (self.is_ascii or (charset in ("", "utf-8") and _is_utf8(content))):
            content = Item("", content, f"{media_type}; charset={charset}").text.encode(errors="replace")
        if media_type not in (HTML, XHTML):
            return bool((self._in_markup if is_xml(media_type) else self._in_text)(content))
        return bool(self._in_markup(content) and self._in_markup(_CODE.sub(b"", content)))

    def line_in(self, item: Item) -> str | None:
        """Return the first line of the item's text that has the phrase, cut short if it is long."""
        try:
            text, title = text_and_title(item) or ("", "")
        except ItemError:
            text, title = item.text, ""  # XML that is not well formed.
        if not (found := self.pattern.search(text := f"{text}\n{title}")):
            return None
        before = text[max(found.start() - CONTEXT - 1, 0) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + CONTEXT + 1].partition("\n")[0]
        before = f"…{before[1:]}" if len(before) > CONTEXT else before
        after = f"{after[:-1]}…" if len(after) > CONTEXT else after
        return " ".join(f"{before}{found[0]}{after}".split())


def _sieve(words: list[str], after: bytes = b"") -> Callable[[bytes], Any]:
    """Return a test of UTF-8 that passes whatever could show the words, with tags and references anywhere in them."""

    def letter(char: str) -> bytes:
        cases = {char, char.lower(), char.upper(), char.title(), char.upper().lower()}
        named = rb"&#\w+;?" if char.isascii() and char.isalnum() else rb"&#?\w+;?"
        spellings = [b"".join(rb"\x%02x" % byte for byte in case.encode()) for case in cases]
        return b"(?:%s)" % b"|".join([*spellings, named])

    # It need only let no match by, so the phrase's start will do, and keeps the automaton small.
    letters = " ".join(words)[:24].rstrip()
    gap = b"(?:%s|%s|%s)+" % (_SPACE, _TAG, _UNSEEN)
    parts = [gap if char == " " else b"%s(?:%s|%s)*" % (letter(char), _TAG, _UNSEEN) for char in letters]
    options = re2.Options()
    options.encoding, options.never_capture, options.log_errors = re2.Options.Encoding.LATIN1, True, False
    options.max_mem = 2**26
    matcher = re2.Set.SearchSet(options)  # A set tells whether it matches, without the work of finding where.
    matcher.Add(after + b"".join(parts))
    matcher.Compile()
    return matcher.Match  # type: ignore[no-any-return]


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return b"\x1b" not in content


def lines_with(phrase: Phrase, project_id: int, versions: QuerySet[Version], limit: int) -> dict[int, str]:
    """Return by their ids the first of the versions that show the phrase, each with its line."""
    return dict(islice(_matches(phrase, project_id, versions), limit))


def _matches(phrase: Phrase, project_id: int, versions: QuerySet[Version]) -> Iterator[tuple[int, str]]:
    def sifted(batch: list[Any], packed: dict[str, bytes]) -> list[tuple[int, Item]]:
        contents = blobs.unpack(packed)
        return [
            (pk, Item("", contents[digest], f"{media_type}; charset={charset}"))
            for pk, digest, media_type, charset, _ in batch
            if digest in contents and phrase.might_be_in(contents[digest], media_type, charset)
        ]

    # Unpacking and sifting let other threads run, so one batch is sifted while the next is read.
    with ThreadPoolExecutor(2) as pool:
        pending = []
        for batch in [*_batches(versions), [], []]:
            pending.append(pool.submit(sifted, batch, blobs.read_packed(project_id, (row[1] for row in batch))))
            for pk, item in pending.pop(0).result() if len(pending) > 2 else ():
                if (line := phrase.line_in(item)) is not None:
                    yield pk, line


def _batches(versions: QuerySet[Version]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in versions.values_list("pk", "content", "media_type", "charset", "size"):
        if is_text(row[2]):
            batch.append(row)
            if (size := size + row[4]) > BYTES_A_READ:
                yield batch
                batch, size = [], 0
    yield batch
