"""One transfer on libcurl: its options, its limits, and the messages for its failures."""

from __future__ import annotations

import os
import re
import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Any

import pycurl
from django.conf import settings as configured

from pipelines.http.messages import LARGE_BODY, FetchError, Request, Response, TooLargeError, parse_headers
from pipelines.http.urls import endpoint
from projects.large_files import LargeFile, LocalFile, temporary_file

Allows = Callable[[str, int, str], bool]
"""The reach rule: may we connect to this host and port, at this IP address?"""

USER_AGENT = "CPF/1.0 (Content Processing Framework)"
SLOWEST_BYTES_A_SECOND = 500
# A file that moves this fast is never timed out. With no stated length it may be a broadcast, and must beat any.
STEADY_BYTES_A_SECOND, BROADCAST_BYTES_A_SECOND = 20_000, 500_000
LINE_BREAK = re.compile(rb"[\n\r\0]")
TRANSIENT = {
    pycurl.E_COULDNT_RESOLVE_HOST: "The host name was not found",
    pycurl.E_COULDNT_RESOLVE_PROXY: "The proxy's name was not found",
    pycurl.E_COULDNT_CONNECT: "Could not connect",
    pycurl.E_PARTIAL_FILE: "The body was cut off",
    pycurl.E_GOT_NOTHING: "The server closed the connection without answering",
    pycurl.E_SEND_ERROR: "The connection broke",
    pycurl.E_RECV_ERROR: "The connection broke",
    pycurl.E_HTTP2: "The connection broke",
    92: "The connection broke",  # CURLE_HTTP2_STREAM, which pycurl does not name
}
FINAL = {
    pycurl.E_OPERATION_TIMEDOUT: "Timed out: the server was silent or too slow",
    pycurl.E_BAD_CONTENT_ENCODING: "The compressed body is damaged",
    pycurl.E_SSL_CONNECT_ERROR: "The TLS handshake failed",
    pycurl.E_SSL_CACERT_BADFILE: "The file of certificate authorities could not be read",
    pycurl.E_UNSUPPORTED_PROTOCOL: "The answer is not HTTP",
    pycurl.E_FTP_WEIRD_SERVER_REPLY: "The answer is not valid HTTP",  # libcurl uses this code for HTTP too
}
TRUST_ADVICE = "To trust a private authority, name its certificate in SSL_CERT_FILE or the ca_file option"
CERTIFICATE_FAULTS = {
    "unable to get local issuer": (
        "The certificate is not trusted: its chain is incomplete (the server omits an intermediate certificate) "
        f"or ends at an unknown authority. {TRUST_ADVICE}"
    ),
    "self-signed": f"The certificate is not trusted: it is self-signed, or its authority is unknown. {TRUST_ADVICE}",
    "expired": "The certificate has expired",
    "subject name": "The certificate is for another host name",
}


@dataclass(frozen=True)
class Settings:
    """`timeout` bounds a whole transfer, and `patience` a silence or a trickle; both are seconds.

    Without `ca_file` or `proxy`, SSL_CERT_FILE and the usual proxy variables apply.
    """

    timeout: float = 600
    patience: float = 30
    max_bytes: int = field(default_factory=lambda: configured.CPF_MAX_DOCUMENT_BYTES)
    user_agent: str = USER_AGENT
    ca_file: str = ""
    proxy: str = ""


