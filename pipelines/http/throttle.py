"""When the next request may start: the job's delay, a pause that the server asked for, and backing off."""

from __future__ import annotations

import time
from collections.abc import Callable

from pipelines.http.messages import Response
from pipelines.sdk.context import Shared

MAX_PAUSE = 600
SHARED_READ_EVERY = 0.2
# A 429 is about us. A 503 may be about one page, so it slows the rest less.
WIDEST_GAP = {429: 2.0, 503: 0.2}
NARROWEST_GAP = 0.02


class Throttle:
    """Spaces out a job's requests. Only the answers from URLs that it `heeds` can slow the job down.

    Times are by the wall clock, since workers on several machines share them.
    """

    def __init__(self, shared: Shared, delay: float, heeds: Callable[[str], bool] = lambda url: True) -> None:
        self.delay, self._heeds = delay, heeds
        self._shared = shared
        self._paused_until = self._read_at = self._gap = self._last_start = 0.0
        self._turn: float | None = None

    def pause(self) -> float:
        """Return the seconds for which the whole job must still leave the server alone."""
        now = time.time()
        if now - self._read_at > SHARED_READ_EVERY:
            self._read_at, self._paused_until = now, self._shared.get("pause") or 0
        return max(0, self._paused_until - now)

    def claim(self) -> float:
        """Return 0 if a request may start now, which it then must; else the seconds to wait before asking again."""
        now = time.time()
        if (wait := max(self.pause(), self._last_start + self._gap - now)) > 0:
            self._turn = None
            return wait
        if self.delay:
            if self._turn is None:
                self._turn = self._shared.update("turn", lambda last: max((last or 0) + self.delay, time.time()))
            if (wait := self._turn - time.time()) > 0:
                return wait
        self._turn, self._last_start = None, now
        return 0

    def hold(self, seconds: float) -> None:
        """Make the whole job wait."""
        until = time.time() + seconds
        self._paused_until = self._shared.update("pause", lambda other: max(other or 0, until))

    def heed(self, response: Response) -> None:
        """Slow down when the server says that it is busy, and recover as it answers."""
        if response.status in WIDEST_GAP and self._heeds(response.url):
            self._gap = max(self._gap, min(2 * self._gap + NARROWEST_GAP, WIDEST_GAP[response.status]))
            if 0 < (asked := response.retry_after or 0) <= MAX_PAUSE:
                self.hold(asked)
        elif self._gap:
            self._gap = self._gap * 0.8 if self._gap > NARROWEST_GAP / 4 else 0
