"""The HTTP client for tasks: one blocking call that obeys the reach rule and the limits of size and time.

with Client(self.job.reach.allows, Settings(timeout=10)) as client:
    feed = client.fetch(url, retries=2).raise_for_status().body
"""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Self

from pipelines.http.handle import Allows, Settings
from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.transport import Transport
from pipelines.http.urls import absolute, origin_of, resolve
from projects.large_files import Content

__all__ = ["Client", "FetchError", "Response", "Settings"]

MAX_REDIRECTS = 20
MAX_BLOCKING_WAIT = 30


def back_off(error: FetchError, failures: int) -> float:
    """Return the seconds to wait after the nth failure: what the server asked for, else a time that doubles."""
    asked = error.response.retry_after if error.response else None
    return min(0.25 * 2.0**failures, 8) if asked is None else asked


class Client:
    """Keeps connections and cookies between calls. For one thread; close it when done."""

    def __init__(self, allows: Allows, settings: Settings | None = None) -> None:
        self._transport: Transport[None] = Transport(allows, settings or Settings())
        self._cookies: dict[str, Sequence[str]] = {}  # By origin.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: Content | None = None,
        follow: bool = True,
        retries: int = 0,
    ) -> Response:
        """Return the last response, whatever its status, or raise `FetchError` if there is none.

        `headers` and `body` go only to the URL's own origin, through redirects too. A broken connection or a
        status such as 503 is tried again `retries` times, and Retry-After is honoured.
        """
        first = absolute(url)
        if first is None:
            raise FetchError(f"{url!r} is not an http or https URL")
        request = Request(first, headers or {}, method.upper(), body)
        for _ in range(MAX_REDIRECTS + 1):
            origin = origin_of(request.url)
            request.cookies = self._cookies.get(origin, ())
            response = self.send(request, retries)
            self._cookies[origin] = response.cookies
            if not follow or response.location is None:
                return response
            request = redirected(request, response)
        raise FetchError(f"Redirect loop: still redirected after {MAX_REDIRECTS} hops")

    def send(self, request: Request, retries: int = 0) -> Response:
        """Make one request with its own cookies, and follow no redirect."""
        failures = 0
        while True:
            try:
                return self._exchange(request).raise_for_status()
            except FetchError as error:
                failures += 1
                wait = back_off(error, failures)
                if error.transient and failures <= retries and wait <= MAX_BLOCKING_WAIT:
                    time.sleep(wait)
                elif error.response:
                    return error.response
                else:
                    raise

    def _exchange(self, request: Request) -> Response:
        self._transport.start(request, None)
        while not (done := self._transport.finished(wait=0.2)):
            pass
        _, result = done[0]
        if isinstance(result, FetchError):
            raise result
        return result


def destination(response: Response) -> str:
    """Return the URL that a redirect points to."""
    url = resolve(response.url, response.location or "")
    if url is None:
        raise FetchError(f"Redirected to {response.location!r}, which is not an http or https URL")
    return url


def redirected(request: Request, response: Response) -> Request:
    """Return the request that follows a redirect. Nothing of the first request is passed to another origin."""
    url = destination(response)
    repeats = response.status in (307, 308) or request.method in ("GET", "HEAD")
    method, body = (request.method, request.body) if repeats else ("GET", None)
    origin = origin_of(request.url)
    if origin_of(url) in (origin, origin.replace("http://", "https://", 1)):
        headers = {name: value for name, value in request.headers.items() if repeats or name.lower() != "content-type"}
        return Request(url, headers, method, body)
    if body is not None:
        raise FetchError(f"Redirected to {origin_of(url)}, and the request's body is not sent to another host")
    return Request(url, method=method)
