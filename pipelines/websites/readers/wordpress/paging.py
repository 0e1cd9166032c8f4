"""The addresses of WordPress's REST API, and reading one of its collections page by page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from pipelines.http.messages import Response
from pipelines.websites.readers.api import ApiError, json_of

if TYPE_CHECKING:
    from pipelines.websites.readers.api import SiteApi

PER_PAGE = 100  # The most that WordPress gives.
SMALL_PAGE = 10
MAX_LOST_PAGES = 5  # In a row.


def route_url(root: str, route: str, **parameters: object) -> str:
    """Return the address of a route. The root ends in `/wp-json/` or, with plain permalinks, in `?rest_route=/`."""
    query = urlencode(parameters, safe=",")
    return f"{root}{route}{query and ('&' if '?' in root else '?')}{query}"


class Collection:
    """Iterating gives the members by id, so that a new post does not shift the pages.

    A page that fails, as when one post crashes a plug-in, is asked for again in smaller pages. Afterwards `total` is
    WordPress's own count, and `fault` says why any members were lost.
    """

    def __init__(self, api: SiteApi, root: str, route: str, fields: str) -> None:
        self._api, self._root, self._route, self._fields = api, root, route, fields
        self.total, self.fault = 0, ""
        self._pages: int | None = None  # Unknown at first, and for good if a proxy drops the headers.
        self._lost = 0

    def __iter__(self) -> Iterator[Any]:
        done, last = 0, None
        while self._pages is None or done < self._pages:
            numbers = range(done + 1, 1 + min(done + self._api.concurrency, self._pages or done + 1))
            for done, page in zip(numbers, self._get(PER_PAGE, numbers), strict=True):
                if isinstance(page, ApiError) and 400 <= page.status < 500:
                    if done == 1 or self._pages:  # Or else it was only past the end.
                        self.fault = str(page)
                    return
                members = list(self._in_small_pages(done)) if isinstance(page, ApiError) else page
                if members and members == last:
                    self.fault = "It gives the same page again"
                    return
                yield from (last := members)
                if self._lost >= MAX_LOST_PAGES or (self._pages is None and len(members) < PER_PAGE):
                    return

    def _in_small_pages(self, number: int) -> Iterator[Any]:
        parts = PER_PAGE // SMALL_PAGE
        for part in range((number - 1) * parts + 1, number * parts + 1):
            if self._lost >= MAX_LOST_PAGES or (self.total and (part - 1) * SMALL_PAGE >= self.total):
                return
            if isinstance(page := self._get(SMALL_PAGE, [part])[0], ApiError):
                self.fault, self._lost = str(page), self._lost + 1
            else:
                yield from page

    def _get(self, size: int, numbers: Sequence[int]) -> list[list[Any] | ApiError]:
        asked = {"per_page": size, "orderby": "id", "order": "asc", "_fields": self._fields}
        answers = self._api.get_all([route_url(self._root, self._route, page=each, **asked) for each in numbers])
        return [each if isinstance(each, ApiError) else self._read(each, size) for each in answers]

    def _read(self, response: Response, size: int) -> list[Any] | ApiError:
        try:
            members = json_of(response)
        except ApiError as error:
            return error
        if not isinstance(members, list):
            return ApiError("Its answer is not a list")
        total, pages = (response.headers.get(name, "") for name in ("x-wp-total", "x-wp-totalpages"))
        if total.isdecimal() and pages.isdecimal():
            self.total = int(total)
            self._pages = int(pages) if size == PER_PAGE else ceil(self.total / PER_PAGE)
        self._lost = 0
        return members
