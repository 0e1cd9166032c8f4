"""Web requests that wait for workers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import BoundedSemaphore

from django.conf import settings

MAX_WAIT = 120  # Seconds.


@cache
def _permits() -> BoundedSemaphore:
    return BoundedSemaphore(max(int(str(settings.CPF_WEB_SERVER["threads"])) // 2, 1))


@contextmanager
def permit() -> Iterator[bool]:
    """Yield whether this thread may wait. At most half of the server's do, so that the others can answer."""
    permitted = _permits().acquire(blocking=False)
    try:
        yield permitted
    finally:
        if permitted:
            _permits().release()


def pauses(seconds: float) -> Iterator[None]:
    """Yield at once, and then until the time is up: often at first, and less so as the wait grows long."""
    started = time.monotonic()
    yield
    while (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.008 + waited / 25, 0.2, seconds - waited))
        yield


def wait_while(is_unfinished: Callable[[], bool], seconds: float) -> None:
    """Return once the work has ended or the time is up. On a busy server that is at once."""
    with permit() as permitted:
        for _ in pauses(min(seconds, MAX_WAIT) if permitted else 0):
            if not is_unfinished():
                return
