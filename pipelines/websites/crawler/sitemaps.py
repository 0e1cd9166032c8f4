"""Sitemaps and their indexes."""

from __future__ import annotations

import gzip
import re
import zlib
from io import BytesIO
from typing import NamedTuple

MAX_SITEMAP = 50 * 2**20  # The protocol's own limit.


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def parse_sitemap(content: bytes) -> Sitemap:
    """Read an XML or plain-text sitemap, gzipped or not. Raises ValueError if it is none."""
    from lxml import etree

    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_SITEMAP + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"its compression is damaged ({error})") from None
    if len(content) > MAX_SITEMAP:
        raise ValueError(f"it is larger than {MAX_SITEMAP >> 20} MB")
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if content.startswith(b"http"):
        return Sitemap(content.decode(errors="replace").split(), [])
    # Scripts that write sitemaps often leave the ampersands of a query unescaped.
    content = re.sub(rb"(<!\[CDATA\[[^\]]*)|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", content)
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(content, parser) if content else None
    kind = "" if root is None else str(root.tag).rpartition("}")[2]
    if root is None or kind not in ("urlset", "sitemapindex"):
        raise ValueError("it is not a sitemap")
    addresses = [address for loc in root.iter("{*}loc") if (address := (loc.text or "").strip())]
    return Sitemap(addresses, []) if kind == "urlset" else Sitemap([], addresses)
