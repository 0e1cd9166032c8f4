"""Patterns of URLs, in which `*` stands for any text.

A pattern is saved with no scheme, so that a URL with a star of its own is never taken for one. It is a path, which
holds on every host of the site, or it starts with `//` and a host.
"""

import re
from collections.abc import Iterable

from pipelines.http.urls import origin_of, resolve
from pipelines.websites.crawler.families import family_of
from pipelines.websites.crawler.routes import as_crawled
from projects.errors import CpfError

MAX_LENGTH = 2000
_ESCAPE = re.compile("(?:%[0-9a-fA-F]{2})+")  # WordPress writes these in lower case, and browsers in upper.


def is_pattern(source: str) -> bool:
    return "*" in source and not source.startswith(("http://", "https://"))


def lower_escapes(url: str) -> str:
    return _ESCAPE.sub(lambda found: found[0].lower(), url)


def as_pattern(start_url: str, written: str) -> str:
    """Return a typed pattern as it is saved, with its characters encoded as those of URLs are."""
    is_open = written.startswith("*")
    url = resolve(origin_of(start_url), as_crawled("/" * is_open + re.sub(r"\*+", "*", written)))
    if not url or "*" not in url or len(url) > MAX_LENGTH:
        raise CpfError(f"{written[:200]!r} is not a pattern. Write a path with a star for any text, such as /tag/*.")
    home = origin_of(start_url)
    return (url[len(home) :] if origin_of(url) == home else url.partition(":")[2])[is_open:]


class Patterns:
    """Finds the pattern that decides a URL. Of several, it is the one with the most text of its own, then the last."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.ranked = sorted(filter(is_pattern, sources), key=lambda each: len(each.replace("*", "")))[::-1]
        self._any = re.compile("|".join(f"({_expression(each, '?:')})" for each in self.ranked))
        # A family names its parameters in the order of the alphabet, whatever their order in its URLs.
        self._families = {each: rank for rank, each in enumerate(self.ranked) if "?" in each}

    def find(self, url: str) -> str:
        """Return the pattern, or nothing."""
        found = self.ranked and self._any.fullmatch(url)
        rank = found.lastindex - 1 if found and found.lastindex else len(self.ranked)
        if self._families and "?" in url:
            rank = min(rank, self._families.get(family_of(url), rank))
        return self.ranked[rank] if rank < len(self.ranked) else ""


def fill(target: str, pattern: str, url: str) -> str:
    """Return the target with its stars replaced by what the pattern's last stars stand for in the URL."""
    if "*" not in target or not (found := re.fullmatch(_expression(pattern, ""), url)):
        return target
    parts = target.split("*")
    texts = ([""] * len(parts) + list(found.groups()))[1 - len(parts) :]
    # A pattern that starts with a star takes the path's first slash with it.
    filled = (
        part + text.removeprefix("/" * part.endswith("/")) for part, text in zip(parts, [*texts, ""], strict=True)
    )
    return "".join(filled).replace("*", "%2A")


def _expression(pattern: str, group: str) -> str:
    """Return a regular expression that never goes back over a star, so that no pattern makes it slow."""
    first, *middle, last = (_ESCAPE.sub(r"(?i:\g<0>)", re.escape(text)) for text in pattern.split("*"))
    start = "https?:" if pattern.startswith("//") else "https?://[^/]*+"
    return "".join([start, first, *(f"(?>({group}.*?){text})" for text in middle), f"({group}.*){last}"])
