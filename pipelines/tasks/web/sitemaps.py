"""Lists of addresses: sitemaps, their indexes, and the lists that people make."""

from __future__ import annotations

import csv
import gzip
import re
import zlib
from io import BytesIO
from typing import NamedTuple

from pipelines.sdk.decoding import decode

LARGEST_SITEMAP = 50 * 2**20  # The protocol's own limit.
ADDRESS_CELL = re.compile(r"(?i)https?://|/|www\.")


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def parse_sitemap(content: bytes) -> Sitemap:
    """Read an XML or plain-text sitemap, gzipped or not. Raises ValueError if it is none."""
    from lxml import etree

    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(LARGEST_SITEMAP + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"its compression is damaged ({error})") from None
    if len(content) > LARGEST_SITEMAP:
        raise ValueError(f"it is larger than {LARGEST_SITEMAP >> 20} MB")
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


def parse_url_list(content: bytes) -> list[str]:
    """The addresses in a file that has one a line, or in a table saved as text: each row's first cell that is one."""
    lines = [line.strip() for line in decode(content, "text/plain").splitlines()]
    tabular = any(line[:1] not in "#" and not _is_bare_address(line) and re.search(r"[,;\t]", line) for line in lines)
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    found = []
    for line in lines:
        cells = next(csv.reader([line], delimiter=delimiter), []) if tabular or line.startswith('"') else [line]
        if address := next((cell.strip() for cell in cells if ADDRESS_CELL.match(cell.strip())), None):
            found.append(address)
    return found


def _is_bare_address(line: str) -> bool:
    """An address may hold commas and semicolons, so only a row that cannot be one address shows a table."""
    return bool(ADDRESS_CELL.match(line)) and not re.search(r"\t|[,;](?:\s|$|https?://)|[,;].*\s", line)