class Handle:
    """One reusable curl handle, and the transfer that is on it."""

    request: Request
    deadline: float
    _limit: int
    _seconds_a_byte: float  # By which the deadline moves on.

    def __init__(self, allows: Allows, settings: Settings) -> None:
        self._allows = allows
        self._settings = settings
        self._head: list[bytes] = []
        self._body: IO[bytes] = BytesIO()
        self._room = min(LARGE_BODY, settings.max_bytes)
        self._refusal: FetchError | None = None
        self._manner: tuple[str, str, bool, int] | None = None
        self._proxy = ""
        self._cookies: Sequence[str] = ()
        self.curl = pycurl.Curl()
        options: dict[int, Any] = {
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.NOSIGNAL: True,
            pycurl.NOPROXY: "",
            pycurl.COOKIEFILE: "",
            pycurl.USERAGENT: settings.user_agent.encode(),
            pycurl.CONNECTTIMEOUT_MS: int(settings.patience * 1000),
            pycurl.LOW_SPEED_TIME: max(1, round(settings.patience)),
            pycurl.LOW_SPEED_LIMIT: SLOWEST_BYTES_A_SECOND,
            pycurl.BUFFERSIZE: 128 * 1024,
            pycurl.HEADERFUNCTION: self._head.append,
            pycurl.WRITEFUNCTION: self._write,
            pycurl.OPENSOCKETFUNCTION: self._open_socket,
        }
        if authorities := settings.ca_file or os.environ.get("SSL_CERT_FILE"):
            options[pycurl.CAINFO] = os.fsencode(authorities)
        for option, value in options.items():
            self.curl.setopt(option, value)

    def prepare(self, request: Request, proxy: str) -> None:
        headers = [f"{name}: {value}".encode() for name, value in request.headers.items()]
        if LINE_BREAK.search(b"".join(headers)):
            raise FetchError("A request header holds a line break")
        self.request, self._proxy, self._refusal = request, proxy, None
        self.deadline = time.monotonic() + self._settings.timeout
        self._limit = request.max_file_bytes or self._settings.max_bytes
        setopt = self.curl.setopt
        setopt(pycurl.URL, request.url.encode())
        setopt(pycurl.HTTPHEADER, headers or [b"Accept: */*"])
        if request.cookies is not self._cookies:
            self._cookies = request.cookies
            for cookie in ("ALL", *request.cookies):  # "ALL" empties the handle's jar.
                setopt(pycurl.COOKIELIST, cookie.encode("latin-1"))
        manner = request.method, proxy, request.decode, self._limit
        if manner != self._manner or request.method != "GET" or request.body is not None:
            self._manner = manner if request.body is None else None
            setopt(pycurl.PROXY, proxy)
            setopt(pycurl.ACCEPT_ENCODING, "" if request.decode else None)
            setopt(pycurl.MAXFILESIZE_LARGE, self._limit)
            setopt(pycurl.HTTPGET, True)
            setopt(pycurl.NOBODY, request.method == "HEAD")
            if isinstance(request.body, LargeFile):
                self._upload(request.body)
            elif request.body is not None or request.method == "POST":
                setopt(pycurl.POSTFIELDS, request.body or b"")
            setopt(pycurl.CUSTOMREQUEST, request.method)

    def _upload(self, file: LargeFile) -> None:
        pieces, piece = file.pieces(), BytesIO()

        def read(size: int) -> bytes:
            nonlocal piece
            return piece.read(size) or (piece := BytesIO(next(pieces, b""))).read(size)

        self.deadline += file.size / STEADY_BYTES_A_SECOND
        self.curl.setopt(pycurl.UPLOAD, True)
        self.curl.setopt(pycurl.INFILESIZE_LARGE, file.size)
        self.curl.setopt(pycurl.READFUNCTION, read)

    def response(self) -> Response:
        """Return what has arrived, and empty the handle."""
        status = self.curl.getinfo(pycurl.RESPONSE_CODE)
        headers = parse_headers(self._head)
        if "set-cookie" in headers:
            self._cookies = [line.decode("latin-1") for line in self.curl.getinfo_raw(pycurl.INFO_COOKIELIST)]
        body = self._body.getvalue() if isinstance(self._body, BytesIO) else LocalFile(self._body)
        self._head.clear()
        self._body = BytesIO()
        return Response(self.request.url, status, headers, body, self._cookies)

    def fault(self, code: int, detail: str) -> FetchError:
        if code in (pycurl.E_COULDNT_CONNECT, pycurl.E_WRITE_ERROR) and self._refusal:
            return self._refusal
        if code in (pycurl.E_FILESIZE_EXCEEDED, pycurl.E_WRITE_ERROR):
            return TooLargeError(self._limit)
        if code == pycurl.E_PEER_FAILED_VERIFICATION:
            causes = (cause for sign, cause in CERTIFICATE_FAULTS.items() if sign in detail)
            return FetchError(f"{next(causes, 'The certificate is not trusted')} ({detail})")
        cause = TRANSIENT.get(code) or FINAL.get(code, "The request failed")
        return FetchError(f"{cause} ({detail})", transient=code in TRANSIENT)

    def _write(self, data: bytes) -> int:
        """Take a piece of the decompressed body, and return its size. A short count makes curl give up."""
        if (size := self._body.tell() + len(data)) <= self._room:
            return self._body.write(data)
        self._refusal = None  # That was of an address which was passed over.
        declared = self._size_up() if isinstance(self._body, BytesIO) else 0
        if max(size, declared) > self._limit:
            return 0
        self.deadline += len(data) * self._seconds_a_byte
        try:
            if isinstance(begun := self._body, BytesIO):
                self._body = temporary_file()
                self._body.write(begun.getvalue())
            if self._body.write(data) and self._body.tell() == size:
                return len(data)
            raise OSError("the disk is full")
        except OSError as error:
            self._refusal = FetchError(f"The body could not be kept in a temporary file: {error}")
            return 0

    def _size_up(self) -> int:
        """Set the limits of a body that outgrows memory, and return its stated length, or 0."""
        headers = parse_headers(self._head)
        declared = int(length) if (length := headers.get("content-length", "")).isdecimal() else 0
        kind = headers.get("content-type", "").lower()
        if self.request.max_file_bytes and "html" not in kind and not kind.startswith("multipart/"):
            self._seconds_a_byte = 1 / (STEADY_BYTES_A_SECOND if declared else BROADCAST_BYTES_A_SECOND)
        else:
            self._limit, self._seconds_a_byte = self._settings.max_bytes, 0
        return declared

    def _open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        # The environment's proxy is the administrator's own choice; one named in an option must be within reach.
        if self._settings.proxy or not self._proxy:
            host, _ = endpoint(self._proxy or self.request.url)
            ip, port = address.addr[:2]
            if not self._allows(host, port, ip):
                self._refusal = out_of_reach(host, port, ip)
                return int(pycurl.SOCKET_BAD)
        return socket.socket(address.family, address.socktype, address.protocol)


def out_of_reach(host: str, port: int, ip: str) -> FetchError:
    return FetchError(
        f"{host}:{port} is out of reach: {ip} is a private address. "
        "Have a superuser or the command line name it in the options, or add it to CPF_ALLOWED_NETWORKS"
    )
