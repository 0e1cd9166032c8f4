"""Trying a site's address as its crawl would, and saying what is wrong with it and what to do."""

import re
from contextlib import suppress

from pipelines.html import references
from pipelines.http.client import Client, Settings
from pipelines.http.messages import FetchError
from pipelines.http.urls import folder_of, is_index, origin_of, path_of, resolve
from pipelines.sdk import Item, JobError
from pipelines.websites.crawler import access
from pipelines.websites.crawler.detection import fingerprint, is_javascript_shell, resembles
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.login_form import find_login_form
from pipelines.websites.crawler.redirects import NO_SUCH_PAGE, RedirectChain
from pipelines.websites.crawler.startup import CrawlStartup
from projects.errors import CpfError

_MAX_FOLDERS_TRIED = 4
_SECONDS_FOR_A_GUESS = 5
# By how the transport's message begins.
_FAULTS = {
    "The host name was not found": "No host is named {host}. Check its spelling.",
    "Could not connect": "Nothing answers at {host}. Check the address and its port, and that the site is running.",
    "Timed out": "{host} does not answer in time. Check that the site is running, and that no firewall keeps CPF out.",
    "The TLS handshake failed": "{host} does not speak HTTPS.",
}
_LOG_IN = "Give the username and password of a user who may read it."


class AddressError(CpfError):
    """The crawl's `option` is at fault. A `suggestion` is an address to put in its place."""

    def __init__(self, problem: str, option: str = "start_url", suggestion: str = "") -> None:
        super().__init__(f"{problem} Try {suggestion}" if suggestion else problem)
        self.problem, self.option, self.suggestion = problem, option, suggestion


