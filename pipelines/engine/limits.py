"""Limits that were raised for a command hold for its job, whichever workers run it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.conf import settings

_LIMITS = ("CPF_MAX_DOCUMENT_BYTES", "CPF_MAX_FILE_BYTES", "CPF_MAX_WORKER_BYTES", "CPF_MAX_ITEMS", "CPF_ITEM_SECONDS")


def own_limits() -> dict[str, float]:
    """Return those of this process's limits that its environment sets."""
    return {name: getattr(settings, name) for name in _LIMITS if os.environ.get(name.replace("_BYTES", "_MB"))}


@contextmanager
def raised_to(limits: Mapping[str, float]) -> Iterator[None]:
    """Raise this process's limits for a while. A worker does one job at a time, so no other job gains by it."""
    before = {name: getattr(settings, name) for name in _LIMITS if limits.get(name, 0) > getattr(settings, name)}
    try:
        for name in before:
            setattr(settings, name, limits[name])
        yield
    finally:
        for name, value in before.items():
            setattr(settings, name, value)
