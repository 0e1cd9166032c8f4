"""Requests, responses, and the error for a request that got no whole response."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses

from django.conf import settings
from turbohtml import Document

from pipelines.sdk.markup import parse_html
from projects.large_files import Content, LargeFile

MEGABYTE = 2**20
LARGE_BODY = MEGABYTE  # A larger one waits on disk.
REDIRECTS = frozenset({301, 302, 303, 307, 308})
PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504})
HEADER = re.compile(r"^([\w!#$%&'*+.^`|~-]+):[ \t]*([^\r\n\0]*)\Z", re.ASCII)
LIST_HEADERS = frozenset({"link", "x-robots-tag"})  # Their lines are joined. Of any other header, the last line holds.


class FetchError(Exception):
    """A request failed. The message names the cause; `transient` says whether asking again may help."""

    def __init__(self, message: str, *, transient: bool = False, response: Response | None = None) -> None:
        super().__init__(message)
        self.transient = transient
        self.response = response


class TooLargeError(FetchError):
    def __init__(self, limit: int) -> None:
        names = {settings.CPF_MAX_FILE_BYTES: "CPF_MAX_FILE_MB", settings.CPF_MAX_DOCUMENT_BYTES: "CPF_MAX_DOCUMENT_MB"}
        setting = f" ({names[limit]})" if limit in names else ""
        super().__init__(f"The body is larger than the size limit of {limit / MEGABYTE:g} MB{setting}")


@dataclass(slots=True)
class Request:
    """`cookies` are lines of a Netscape cookies file, a character for each byte; those that suit the URL are sent.

    With `decode` off, Content-Encoding is ignored. `max_file_bytes` replaces the size limit for an answer that is
    not a page. Such an answer also gets more time as more of it arrives.
    """

    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    method: str = "GET"
    body: Content | None = None
    cookies: Sequence[str] = ()
    decode: bool = True
    max_file_bytes: int = 0


@dataclass(slots=True)
class Response:
    """A whole response. Header names are in lower case, and the body is decompressed.

    `cookies` are the request's, with the response's changes: the very same object if it made none.
    """

    url: str
    status: int
    headers: dict[str, str]
    received: Content
    cookies: Sequence[str] = ()

    @property
    def raw(self) -> Content:
        """The body, as bytes unless it is a large file. One that waits on disk is read from there each time."""
        return self.received.as_content() if isinstance(self.received, LargeFile) else self.received

    @property
    def body(self) -> bytes:
        if isinstance(raw := self.raw, LargeFile):
            raise TooLargeError(settings.CPF_MAX_DOCUMENT_BYTES)
        return raw

    def html(self) -> Document:
        """Parse the body as a page."""
        return parse_html(self.body, self.charset or "")

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        """The declared type in lower case, without parameters. Empty if there is none."""
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        label = self.headers.get("content-type", "").lower().partition("charset=")[2]
        return label.partition(";")[0].strip("\"' ") or None

    @property
    def location(self) -> str | None:
        """Where a redirect points, as the server wrote it."""
        return self.headers.get("location") if self.status in REDIRECTS else None

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait."""
        value = self.headers.get("retry-after", "")
        if value.isdecimal():
            return float(value)
        try:
            return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
        except (ValueError, TypeError, OverflowError):
            return None

    def raise_for_status(self) -> Response:
        """Return the response if it is a success, else raise `FetchError`."""
        if self.ok:
            return self
        message = f"HTTP {self.status} {responses.get(self.status, '')}".rstrip()
        raise FetchError(message, transient=self.status in PASSING_STATUSES, response=self)


def parse_headers(lines: list[bytes]) -> dict[str, str]:
    """Return the headers of the last response among `lines`, which may begin with a proxy's or an interim one."""
    headers: dict[str, str] = {}
    for line in b"".join(lines).decode(errors="surrogateescape").split("\n"):
        name, colon, value = line.partition(":")
        if line.startswith("HTTP/"):
            headers = {}
        elif colon:
            name, value = name.lower(), value.strip() if value.isascii() else _readable(name, value.strip())
            headers[name] = f"{headers[name]}, {value}" if name in LIST_HEADERS and name in headers else value
    return headers


def _readable(name: str, value: str) -> str:
    """Decode a header that is not ASCII. A Location's bytes are passed on as they are, as browsers do."""
    raw = value.encode(errors="surrogateescape")
    if name.lower() == "location":
        return "".join(chr(byte) if byte < 0x80 else f"%{byte:02X}" for byte in raw)
    return raw.decode(errors="replace")