class AddressCheck(CrawlStartup):
    """Tries a crawl's start URL. `run` and `doubt` raise `AddressError` if something is wrong with it."""

    def run(self) -> Item:
        """Return the start page, unless the crawl could not have it."""
        crawl, start = self._crawl, self._crawl.scope.start
        if crawl.options["robots"] != "ignore" and (fault := crawl.robots.rules(start).fault):
            raise AddressError(f"{fault}.", "robots") if "robots.txt" in fault else self._unanswered(start, fault)
        if not crawl.robots_allow(start):
            raise AddressError(_forbidden(start), "robots")
        try:
            crawl.session.begin()
        except JobError as refusal:
            raise AddressError(_plain(str(refusal)), "password" if crawl.options["password"] else "cookies") from None
        chain, error = self._fetch(start)
        if chain.response is None and error:
            raise self._unanswered(chain.url, str(error))
        if chain.response is None:
            raise self._sent_away(chain.url)
        if not chain.response.ok:
            raise self._refused(chain, chain.response.status)
        page = _page_of(chain)
        if page and access.is_login_page(page) and not access.mentions_login(start):
            raise self._needs_login(page)
        return page or Item(chain.url, b"", chain.response.media_type)

    def doubt(self, page: Item) -> None:
        """Refuse a start page that could be crawled, but is probably not the one that was meant."""
        start = self._crawl.scope.start
        if not page.is_page:
            raise AddressError("This is a file, and no page.", suggestion=self._above(page.uri))
        if access.is_login_page(page) and not self._crawl.credentials.given:
            raise AddressError("This is a login page. Give the address of the site, and this one as its login page.")
        if not path_of(page.uri).startswith(path_of(start if not is_index(start) else folder_of(start)).rstrip("/")):
            raise AddressError("It redirects to another part of the site.", suggestion=page.uri)
        found = references.in_page(page.html)
        if found.refresh and (url := resolve(page.uri, found.refresh)) and not url.startswith(folder_of(page.uri)):
            raise AddressError("The page only sends its readers on.", suggestion=url)
        root = f"{origin_of(page.uri)}/"
        if not (is_index(page.uri) and folder_of(page.uri) == root) and not is_javascript_shell(page.html):
            missing = _page_of(self._fetch(root + NO_SUCH_PAGE)[0]) or page
            if missing.uri != page.uri and resembles(page.html, page.uri, fingerprint(missing.html, missing.uri)):
                raise AddressError("The site shows the same here as for an address that it lacks.", suggestion=root)

    def _fetch(self, url: str) -> tuple[RedirectChain, Exception | None]:
        crawl, chains = self._crawl, []

        def exchange() -> Exchange[None]:
            chains.append(chain := RedirectChain(crawl, url))
            yield from chain.make(lambda hop: crawl.scope.is_foreign(hop) or not crawl.robots_allow(hop))
            if chain.response:
                chain.response.raise_for_status()

        [error] = self._complete([exchange])
        return chains[-1], error

    def _unanswered(self, url: str, fault: str) -> AddressError:
        host = url.split("/", 3)[2]
        if url != self._crawl.scope.start and not fault.startswith("Redirect loop"):
            offered = url if "out of reach" in fault else ""
            return AddressError(f"It redirects to {url}. {_plain(fault)}", suggestion=offered)
        # A bad certificate is no reason to do without one.
        if not re.search("out of reach|certificate|Redirect loop", fault) and (error := self._other_scheme(url)):
            return error
        said = (words.format(host=host) for start, words in _FAULTS.items() if fault.startswith(start))
        return AddressError(next(said, _plain(fault)))

    def _other_scheme(self, url: str) -> AddressError | None:
        """Offer the URL with `http` and `https` exchanged, if a stranger gets an answer there that leads somewhere."""
        other = f"http{url[5:]}" if url.startswith("https:") else f"https{url[4:]}"
        settings = Settings(_SECONDS_FOR_A_GUESS, _SECONDS_FOR_A_GUESS, proxy=self._crawl.options["proxy"])
        with suppress(FetchError), Client(self._crawl.job.reach.allows, settings) as client:
            response = client.fetch(other, follow=False)
            if response.status != 400 and not (response.location or "").startswith(origin_of(url)):
                return AddressError(f"The site answers only by {other.partition(':')[0]}.", suggestion=other)
        return None

    def _sent_away(self, url: str) -> AddressError:
        if not self._crawl.scope.is_foreign(url):
            return AddressError(_forbidden(url), "robots")
        if access.mentions_login(url):
            problem = f"It asks for a login at {origin_of(url)}. Log in with your browser, and give its cookies."
            return AddressError(problem, "cookies")
        return AddressError("It redirects to another site.", suggestion=url)

    def _refused(self, chain: RedirectChain, status: int) -> AddressError:
        signed_in, page = self._crawl.credentials.given, _page_of(chain, any_status=True)
        if status in access.REFUSALS and page and find_login_form(page.html) and not signed_in:
            return self._needs_login(page)
        if status in access.REFUSALS and signed_in:
            return AddressError(
                f"The site refuses this login (HTTP {status}). Check the username and password.", "password"
            )
        if status == 401:
            return AddressError(f"The site needs a login. {_LOG_IN}", "username")
        if status == 400 and (error := self._other_scheme(chain.url)):
            return error
        if status in (403, 404, 410):
            problem = "The site refuses this address" if status == 403 else "The site has no page at this address"
            advice = "It may need a login, or keep crawlers out." if status == 403 else "Check its spelling."
            return AddressError(f"{problem} (HTTP {status}). {advice}", suggestion=self._above(chain.uri))
        return AddressError(f"The site answers with an error (HTTP {status}). Try again when it works in a browser.")

    def _needs_login(self, page: Item) -> AddressError:
        if self._crawl.session.login_url or self._crawl.credentials.has_cookies:
            return AddressError("The site still asks for a login. The user may have no right to read it.", "username")
        problem = f"The site needs a login. {_LOG_IN} Its login page is {page.uri}"
        return AddressError(problem, "login_url", page.uri)

    def _above(self, url: str) -> str:
        """Return the nearest folder above the URL that has a page."""
        steps = path_of(url).rstrip("/").split("/")
        depths = sorted({1, *range(max(1, len(steps) - _MAX_FOLDERS_TRIED), len(steps))}, reverse=True)
        folders = (f"{origin_of(url)}{'/'.join(steps[:depth])}/" for depth in depths)
        tried = (each for each in folders if each != url and self._crawl.robots_allow(each))
        return next((each for each in tried if _page_of(self._fetch(each)[0])), "")


def _page_of(chain: RedirectChain, *, any_status: bool = False) -> Item | None:
    if not (chain.response and (any_status or chain.response.ok)):
        return None
    source = chain.source()
    page = Item(chain.url, source.content, source.content_type or "text/html")
    return page if page.is_page else None


def _forbidden(url: str) -> str:
    return f"The site's robots.txt forbids crawlers to fetch {url}. For a site of your own, set robots to ignore."


def _plain(fault: str) -> str:
    """Return a message as a sentence, without curl's own words at its end."""
    return re.sub(r" \((?!the ).*\)$", "", fault).rstrip(".") + "."
