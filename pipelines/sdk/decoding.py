"""Bytes to text, as browsers do it."""

import codecs
import re
from contextlib import suppress

from pipelines.sdk.content_types import HTML

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.:-]+)|@charset "([\w.:-]+)""")


def decode(content: bytes, media_type: str = "", charset: str = "") -> str:
    """Return the content as text.

    A byte order mark decides, then the charset, then what the content declares, then what it looks like.
    """
    if content.isascii() and b"\x1b" not in content and b"\0" not in content:
        return content.decode()
    from turbohtml.detect import detect

    from pipelines.sdk.markup import parse_html

    if media_type == HTML:
        charset = parse_html(content, charset).encoding or ""
    elif not charset and (declared := _DECLARED.match(content)):
        charset = (declared[1] or declared[2]).decode()
    if charset and not content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(LookupError, ValueError):
            return content.decode(f"whatwg-{charset}")
    return content.decode(detect(content).codec or "utf-8", "replace").removeprefix("\ufeff")
