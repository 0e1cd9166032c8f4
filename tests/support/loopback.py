"""A web site on loopback, whose every answer a test decides."""

import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread


@dataclass
class Reply:
    body: str | bytes = b""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float
    status: int = 0

    @property
    def cookie(self):
        return self.headers.get("Cookie", "")


def page(title, *links, body="", head=""):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return Reply(f"<!DOCTYPE html><title>{title}</title>{head}<h1>{title}</h1>{body}<p>{anchors}")


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location} | {k.replace("_", "-"): v for k, v in headers.items()})


def image(name="picture"):
    return Reply(b"\x89PNG\r\n\x1a\n" + name.encode(), "image/png")


class Site(ThreadingHTTPServer):
    """`routes` maps a path and query, or a prefix that ends in `*`, to an answer or to a function of the request.

    An answer is a `Reply`, or an iterable of bytes that go on the wire before the connection is closed.
    """

    request_queue_size = 64

    def __init__(self, routes, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.asked = routes, []
        self.in_flight = self.most_in_flight = 0
        self.lock = Lock()
        self.origin = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def requests(self, path):
        return [each for each in self.asked if each.path == path]

    def answer(self, asked):
        prefixes = [name for name in self.routes if name.endswith("*") and asked.path.startswith(name[:-1])]
        name = asked.path if asked.path in self.routes else max(prefixes, key=len, default=None)
        route = self.routes.get(name, Reply("No such file", "text/plain", 404))
        return route(asked) if callable(route) else route


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        site = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, self.path, self.headers, body, time.monotonic())
        with site.lock:
            site.asked.append(asked)
            site.in_flight += 1
            site.most_in_flight = max(site.most_in_flight, site.in_flight)
        reply = site.answer(asked)
        with site.lock:
            site.in_flight -= 1
        if isinstance(reply, Reply):
            self._send(asked, reply)
        else:
            self.close_connection = True
            for chunk in reply:
                self.wfile.write(chunk)

    do_HEAD = do_POST = do_GET

    def _send(self, asked, reply):
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        unchanged = "ETag" in reply.headers and asked.headers.get("If-None-Match") == reply.headers["ETag"]
        asked.status = 304 if unchanged else reply.status
        self.send_response(asked.status)
        for name, value in {"Content-Type": reply.type, "Content-Length": str(len(data)), **reply.headers}.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        if not unchanged and asked.method != "HEAD":
            self.wfile.write(data)
