"""One worker's view of a crawl: the parts that its fetches share, built from the step's options."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, lru_cache
from math import inf
from tempfile import NamedTemporaryFile
from typing import Any, Self, TypedDict, TypeVar, cast
from zlib import crc32

from django.conf import settings

from pipelines.http.client import MAX_REDIRECTS, Client, destination
from pipelines.http.handle import USER_AGENT, Settings
from pipelines.http.messages import MEGABYTE, Request, Response
from pipelines.http.throttle import Throttle
from pipelines.http.transport import Transport
from pipelines.http.urls import Cleaner, absolute, origin_of
from pipelines.models import Job
from pipelines.sdk import JobContext, JobError
from pipelines.sdk.context import SharedUnder
from pipelines.websites.crawler.cms import CmsReading
from pipelines.websites.crawler.credentials import Credentials
from pipelines.websites.crawler.detection import PageFingerprint
from pipelines.websites.crawler.login_form import COMMAND_URL, LOGOUT_URL
from pipelines.websites.crawler.robots import DISALLOWED, Robots
from pipelines.websites.crawler.routes import split_route
from pipelines.websites.crawler.scope import Scope
from pipelines.websites.crawler.session import Session
from pipelines.websites.crawler.traps import malformed
from projects.large_files import max_file_bytes

Part = TypeVar("Part")
LOGOUT = "A link that logs out"
COMMAND = "A link that would change the site"
TRANSFER_IN_TIMEOUTS = 20


class SiteInfo(TypedDict, total=False):
    """What the survey learnt of the site, for every worker."""

    landing: str  # Where the start URL's redirects end.
    start: dict[str, Any]  # The start URL's origin, for its row if it redirected or failed.
    failure: str  # Why the start URL could not be had.
    missing: list[PageFingerprint]  # What the site shows, with status 200, for an address that does not exist.
    catch_all: bool  # It shows its start page there.
    usual: dict[str, Any]  # The start page's robots, title and canonical link, which are no sign on another page.
    migrating: bool  # The crawl is for a migration, which has no use for feeds or a picture's smaller sizes.
    other_hosts: bool  # Pictures, files and scripts may come from any public host.
    recrawl: bool  # The project had documents before.


@lru_cache(maxsize=8)
def _memories(job: int, start: str) -> dict[type, object]:
    return {}


class Crawl:
    def __init__(self, options: Mapping[str, Any], job: JobContext, log: logging.Logger) -> None:
        self.options, self.job, self.log = options, job, log
        self.clean = Cleaner.of(options)
        if (start := absolute(options["start_url"])) is None:
            raise JobError(f"The start URL {options['start_url']} is not a valid address.")
        self.scope = Scope(
            self.clean(start), **{name: options[name] for name in ("include", "exclude", "aliases", "asset_hosts")}
        )
        self.credentials = Credentials(options, self.scope)
        self.shared = SharedUnder(job.shared, f"web-{crc32(start.encode()):x}")  # A job may have several crawls.
        self._resources = ExitStack()
        self.slots = int(options["concurrency"])  # This worker's share of them, once it loads.
        self.max_file_bytes = int(min((options["max_megabytes"] or inf) * MEGABYTE, max_file_bytes()))
        self.max_bytes: int = min(self.max_file_bytes, settings.CPF_MAX_DOCUMENT_BYTES)
        self._settings = Settings(
            timeout=options["timeout"] * TRANSFER_IN_TIMEOUTS,
            patience=options["timeout"],
            max_bytes=self.max_bytes,
            user_agent=options["user_agent"] or USER_AGENT,
            ca_file=self._authority_file(),
            proxy=options["proxy"],
        )
        self.transport = self.new_transport()
        self._resources.callback(self.transport.close)
        self.throttle = Throttle(self.shared, options["delay"] or 0, lambda url: not self.scope.is_foreign(url))
        self.session = Session(options, self.credentials, self.shared, self._client)
        self.robots = Robots(self.shared, self._settings.user_agent, self._fetch_robots)
        self.site_info = SiteInfo()
        self.reading: CmsReading | None = None  # In a migration of a CMS that has a reader.
        # URLs that this worker has had whole. A redirect to one of them needs no second fetch.
        self.arrived: set[str] = set()
        self.has_witness = False
        self._parts: dict[object, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def settle(self, site_info: SiteInfo) -> None:
        self.site_info = site_info
        if "landing" in site_info:
            self.scope.land(site_info["landing"])
        self.heed_crawl_delay(self.scope.landing)

    def heed_crawl_delay(self, url: str) -> None:
        if self.options["robots"] == "obey":
            self.throttle.delay = max(self.throttle.delay, self.robots.rules(url).delay)

    @cached_property
    def is_for_a_migration(self) -> bool:
        """Whether the job records its crawl. Asking the plan also serves users' saved copies of the pipeline."""
        plan = Job.objects.filter(pk=self.job.id).values_list("plan", flat=True).first()
        return plan is not None and any(step["task"] == "record-crawl" for step in plan["definition"]["steps"])

    def new_transport(self) -> Transport[Any]:
        return Transport(self.job.reach.allows, self._settings)

    def part(self, kind: Callable[[Crawl], Part]) -> Part:
        """Return the crawl's one part of this kind. It is made when first asked for, and closed with the crawl."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
            self._resources.callback(self._parts[kind].close)
        return cast("Part", self._parts[kind])

    def memory(self, kind: type[Part]) -> Part:
        """Return this process's one object of this kind for the crawl. Unlike a part, it outlasts a worker's turn."""
        return cast("Part", _memories(self.job.id, self.scope.start).setdefault(kind, kind()))

    def skip_reason(self, url: str, *, anywhere: bool, borrowed: bool = False) -> str | None:
        """Return why a URL must not be fetched, if there is a reason. A `borrowed` one may be on any host."""
        if borrowed and self.scope.is_foreign(url):
            return self.scope.exclusion(url) or (None if self.robots_allow(url) else DISALLOWED)
        return (
            (self.reading.skip_reason(url) if self.reading else None)
            or self.scope.skip_reason(url, anywhere=anywhere)
            or (malformed(url) if self.options["detect_traps"] else None)
            or (LOGOUT if self.credentials.given and LOGOUT_URL.search(url, len(origin_of(url))) else None)
            or (COMMAND if self.credentials.given and COMMAND_URL.search(url, len(origin_of(url))) else None)
            or (None if self.robots_allow(self.scope.at_home(url)) else DISALLOWED)
        )

    def robots_allow(self, url: str) -> bool:
        if self.reading and not self.reading.may_fetch(url):
            return True
        return self.options["robots"] == "ignore" or self.robots.rules(url).allow(split_route(url)[0])

    def request(self, url: str, headers: Mapping[str, str] = {}, cookies: Sequence[str] | None = None) -> Request:
        """Return a request as the job's user. Other hosts than the site's get no cookie and no credential."""
        if origin_of(url) not in self.scope.origins:
            return Request(url, headers)
        cookies = self.session.cookies if cookies is None else cookies
        return Request(url, {**self.credentials.headers(url), **headers}, cookies=cookies)

    def referer(self, url: str, referrer: str | None) -> dict[str, str]:
        """Return the Referer, which sites want for images. As in a browser, another origin learns only the site."""
        if not referrer:
            return {}
        origin = origin_of(referrer)
        return {"Referer": referrer if origin == origin_of(url) else f"{origin}/"}

    def _client(self) -> Client:
        return Client(self.job.reach.allows, self._settings)

    def _fetch_robots(self, url: str) -> Response:
        with self._client() as client:
            for _ in range(MAX_REDIRECTS):
                response = client.send(self.request(url), 0 if self.scope.is_foreign(url) else self.options["retries"])
                if response.location is None or self.scope.is_foreign(url := destination(response)):
                    break
        return response

    def _authority_file(self) -> str:
        """Return the path of a copy of the certificate, since it is a resource and curl wants a file."""
        if not self.options["ca_file"]:
            return ""
        file = self._resources.enter_context(NamedTemporaryFile(suffix=".pem"))  # noqa: SIM115
        file.write(self.job.project.resource(self.options["ca_file"]))
        file.flush()
        return file.name
