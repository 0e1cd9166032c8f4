"""Overlapping HTTP transfers on libcurl, within the reach rule and the limits of size and time.

Only this module and `handle` import pycurl. They follow no redirect: each hop is its caller's decision.
"""

from __future__ import annotations

import os
import socket
import time
from functools import cache
from typing import Generic, TypeVar

import pycurl

from pipelines.http.handle import Allows, Handle, Settings, out_of_reach
from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.urls import endpoint, origin_of

Tag = TypeVar("Tag")
KNOWN_ENCODINGS = ("gzip", "deflate", "br", "zstd")


class Transport(Generic[Tag]):
    """Transfers that share connections. `start` any number, then collect them from `finished`."""

    def __init__(self, allows: Allows, settings: Settings) -> None:
        self._allows = allows
        self._settings = settings
        self._multi = pycurl.CurlMulti()
        self._idle: list[Handle] = []
        self._busy: dict[pycurl.Curl, tuple[Handle, Tag]] = {}
        self._done: list[tuple[Tag, Response | FetchError]] = []
        self._neglected: set[pycurl.Curl] = set()  # Their clocks ran on while the worker did other things.
        self._advanced_at = 0.0
        self._proxy_for = cache(self._choose_proxy)

    def __len__(self) -> int:
        """Return the number of transfers that have been started and not collected."""
        return len(self._busy) + len(self._done)

    def start(self, request: Request, tag: Tag) -> None:
        handle = self._idle.pop() if self._idle else Handle(self._allows, self._settings)
        try:
            handle.prepare(request, self._proxy_for(origin_of(request.url)))
        except FetchError as error:
            self._idle.append(handle)
            self._done.append((tag, error))
        else:
            if not self._busy:
                self._advanced_at = time.monotonic()
            self._neglected.discard(handle.curl)
            self._busy[handle.curl] = handle, tag
            self._multi.add_handle(handle.curl)

    def finished(self, wait: float) -> list[tuple[Tag, Response | FetchError]]:
        """Move every transfer on, and return those that have ended. If none has, wait up to `wait` seconds."""
        self._advance()
        if wait and self._busy and not self._done:
            due = self._multi.timeout()
            wait = max(0, min(wait, *(handle.deadline - time.monotonic() for handle, _ in self._busy.values())))
            self._multi.select(wait if due < 0 else min(wait, due / 1000))
            self._advance()
        done, self._done = self._done, []
        return done

    def close(self) -> None:
        for curl in self._busy:
            self._multi.remove_handle(curl)
        for curl in (*self._busy, *(handle.curl for handle in self._idle)):
            curl.close()
        self._busy.clear()
        self._multi.close()

    def _advance(self) -> None:
        if time.monotonic() - self._advanced_at > self._settings.patience / 4 + 0.25:
            self._neglected.update(self._busy)
        self._multi.perform()
        self._advanced_at = time.monotonic()
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._end(curl, 0, "")
        for curl, code, detail in failed:
            self._end(curl, code, detail)
        for curl in [curl for curl, (handle, _) in self._busy.items() if handle.deadline < self._advanced_at]:
            self._end(curl, pycurl.E_OPERATION_TIMEDOUT, f"not done in {self._settings.timeout:g} s")

    def _end(self, curl: pycurl.Curl, code: int, detail: str) -> None:
        self._multi.remove_handle(curl)
        handle, tag = self._busy.pop(curl)
        request, response = handle.request, handle.response()
        result = handle.fault(code, detail) if code else response
        self._idle.append(handle)
        mislabelled = response.headers.get("content-encoding", "gzip").lower() not in KNOWN_ENCODINGS
        if code == pycurl.E_BAD_CONTENT_ENCODING and mislabelled and request.decode and request.method == "GET":
            request.decode = False  # Old servers put a charset there, and browsers overlook it.
            self.start(request, tag)
        elif code == pycurl.E_OPERATION_TIMEDOUT and curl in self._neglected and request.method in ("GET", "HEAD"):
            self.start(request, tag)
        else:
            self._done.append((tag, result))

    def _choose_proxy(self, origin: str) -> str:
        """Return an origin's proxy, if any. A proxy hides the address connected to, so the name is judged here."""
        host, port = endpoint(origin)
        proxy = self._settings.proxy or _environment_proxy(origin.partition(":")[0], host)
        if proxy:
            try:
                addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)}
            except (OSError, UnicodeError):
                # Only the proxy knows the name. That will do if the host was granted, whatever its address.
                if self._allows(host, port, "0.0.0.0"):
                    return proxy
                raise FetchError(f"The host name {host} was not found, so its reach cannot be judged") from None
            for address in addresses:
                if not self._allows(host, port, address):
                    raise out_of_reach(host, port, address)
        return proxy


def _environment_proxy(scheme: str, host: str) -> str:
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return ""
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    return "" if proxy_bypass(host) else proxies.get(scheme) or proxies.get("all", "")
