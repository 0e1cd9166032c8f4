"""Paths that have no end, since they grow or repeat themselves."""

from __future__ import annotations

from collections import Counter

from pipelines.http.urls import folder_of

TOO_LONG = "Trap: the URL keeps growing"
REPEATING_PATH = "Trap: the path repeats itself"

MAX_URL = 2000
MAX_REPEATS = 3
MAX_ECHOES = 2


def malformed(url: str) -> str | None:
    """Return the trap that a URL shows by itself, if any."""
    if len(url) > MAX_URL:
        return TOO_LONG
    path, _, query = url.partition("?")
    for parts in (path.split("/")[3:], query.split("&")):
        if len(parts) > MAX_REPEATS and len(parts) - len(set(parts)) >= MAX_REPEATS:
            counts = Counter(part for part in parts if not part.isdigit())
            if max(counts.values(), default=0) > MAX_REPEATS:
                return REPEATING_PATH
    return None


def echoes(url: str, referrer: str, linked: set[str]) -> bool:
    """Return whether a page repeats the relative link that led down to it, as if the server ignored the depth."""
    folder = folder_of(referrer)
    step = url[len(folder) :] if url.startswith(folder) else ""
    return "/" in step and not step[0].isdigit() and (step in linked or f"./{step}" in linked)
