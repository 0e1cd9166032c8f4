"""Hash routes, such as `/#/tides`. A crawl's URLs have no fragments, so there one is `/?cpf-route=/tides`."""

import re
from urllib.parse import quote, unquote

PARAMETER = "cpf-route="
_SPELLED = re.compile(rf"[?&]{PARAMETER}([^&#]*)$")
_SHOWN = re.compile(r"([^#]*)#(!?/.+|![^/].*)")


def split_route(url: str) -> tuple[str, str]:
    """Return the URL that the server is asked for, and the fragment that chooses the route, which may be empty."""
    found = _SPELLED.search(url) if PARAMETER in url else None
    return (url[: found.start()], unquote(found[1])) if found else (url, "")


def as_shown(url: str) -> str:
    """Return a crawl's URL as a browser shows it."""
    page, route = split_route(url)
    return f"{page}#{route}" if route else url


def as_crawled(url: str) -> str:
    """Return a URL as the crawl spells it, if it has a route."""
    if not (found := _SHOWN.fullmatch(url)):
        return url
    return f"{found[1]}{'&' if '?' in found[1] else '?'}{PARAMETER}{quote(found[2], safe='/!*()')}"
