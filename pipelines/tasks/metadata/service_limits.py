"""Keeping a whole job's calls to a service within a number and a rate, and waiting when the service asks for that."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pipelines.http.client import MAX_BLOCKING_WAIT, FetchError, Response, back_off
from pipelines.http.throttle import Throttle
from pipelines.sdk import Postpone
from pipelines.sdk.context import Shared

MAX_WAITS, MAX_WAIT_SECONDS = 20, 3600
POLL_SECONDS = 0.02


class Limits:
    """Limits the concurrency and the rate of calls to one service, across all of a job's workers."""

    def __init__(
        self, shared: Shared, concurrency: int | None, rate: float | None, retries: int, timeout: float
    ) -> None:
        self.shared, self.concurrency, self.retries, self.timeout = shared, concurrency, retries, timeout
        self.throttle = Throttle(shared, 1 / rate if rate else 0)

    def call(self, send: Callable[[], Response], waits: int) -> Response:
        """Send a request in its turn. A wait that the service asks for holds up the whole job, and is no failure.

        A long wait postpones the item. `waits` is how often that has happened to it so far.
        """
        failures, deadline = 0, time.monotonic() + MAX_BLOCKING_WAIT
        while True:
            try:
                with self._turn(deadline):
                    return send()
            except FetchError as error:
                asked = error.response.retry_after if error.response and error.transient else None
                if asked and asked <= MAX_WAIT_SECONDS and (waits := waits + 1) <= MAX_WAITS:
                    self.throttle.hold(asked)
                elif error.transient and not asked and (failures := failures + 1) <= self.retries:
                    time.sleep(back_off(error, failures))
                else:
                    raise

    @contextmanager
    def _turn(self, deadline: float) -> Iterator[None]:
        token = secrets.token_hex(8)
        while not self._take_slot(token):
            time.sleep(POLL_SECONDS)
        try:
            while wait := self.throttle.claim():
                if (pause := self.throttle.pause()) and time.monotonic() + pause > deadline:
                    raise Postpone(pause, "The service asked us to wait")
                time.sleep(wait)
            yield
        finally:
            if self.concurrency:
                self.shared.update("slots", lambda slots: {each: slots[each] for each in slots if each != token})

    def _take_slot(self, token: str) -> bool:
        """Take a slot if one is free. It expires, so that a worker that is killed does not keep it."""
        if not (most := self.concurrency):
            return True

        def taken(slots: dict[str, float] | None) -> dict[str, float]:
            live = {each: end for each, end in (slots or {}).items() if end > time.time()}
            end = time.time() + MAX_BLOCKING_WAIT + most * self.throttle.delay + self.timeout
            return live | {token: end} if len(live) < most else live

        return token in taken(self.shared.get("slots")) and token in self.shared.update("slots", taken)
