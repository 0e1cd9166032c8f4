"""A crawl's credentials: headers, a Basic login, and a browser's cookies."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any

from pipelines.http.cookies import has_expired, is_for, parse_cookies
from pipelines.http.messages import HEADER
from pipelines.http.urls import endpoint, origin_of
from pipelines.sdk import JobError, Secret
from pipelines.websites.crawler.scope import Scope


class Credentials:
    """Gives each request its headers. They go only to the site's own origins.

    A secret goes only to its host, and never by http to a site that uses https.
    """

    def __init__(self, options: Mapping[str, Any], scope: Scope) -> None:
        self._options, self._scope = options, scope
        self.origins = scope.origins
        self._by_origin: dict[str, dict[str, str]] = {}
        self._plain = _parse_headers(options["headers"], "headers")
        self.basic = bool(options["password"]) and not options["login_url"]
        self.has_cookies = bool(options["cookies"] or options["cookies_file"])
        self.given = bool(options["password"] or options["secret_headers"]) or self.has_cookies
        for secret in (*options["secret_headers"], options["cookies"], self.basic and options["password"]):
            if secret and not any(secret.is_for(origin) for origin in scope.origins):
                raise JobError(f"The secret {secret.name!r} is for {secret.host}, which is not the site to be crawled.")

    def headers(self, url: str) -> dict[str, str]:
        origin = origin_of(url)
        if origin not in self._by_origin:
            self._by_origin[origin] = self.strangers_headers(url) | self._secret_headers(url)
        return self._by_origin[origin]

    def strangers_headers(self, url: str) -> dict[str, str]:
        return self._plain if origin_of(url) in self.origins else {}

    def cookies(self) -> list[str]:
        """Return the exported cookies that are for the site. A browser exports every site's."""
        if not self.has_cookies:
            return []
        secret: Secret | None = self._options["cookies"]
        origins = [origin for origin in self.origins if not secret or secret.is_for(origin)]
        try:
            text = secret.reveal(origins[0]) if secret else self._options["cookies_file"].read_text("utf-8-sig")
            exported = parse_cookies(text)
        except (OSError, ValueError) as error:
            raise JobError(f"The cookies could not be read. {error}") from None
        hosts = {endpoint(origin)[0] for origin in origins}
        if not (cookies := [cookie for cookie in exported if any(is_for(cookie, host) for host in hosts)]):
            raise JobError(f"None of the exported cookies is for {endpoint(self._scope.start)[0]}.")
        if all(map(has_expired, cookies)):
            raise JobError("The site's cookies have expired. Log in with the browser, and export them again.")
        return cookies

    def _secret_headers(self, url: str) -> dict[str, str]:
        downgraded = url.startswith("http:") and "https" in (self._scope.start[:5], self._scope.home[:5])
        if downgraded or origin_of(url) not in self.origins:
            return {}
        headers: dict[str, str] = {}
        for secret in self._options["secret_headers"]:
            if secret.is_for(url):
                headers |= _parse_headers(secret.reveal(url).strip().splitlines(), f"The secret {secret.name!r}")
        if self.basic and (password := self._options["password"]).is_for(url):
            token = b64encode(f"{self._options['username']}:{password.reveal(url)}".encode()).decode()
            headers["Authorization"] = f"Basic {token}"
        return headers


def _parse_headers(lines: Iterable[str], source: str) -> dict[str, str]:
    headers = {}
    for line in lines:
        if not (header := HEADER.match(line)):
            raise JobError(f"{source} should hold a header, written as Name: value.")
        headers[header[1]] = header[2]
    return headers
