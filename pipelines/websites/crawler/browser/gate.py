"""Deciding which of a script's requests are allowed, and making them with the crawl's own client."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import orjson

from pipelines.http.messages import MEGABYTE, FetchError, Response
from pipelines.http.urls import absolute, endpoint, origin_of
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.fetcher import Exchange

READ_BY_A_SCRIPT = "Read by a page's script, and not stored"
MAX_CACHED = 32 * MEGABYTE
UNSENT_HEADERS = re.compile(r"(?i)cookie|user-agent|accept-encoding|content-length|host|if-.*|sec-.*|.*method.*")
GRAPHQL_NOISE = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*', re.DOTALL)
GRAPHQL_START = re.compile(r"\s*(?:\{|query\b|fragment\b)")


def is_graphql_query(body: bytes) -> bool:
    """Return whether the body is one or more GraphQL documents that only read. A doubtful one does not."""
    try:
        parsed = orjson.loads(body)
    except orjson.JSONDecodeError:
        return False
    operations = parsed if isinstance(parsed, list) else [parsed]
    texts = [each.get("query") if isinstance(each, dict) else None for each in operations]
    return bool(texts) and all(isinstance(text, str) and _only_reads(text) for text in texts)


def _only_reads(document: str) -> bool:
    code = GRAPHQL_NOISE.sub(" ", document)
    return bool(GRAPHQL_START.match(code) and "{" in code) and not re.search(r"\b(?:mutation|subscription)\b", code)


@lru_cache(maxsize=1)
def _scripts_of(job: int, start: str) -> dict[str, Response]:
    """Return the job's store of scripts, so that a worker fetches each once, however often it takes the job up."""
    return {}


class Gate:
    """Makes or refuses one page's requests. `refusal` describes the first refused one that the page may need."""

    def __init__(self, crawl: Crawl, page: str = "", *, as_stranger: bool = False) -> None:
        self._crawl, self._page, self.as_stranger = crawl, page, as_stranger
        self._scripts = _scripts_of(crawl.job.id, crawl.scope.start)
        self.requests: set[str] = set()  # Those to the site, other than for scripts.
        self.script_urls: set[str] = set()  # Those for scripts, less the ones that Chromium has kept.
        self.refusal = ""
        self.blocked = ""  # The first that was out of bounds, which matters only if the page stays empty.

    def fetch(self, asked: dict[str, Any], kind: str) -> Exchange[Response | None]:
        """Return the answer to a request as the browser describes it, or None if it is refused or fails."""
        crawl, method, url = self._crawl, asked["method"], absolute(asked["url"])
        if url is None:
            return None
        if reason := crawl.skip_reason(url, anywhere=True, borrowed=crawl.site_info.get("other_hosts", False)):
            self.blocked = self.blocked or f"{url} was not fetched. {reason}."
            return None
        if method == "OPTIONS":
            return _preflight(url, asked["headers"])
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        is_own = origin_of(url) in crawl.scope.origins
        if kind == "Script":
            self.script_urls.add(url)
        elif is_own:
            self.requests.add(f"{url} {body!r}")
        if method not in ("GET", "HEAD") and not (method == "POST" and self._may_post(url, body)):
            if is_own:
                self.refusal = (
                    self.refusal or f"A script's {method} to {url} was not sent, so something may be missing."
                )
            return None
        if kind == "Script" and url in self._scripts and not self.as_stranger:
            return self._scripts[url]
        if is_own:
            crawl.job.omit(url, READ_BY_A_SCRIPT, self._page)
        headers = {name: value for name, value in asked["headers"].items() if not UNSENT_HEADERS.fullmatch(name)}
        generation, cookies = crawl.session.generation, self._cookies(url, asked["headers"].get("Cookie", ""))
        request = crawl.request(url, headers, cookies)
        if self.as_stranger and is_own:
            request.headers, request.cookies = crawl.credentials.strangers_headers(url) | headers, ()
        request.method, request.body = method, body if method == "POST" else None
        try:
            response = yield request
        except FetchError as error:
            self.refusal = self.refusal or (f"A script's request for {url} failed. {error}." if is_own else "")
            return None
        if is_own and (response.status >= 500 or response.status == 429):
            self.refusal = self.refusal or f"A script's request for {url} got HTTP {response.status}."
        if self.as_stranger:
            return response
        if is_own and response.ok and "set-cookie" in response.headers:
            crawl.session.keep(generation, cookies, response.cookies)
        if kind == "Script" and response.ok and sum(len(each.body) for each in self._scripts.values()) < MAX_CACHED:
            self._scripts[url] = response
        return response

    def code(self) -> Iterator[str]:
        """Yield each script file that this worker has fetched. Chromium does not ask again for one that it has."""
        return (response.body.decode("latin-1") for response in self._scripts.values())

    def _may_post(self, url: str, body: bytes) -> bool:
        return is_graphql_query(body) or any(pattern.search(url) for pattern in self._crawl.options["read_only_posts"])

    def _cookies(self, url: str, header: str) -> Sequence[str]:
        """Return the job's cookies, and those that the page's scripts have set."""
        kept = self._crawl.session.cookies
        names = {line.split("\t")[5] for line in kept}
        pairs = (pair.strip().partition("=") for pair in header.split(";") if header.isascii())
        host = endpoint(url)[0]
        own = [f"{host}\tFALSE\t/\tFALSE\t0\t{name}\t{value}" for name, _, value in pairs if name and name not in names]
        return [*kept, *own] if own else kept


def _preflight(url: str, headers: dict[str, str]) -> Response:
    """Allow everything without asking the server: the request that follows is judged by itself."""
    given = {name.lower(): value for name, value in headers.items()}
    allowed = {
        "access-control-allow-origin": given.get("origin", "*"),
        "access-control-allow-methods": given.get("access-control-request-method", "GET"),
        "access-control-allow-headers": given.get("access-control-request-headers", ""),
        "access-control-allow-credentials": "true",
    }
    return Response(url, 204, allowed, b"")
