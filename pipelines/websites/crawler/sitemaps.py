"""Lists of addresses: sitemaps, their indexes, and the lists that people make."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterable
from io import BytesIO
from itertools import chain
from typing import NamedTuple

from pipelines.sdk.decoding import decode

MAX_SITEMAP = 50 * 2**20  # The protocol's own limit.
ADDRESS_CELL = re.compile(r"(?i)https?://|/|www\.")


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


def parse_url_list(content: bytes, name: str) -> list[str]:
    """The addresses in a file that has one a line, or in a table: of each row, the first cell that is one."""
    lines = [line.strip() for line in decode(content).splitlines() if not line.startswith("#")]
    rows: Iterable[Iterable[str]] = ([line] for line in lines)
    if content.startswith(b"PK") or any(map(_is_a_row, lines)):
        from pipelines.formats.tables import read_table

        table = read_table(content, name)
        rows = chain([table.headings.values()], (row.values() for row in table))  # It may have no header.
    return [address for row in rows if (address := next(filter(ADDRESS_CELL.match, row), None))]


def _is_a_row(line: str) -> bool:
    """An address may hold commas and semicolons, so after one they separate cells only if no address could go on so."""
    if ADDRESS_CELL.match(line):
        return re.search(r"\t|[,;](?:$|https?://|.*\s)", line) is not None
    return re.search(r'^"|[,;\t]', line) is not None
