"""robots.txt, read once a job for each origin."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from pipelines.http.messages import FetchError, Response
from pipelines.http.urls import origin_of
from pipelines.sdk.context import Shared

DISALLOWED = "Disallowed by robots.txt"
LARGEST = 500 * 1024  # What RFC 9309 asks a crawler to read.


class Rules:
    """One origin's rules for one user agent. `fault` says why robots.txt could not be read."""

    def __init__(self, agent: str, text: str = "", fault: str = "") -> None:
        self.fault = fault
        self.delay = 0.0
        self.sitemaps: list[str] = []
        self._agent = re.split(r"[/ ]", agent)[0]
        self._parsed = None
        if text.strip():
            from protego import Protego

            self._parsed = Protego.parse(text)
            self.delay = max(0.0, self._parsed.crawl_delay(self._agent) or 0)
            self.sitemaps = list(self._parsed.sitemaps)

    def allow(self, url: str) -> bool:
        return self._parsed is None or self._parsed.can_fetch(url, self._agent)


class Robots:
    """The rules of each origin. `fetch` returns the answer for a robots.txt, after its redirects and retries."""

    def __init__(self, shared: Shared, agent: str, fetch: Callable[[str], Response]) -> None:
        self._shared, self._agent, self._fetch = shared, agent, fetch
        self._rules: dict[str, Rules] = {}

    def rules(self, url: str) -> Rules:
        origin = origin_of(url)
        if origin not in self._rules:
            name = f"robots {origin}"
            if (read := self._shared.get(name)) is None:
                read = self._read(origin)
                if "fault" not in read:  # An outage is not handed on: a resumed job asks again.
                    self._shared.set(name, read)
            self._rules[origin] = Rules(self._agent, **read)
        return self._rules[origin]

    def _read(self, origin: str) -> dict[str, Any]:
        try:
            response = self._fetch(f"{origin}/robots.txt")
        except FetchError as error:
            return {"fault": str(error)}
        if response.status >= 500 or response.status == 429:
            advice = "so nothing may be fetched. For a site of your own, set robots to ignore"
            return {"fault": f"{origin}/robots.txt answers HTTP {response.status}, {advice}"}
        text = response.body[:LARGEST].decode("utf-8-sig", "replace").replace("\0", "")
        return {"text": text if response.ok else ""}
