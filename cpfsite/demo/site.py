"""A small legacy site to try CPF on: three templates, tag soup, a redirect, news, a PDF and one dead link."""

import struct
import time
import tomllib
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.template.loader import render_to_string

from cpfsite.demo import news

LATENCY = 0.3  # An old server is slow, which leaves time to watch a job and to stop it.
HTML = "text/html; charset=iso-8859-1"
REDIRECTS = {"/": "/index.html", "/boating/notes": "/boating/navigation.html"}
SKY, WATER, GREEN, TIMBER = b"\xd6\xe6\xf2", b"\x3f\x74\x8c", b"\x1f\x4d\x3a", b"\x4a\x35\x22"


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    time.sleep(LATENCY)
    target = "?".join(filter(None, [environ["PATH_INFO"], environ.get("QUERY_STRING")]))
    if target in REDIRECTS:
        start_response("301 Moved Permanently", [("Location", REDIRECTS[target])])
        return []
    found = files(f"http://127.0.0.1:{environ['SERVER_PORT']}").get(target)
    content_type, body = found or ("text/plain", b"Not found")
    start_response("200 OK" if found else "404 Not Found", [("Content-Type", content_type)])
    return [body]


@cache
def files(origin: str) -> dict[str, tuple[str, bytes]]:
    """Return the content type and the bytes of everything on the site, by path and query."""
    content = tomllib.loads(Path(__file__).with_name("content.toml").read_text(encoding="utf-8"))
    locks = [(f"/locks/lock{number}.htm", lock[0]) for number, lock in enumerate(content["locks"], 1)]
    stories = news.linked(content["news"])
    pages: list[tuple[Any, ...]] = [
        *((*page, []) for page in content["pages"]),
        ("/locks/index.html", "The locks", "<p>Twelve locks lift the canal 86 feet. From the sea, they are:", locks),
    ]
    menu = [
        (heading, [(path, title) for path, title, *_ in pages if path.startswith(f"/{folder}/")])
        for folder, heading in content["sections"].items()
    ]
    site: dict[str, tuple[str, bytes]] = {
        path: _page("page", title=title, body=body, listing=listing, menu=menu) for path, title, body, listing in pages
    }
    for number, (name, rise, miles, description) in enumerate(content["locks"], 1):
        facts = {"feet": rise // 12, "inches": rise % 12, "miles": miles, "last": number == len(locks)}
        site[locks[number - 1][0]] = _page("lock", number=number, name=name, description=description, **facts)
        site[f"/images/lock{number}.png"] = _lock_picture(rise)
    site |= {path: _page(template, **context) for path, template, context in news.pages(stories)}
    return site | {
        "/news/feed.xml": news.feed(stories, origin),
        "/images/summit-lock.png": _lock_picture(110, scale=2),
        "/images/summit-lock-240x120.png": _lock_picture(110),
        "/style.css": ("text/css", render_to_string("cpfsite/demo/style.css").encode()),
        "/robots.txt": ("text/plain", b"User-agent: *\nDisallow: /cgi-bin/\n"),
        "/files/towpath-guide.pdf": _pdf("Towpath guide: keep the water on your left going uphill."),
        "/images/crest.png": _png(48, 48, lambda x, y: SKY if (x - 24) ** 2 + (y - 30) ** 2 < 200 else TIMBER),
        "/images/ripple.png": _png(16, 8, lambda x, y: WATER if y == abs(x - 8) // 3 else GREEN),
        "/images/reeds.png": _png(120, 120, lambda x, y: GREEN if x % 9 < 3 and y > x * 7 % 50 else SKY),
        "/images/banner.png": _png(
            480, 120, lambda x, y: WATER if y > 80 else GREEN if y > 30 + abs(x - 300) // 8 else SKY
        ),
    }


def _page(template: str, **context: object) -> tuple[str, bytes]:
    """Render a page of the demo site. Like many of its age, the site says Latin-1 and means Windows-1252."""
    return HTML, render_to_string(f"cpfsite/demo/{template}.html", context).encode("cp1252")


def _lock_picture(rise: int, scale: int = 1) -> tuple[str, bytes]:
    def colour(x: int, y: int) -> bytes:
        if 114 < x < 126 and y > 85 - rise // 2:
            return TIMBER
        return WATER if y > (100 if x < 120 else 100 - rise // 2) else SKY

    return _png(240 * scale, 120 * scale, lambda x, y: colour(x // scale, y // scale))


def _png(width: int, height: int, colour: Callable[[int, int], bytes]) -> tuple[str, bytes]:
    rows = b"".join(b"\0" + b"".join(colour(x, y) for x in range(width)) for y in range(height))
    chunks = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return "image/png", b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _pdf(line: str) -> tuple[str, bytes]:
    text = f"BT /F 14 Tf 60 760 Td ({line}) Tj ET"
    font = "<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>"
    objects = [
        "<</Type /Catalog /Pages 2 0 R>>",
        "<</Type /Pages /Kids [3 0 R] /Count 1>>",
        f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources {font}>>",
        f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    return "application/pdf", f"{body}{table}trailer\n<</Size 5 /Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
