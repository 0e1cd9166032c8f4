"""Taking pictures, files and scripts from hosts that the options do not name."""

import socket

from turbohtml import Document

from pipelines.http.urls import endpoint
from pipelines.sdk.context import Reach

NO_MEDIA = "script[src], link[href], iframe[src], frame[src], img:is(.avatar, [height='1'], [height='0'])[src]"


def may_use_other_hosts(option: str, site: str) -> bool:
    """Return whether the crawl may contact other hosts. By default only a site that is itself public lets it.

    A private site's pages must not tell outsiders what they hold, even by the names that are looked up.
    """
    if option != "auto":
        return option == "always"
    host, port = endpoint(site)
    try:
        addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)}
    except (OSError, UnicodeError):
        return False
    return all(Reach().allows(host, port, address) for address in addresses)


def media_among(embedded: set[str], page: Document) -> set[str]:
    """Return those of a page's embedded references that name a host, and are no script, style, frame or avatar."""
    named = {reference for reference in embedded if reference.startswith(("http://", "https://", "//"))}
    return named and named - {
        (each.attr("src") or each.attr("href") or "").partition("#")[0] for each in page.select(NO_MEDIA)
    }
