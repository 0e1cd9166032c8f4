"""Text and JSON in the one form that SQLite and PostgreSQL both store, and give back alike."""

import re
from collections.abc import Mapping
from decimal import Decimal
from hashlib import blake2b
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import orjson

from projects.errors import CpfError

MAX_URI = 16_000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable_text(text: str) -> str:
    """Return the text with NUL and lone surrogates replaced by U+FFFD."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)


def storable_uri(uri: str) -> str:
    """Return the URI with NUL and lone surrogates percent-encoded, so that different URIs stay different."""
    if uri.isascii() and "\0" not in uri:
        return uri
    return UNSTORABLE.sub(lambda found: quote(found[0], errors="surrogatepass"), uri)


def checked_uri(uri: str) -> str:
    if not 0 < len(uri) <= MAX_URI:
        raise CpfError(f"A URI has 1 to {MAX_URI:,} characters, and this one has {len(uri):,}.")
    return storable_uri(uri)


def uri_key(uri: str) -> str:
    """Return the hash that a URI is indexed by, since PostgreSQL cannot index long text."""
    return blake2b(uri.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def storable_json(value: object) -> str:
    """Return JSON with sorted keys. NaN and infinities become null, dates ISO text, and sets sorted lists."""
    try:
        encoded = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        if b"\\u0000" not in encoded:
            return encoded.decode()
    except TypeError:
        pass
    try:
        return orjson.dumps(_plain(value), option=orjson.OPT_SORT_KEYS).decode()
    except (TypeError, RecursionError) as error:
        raise CpfError(f"This cannot be stored as JSON: {error}.") from None


def _plain(value: Any) -> Any:
    match value:
        case str() | Decimal() | PurePath():
            return storable_text(str(value))
        case Mapping():
            return {storable_text(str(key)): _plain(member) for key, member in value.items()}
        case list() | tuple():
            return [_plain(member) for member in value]
        case set() | frozenset():
            return sorted(map(_plain, value), key=str)
        case int() if abs(value) >= 2**63:
            return str(value)
    return value
