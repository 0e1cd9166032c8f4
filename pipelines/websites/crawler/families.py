"""Families of URLs: those of one shape, such as `/tag/*` or `/doku.php?do=edit&id=*`."""

import re
from urllib.parse import unquote_plus

# A parameter of one of these names says what to do, so its value belongs to the shape.
VERB = re.compile(r"(?i)action|act|do|op|cmd|task|mode|view|func|function|format|output|feed|tmpl|template|layout|type")
_WORD = re.compile(r"[A-Za-z][\w.-]{0,30}")
_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)")
_LAST_NAME = re.compile(r"(?<=/)[^/]+(?=/?$)")


def split_url(url: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the URL's path, and its parameters decoded. One without `=` is a value with no name."""
    address, _, query = url.partition("?")
    parts = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    pairs = [
        (unquote_plus(name), unquote_plus(value)) if sign else ("", unquote_plus(name)) for name, sign, value in parts
    ]
    return "/" + "".join(address.split("/", 3)[3:]), pairs


def family_of(url: str) -> str:
    """Return the URL's path and query, with `*` for whatever tells it from its siblings."""
    path, pairs = split_url(url)
    path = _NUMBER.sub("*", path)
    if not pairs:
        return _LAST_NAME.sub("*", path)
    return f"{path}?{'&'.join(sorted({_shape(name, value) for name, value in pairs}))}"


def _shape(name: str, value: str) -> str:
    if not name:
        return "*"
    return f"{name}={value if VERB.fullmatch(name) and _WORD.fullmatch(value) else '*'}"
