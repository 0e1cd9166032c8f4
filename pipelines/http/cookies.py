"""Cookies as browsers export them. Everywhere else a cookie is a line of a Netscape cookies file, as curl keeps it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from typing import Any

HTTP_ONLY = "#HttpOnly_"
FORMATS = "Export the cookies as a Netscape cookies.txt, or as JSON"


def parse_cookies(text: str) -> list[str]:
    """Read a Netscape cookies file, or the JSON of browser extensions and Playwright. Raises ValueError."""
    text = text.strip()
    if text.startswith(("[", "{")):
        try:
            parsed = json.loads(text)
            return [_from_json(cookie) for cookie in (parsed["cookies"] if isinstance(parsed, dict) else parsed)]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ValueError(f"The JSON is not a list of cookies with domain, name and value. {FORMATS}") from None
    cookies = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip().removeprefix(HTTP_ONLY)
        if line and not line.startswith("#"):
            fields = line.split("\t") if "\t" in line else line.split(None, 6)  # Editors turn tabs into spaces.
            if len(fields) not in (6, 7) or fields[1].upper() not in ("TRUE", "FALSE"):
                raise ValueError(f"Line {number} is not a cookie. {FORMATS}")
            domain, subdomains, path, secure, expires, name, value = (*fields, "")[:7]
            seconds = expires.partition(".")[0]
            expiry = int(seconds) if seconds.isdecimal() else 0
            cookies.append(
                _line(domain, subdomains.upper() == "TRUE", path, secure.upper() == "TRUE", expiry, name, value)
            )
    return cookies


def _from_json(cookie: dict[str, Any]) -> str:
    domain = cookie["domain"]
    subdomains = not cookie.get("hostOnly", not domain.startswith("."))
    expiry = max(0, int(cookie.get("expirationDate") or cookie.get("expires") or 0))
    path, secure = cookie.get("path", "/"), bool(cookie.get("secure"))
    return _line(domain, subdomains, path, secure, expiry, cookie["name"], cookie["value"])


def _line(domain: str, subdomains: bool, path: str, secure: bool, expiry: int, name: str, value: str) -> str:
    line = "\t".join((domain, str(subdomains).upper(), path, str(secure).upper(), str(expiry), name, value))
    return line.encode().decode("latin-1")


def is_for(cookie: str, host: str) -> bool:
    """Return whether a browser would send the cookie to the host."""
    domain, subdomains = cookie.removeprefix(HTTP_ONLY).split("\t")[:2]
    domain = domain.lstrip(".").lower()
    return host == domain or (subdomains == "TRUE" and host.endswith(f".{domain}"))


def has_expired(cookie: str) -> bool:
    return 0 < int(cookie.split("\t")[4]) < time.time()


def by_identity(cookies: Iterable[str]) -> dict[str, str]:
    """Return the cookies by what a later one must share to replace them: domain, path and name."""
    rows = ((cookie, cookie.removeprefix(HTTP_ONLY).split("\t")) for cookie in cookies)
    return {" ".join((fields[0], fields[2], fields[5])): cookie for cookie, fields in rows}
