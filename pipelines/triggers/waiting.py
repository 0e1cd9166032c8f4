"""Web requests that wait for workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import BoundedSemaphore

from django.conf import settings


@cache
def _seats() -> BoundedSemaphore:
    return BoundedSemaphore(max(int(str(settings.CPF_WEB_SERVER["threads"])) // 2, 1))


@contextmanager
def seat() -> Iterator[bool]:
    """May this thread wait? At most half of the server's do, so that the console and the API stay alive."""
    seated = _seats().acquire(blocking=False)
    try:
        yield seated
    finally:
        if seated:
            _seats().release()


def pauses(seconds: float) -> Iterator[None]:
    """Yields at once, and then until the time is up: often at first, and less so as the wait grows long."""
    started = time.monotonic()
    yield
    while (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.008 + waited / 25, 0.2, seconds - waited))
        yield
