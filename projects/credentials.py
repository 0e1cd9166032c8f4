"""Noticing a credential in text that is about to be stored in the clear."""

import re

_IN_URL = re.compile(r"(?i)://(?:[^/?#@:\s]*:[^/?#\s]*@|\S*[?&;](?:password|passwd|pwd)=[^&;\s])")
_NAME = re.compile(
    r"(?i)auth(?!or(?!i))|cookie|credential|passw|secret|session|signature|token|(?<![a-z])(?:api)?key\b"
)


def has_password(text: str) -> bool:
    """Return whether the text holds a URL with a password in it."""
    return any(_IN_URL.search(word[:2000]) for word in text.split() if "://" in word)


def names_a_credential(name: str) -> bool:
    """Return whether a header or a form's field with this name is likely to carry a credential."""
    return _NAME.search(name) is not None
