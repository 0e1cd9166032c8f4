"""Runs many exchanges with a site at once, within a number of slots and at the job's pace.

An exchange is a generator that yields requests and is sent their responses, or has `FetchError` thrown into it.
So a fetch with redirects and a new login reads from top to bottom, and still overlaps with others.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.throttle import Throttle
from pipelines.http.transport import Transport
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS

Key = TypeVar("Key")
Result = TypeVar("Result")
Exchange = Generator[Request, Response, Result]
MAX_WAIT = 0.02
TEND_EVERY = 0.003  # While answers wait to be read. Each look at the transfers costs, whether or not any has moved.


class Fetcher(Generic[Key]):
    """Runs exchanges. `supply` is asked for another whenever a slot is free, and returns None if it has none."""

    def __init__(
        self,
        transport: Transport[Any],
        throttle: Throttle,
        slots: int,
        supply: Callable[[], tuple[Key, Exchange[None]] | None],
    ) -> None:
        self._transport, self._throttle, self._slots, self._supply = transport, throttle, slots, supply
        self._unsent: deque[tuple[tuple[Key, Exchange[None]], Request]] = deque()
        self._answered: deque[tuple[tuple[Key, Exchange[None]], Response | FetchError]] = deque()
        self._ended: deque[tuple[Key, Exception | None]] = deque()
        self._tended_at = 0.0

    def take(self, wait: float = MAX_WAIT) -> tuple[Key, Exception | None] | None:
        """Return an exchange that has ended, with what it raised; or None, after a short wait."""
        if not self._ended and (not self._answered or time.monotonic() - self._tended_at > TEND_EVERY):
            self._transfer(wait)
            self._tended_at = time.monotonic()
        while self._answered and not self._ended:
            self._resume(*self._answered.popleft())
        return self._ended.popleft() if self._ended else None

    def _transfer(self, longest: float) -> None:
        """Move the transfers on. Slots are filled before any answer is read, so that the server works while we do."""
        if not self._answered:
            wait = min(self._send(), longest)
            if self._ended:
                return
            if not len(self._transport):
                time.sleep(wait)
            self._collect(wait)
        else:
            self._collect(0)
        # Answers that wait hold memory, so no more of them are asked for than there are slots.
        if len(self._answered) <= self._slots:
            busy = len(self._transport)
            self._send()
            if len(self._transport) > busy:
                self._collect(0)

    def _collect(self, wait: float) -> None:
        for running, result in self._transport.finished(wait):
            if isinstance(result, Response):
                self._throttle.heed(result)
            self._answered.append((running, result))

    def _send(self) -> float:
        """Start what may be started, and return the seconds until more may be."""
        while len(self._transport) < self._slots:
            if not self._unsent:
                if (running := self._supply()) is None:
                    break
                self._resume(running, None)
            elif wait := self._throttle.claim():
                return wait
            else:
                running, request = self._unsent.popleft()
                self._transport.start(request, running)
        return MAX_WAIT

    def _resume(self, running: tuple[Key, Exchange[None]], result: Response | FetchError | None) -> None:
        key, exchange = running
        try:
            if result is None:
                request = next(exchange)
            else:
                request = exchange.throw(result) if isinstance(result, FetchError) else exchange.send(result)
        except StopIteration:
            self._ended.append((key, None))
        except TRANSIENT_DB_ERRORS:
            raise
        except Exception as error:
            self._ended.append((key, error))
        else:
            self._unsent.append((running, request))
