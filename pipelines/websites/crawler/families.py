"""Families of URLs: those of one shape, such as `/tag/*` or `/doku.php?do=*&id=*`."""

import re
from urllib.parse import urlsplit

_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)")
_LAST_NAME = re.compile(r"(?<=/)[^/]+(?=/?$)")


def family_of(url: str) -> str:
    """Return the URL's path and query, with `*` for whatever tells it from its siblings."""
    parts = urlsplit(url)
    path = _NUMBER.sub("*", parts.path)
    if not parts.query:
        return _LAST_NAME.sub("*", path)
    names = sorted({pair.partition("=")[0] if "=" in pair else "*" for pair in parts.query.split("&")})
    return f"{path}?{'&'.join(name if name == '*' else f'{name}=*' for name in names)}"
