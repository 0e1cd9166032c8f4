"""Asking a CMS's API through the crawl, so that reach, robots.txt, the login and the delay all apply."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pipelines.http.messages import FetchError, Response
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.redirects import RedirectChain
from pipelines.websites.crawler.robots import DISALLOWED

if TYPE_CHECKING:
    from pipelines.websites.crawler.crawl import Crawl

Complete = Callable[[Sequence[Callable[[], Exchange[None]]]], object]
# What reading an answer raises when it has not the documented shape.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


class ApiError(Exception):
    """The CMS gave no usable answer. `status` is 0 unless it answered with an error."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class SiteApi:
    """Makes a reader's requests. `complete` runs exchanges to their ends, with the crawl's retries."""

    def __init__(self, crawl: Crawl, complete: Complete) -> None:
        self._crawl, self._complete = crawl, complete
        self.concurrency: int = crawl.options["concurrency"]
        self.is_signed_in = crawl.credentials.given

    def get(self, url: str) -> Response:
        """Return a successful answer, or raise `ApiError`."""
        if isinstance(answer := self.get_all([url])[0], ApiError):
            raise answer
        return answer

    def get_all(self, urls: Sequence[str]) -> list[Response | ApiError]:
        """Return the answer or the error for each URL. The requests overlap."""
        answers: dict[str, Response | ApiError] = {}
        self._complete([partial(self._ask, url, answers) for url in urls])
        return [answers[url] for url in urls]

    def _ask(self, url: str, answers: dict[str, Response | ApiError]) -> Exchange[None]:
        chain = RedirectChain(self._crawl, url)
        try:
            if not self._refusal(url):
                yield from chain.make(self._refusal)
            if chain.response is None:
                raise FetchError(self._refusal(chain.url) or "It redirects")
            if chain.response.ok and chain.response.retry_after is not None:  # As MediaWiki does when it lags.
                raise FetchError("The server is too busy", transient=True, response=chain.response)
            answers[url] = chain.response.raise_for_status()
        except FetchError as error:
            answers[url] = ApiError(str(error), error.response.status if error.response else 0)
            raise

    def _refusal(self, url: str) -> str | None:
        crawl = self._crawl
        return crawl.scope.skip_reason(url, anywhere=True) or (None if crawl.robots_allow(url) else DISALLOWED)


def json_of(response: Response) -> Any:
    try:
        return json.loads(response.body)
    except (ValueError, RecursionError):
        raise ApiError("Its answer is not JSON") from None
