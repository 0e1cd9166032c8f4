"""Which addresses belong to a crawl."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pipelines.http.urls import absolute, endpoint, folder_of, origin_of

OTHER_HOST = "On another host"
OUTSIDE_FOLDER = "Outside the start URL's folder"
NOT_INCLUDED = "Matches no include pattern"
EXCLUDED = "Matches an exclude pattern"

SUFFIX = re.compile(r"\.([a-z][a-z0-9]{0,5}|7z|3gp)$", re.IGNORECASE)
PAGE_SUFFIX = re.compile(r"(?i)[a-z]?html?|php\d?|as[ph]x?|jsp[ax]?|jsf|cf[mc]|cgi|pl|do|action|dll|nsf|page")


def names_a_file(url: str) -> bool:
    """Return whether the path ends in a suffix that pages do not have."""
    suffix = SUFFIX.search(url.partition("?")[0])
    return suffix is not None and not PAGE_SUFFIX.fullmatch(suffix[1])


def origins_named(address: str) -> set[str]:
    """Return the address's host by http and by https, on the usual ports unless it names another."""
    name, port = endpoint(absolute(address) or address)
    name = f"[{name}]" if ":" in name else name
    return {f"{scheme}://{name}" if port in (80, 443) else f"{scheme}://{name}:{port}" for scheme in ("http", "https")}


def aliases_of(url: str) -> set[str]:
    """Return the origins that count as the same site: with or without www, by http or https."""
    origin = origin_of(url)
    scheme, _, host = origin.partition("://")
    if not re.search(r"[a-z]", endpoint(url)[0]) or host.startswith("["):
        return origins_named(origin)
    bare = host.removeprefix("www.")
    return origins_named(f"{scheme}://{bare}") | origins_named(f"{scheme}://www.{bare}")


class Scope:
    """The pages under the start URL's folder, or those that match `include`, and their files from the whole site."""

    def __init__(
        self,
        start: str,
        *,
        include: Sequence[re.Pattern[str]] = (),
        exclude: Sequence[re.Pattern[str]] = (),
        aliases: Iterable[str] = (),
        asset_hosts: Iterable[str] = (),
    ) -> None:
        self.start = self.landing = start
        self.home = origin_of(start)
        self.origins = {self.home} | aliases_of(start).union(*map(origins_named, aliases))
        self._asset_origins = set[str]().union(*map(origins_named, asset_hosts))
        self._include, self._exclude = include, exclude
        self._folders: tuple[str, ...] = (folder_of(start),)

    def land(self, landing: str) -> None:
        """Take note of where the start URL's redirects end: its origin is the site's own from now on."""
        self.landing, self.home = landing, origin_of(landing)
        start = self.at_home(self.start)
        if landing.startswith(start.partition("?")[0] + "/"):
            start = start.partition("?")[0] + "/"  # `/docs` was the folder `/docs/`, and no page of `/`.
        self._folders = folder_of(start), folder_of(landing)

    def at_home(self, url: str) -> str:
        """Return the URL on the site's own origin, if it is on an alias; else as it is."""
        origin = origin_of(url)
        return self.home + url[len(origin) :] if origin != self.home and origin in self.origins else url

    def is_foreign(self, url: str) -> bool:
        """Return whether the URL is on a host that the options do not name."""
        origin = origin_of(url)
        return origin not in self.origins and origin not in self._asset_origins

    def exclusion(self, url: str) -> str | None:
        return EXCLUDED if any(pattern.search(url) for pattern in self._exclude) else None

    def skip_reason(self, url: str, *, anywhere: bool) -> str | None:
        """Return why the URL is out of scope, if it is. Files and what pages embed may be `anywhere` on the site."""
        origin = origin_of(url)
        if origin not in self.origins and not (anywhere and origin in self._asset_origins):
            return OTHER_HOST
        url = self.at_home(url)
        if url == self.landing:
            return None
        if self._exclude and self.exclusion(url):
            return EXCLUDED
        if anywhere:
            return None
        if self._include:
            return None if any(pattern.search(url) for pattern in self._include) else NOT_INCLUDED
        return None if url.startswith(self._folders) or f"{url}/" in self._folders else OUTSIDE_FOLDER
