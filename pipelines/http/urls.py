"""Addresses, read as a browser reads them.

Functions that take a `url` expect the WHATWG form that `resolve` returns.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fnmatch import translate
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote_from_bytes, urlsplit

from ada_url import join_url

# The web's labels stand for supersets of Python's codecs of the same name.
CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "ascii",
}
PRINTABLE = bytes(range(0x21, 0x7F)).replace(b"#", b"")
IGNORED_PARAMETERS = (
    "phpsessid jsessionid aspsessionid* cfid cftoken oscsid zenid "
    "utm_* gclid gclsrc dclid fbclid msclkid yclid igshid mc_cid mc_eid _ga _gl _hsenc _hsmi"
)
# These names also number stories and conference sessions, so only a long token marks them as a visitor's session.
SESSION_TOKEN = re.compile(r"(?i)(?:s|sid|sess|sessid|session|session_?id)=(?=[a-z]*\d)[0-9a-z]{24,}")
SESSION_IN_PATH = re.compile(r"(?i);(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\((?:[a-z]\([\w-]{16,}\))+\)(?=/)")
LISTING_ORDER = re.compile(r"C=[NMSD][;&]O=[AD]")
PLAIN_PATH = re.compile(r"(/?(?:\.\.?/|[\w-]+/)*)([\w-][\w.-]*)", re.ASCII)
INDEX_PAGE = re.compile(r"(?i)/(?:(?:index|default|home)\.\w+)?$")

_PATH = re.compile(r"(?:[^:/?#]+:)?(?://[^/?#]*)?([^?#]*)")


@lru_cache(maxsize=8192)
def resolve(base: str, reference: str, encoding: str | None = None) -> str | None:
    """Return the absolute http(s) URL, without fragment or user name, that a reference in a page leads to; else None.

    `encoding` is the page's, in which a browser sends the query.
    """
    if encoding and not reference.isascii():
        path, mark, query = reference.partition("#")[0].partition("?")
        reference = path + mark + re.sub(r"[^\x00-\x7f]+", lambda run: _escape(run[0], encoding), query)
    try:
        url = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "@" in url:
        scheme, _, authority, path = url.split("/", 3)
        return f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    return url


def resolve_plain(folder: str, reference: str) -> str | None:
    """Return what `resolve` gives for a plain relative path, several times faster; None for any other reference."""
    plain = PLAIN_PATH.fullmatch(reference)
    return plain and _subfolder(folder, plain[1]) + plain[2]


@lru_cache(maxsize=4096)
def _subfolder(folder: str, steps: str) -> str:
    return join_url(folder, steps)


def codec_for(encoding: str | None) -> str:
    """Return the codec in which a page of this encoding sends queries and forms."""
    label = (encoding or "utf-8").lower()
    return "utf-8" if label.startswith(("utf", "replacement")) else CODECS.get(label, label)


def _escape(text: str, encoding: str) -> str:
    data = re.sub(rb"&#(\d+);", rb"%26%23\1%3B", text.encode(codec_for(encoding), "xmlcharrefreplace"))
    return quote_from_bytes(data, PRINTABLE)


def absolute(text: str) -> str | None:
    """Return the WHATWG form of an absolute http(s) URL; else None."""
    return resolve("about:blank", text)


def origin_of(url: str) -> str:
    """Return the scheme, host and port, with no slash after them."""
    return url[: url.index("/", 8)]


def bare_host(url: str) -> str:
    """Return the URL's host and port, less any `www.`."""
    return origin_of(url).partition("//")[2].removeprefix("www.") if url else ""


def path_of(url: str) -> str:
    """Return the URL's path. `urlsplit` takes ten times as long."""
    return found[1] if (found := _PATH.match(url)) else ""


def folder_of(url: str) -> str:
    """Return the URL up to the last slash of its path."""
    path = url.partition("?")[0]
    return path[: path.rindex("/") + 1]


def endpoint(url: str) -> tuple[str, int]:
    """Return the host and port that a URL or an origin names."""
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def is_index(url: str) -> bool:
    """Return whether the URL names a folder's own page, by any of the usual spellings."""
    return INDEX_PAGE.search(url) is not None


class Cleaner:
    """Takes out of a URL what does not choose the page: session ids, tracking parameters and those in `ignored`.

    Names are matched in any case, and may hold `*`. Those in `kept` always stay.
    """

    def __init__(self, ignored: Iterable[str] = (), kept: Iterable[str] = ()) -> None:
        self._ignored = _any_name([*IGNORED_PARAMETERS.split(), *ignored])
        self._kept = _any_name(kept)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Return the cleaner of a crawl that has these options."""
        return cls(options.get("ignore_parameters", ()), options.get("keep_parameters", ()))

    def __call__(self, url: str) -> str:
        path, _, query = url.partition("?")
        if ";" in path or "(" in path:
            path = SESSION_IN_PATH.sub("", path)
        if not query or (path.endswith("/") and LISTING_ORDER.fullmatch(query)):
            return path
        query = "&".join(pair for pair in query.split("&") if self._matters(pair))
        return f"{path}?{query}" if query else path

    def _matters(self, pair: str) -> bool:
        name = pair.partition("=")[0]
        return bool(self._kept.match(name)) or not (self._ignored.match(name) or SESSION_TOKEN.fullmatch(pair))


def _any_name(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, names)) or "(?!)", re.IGNORECASE)
