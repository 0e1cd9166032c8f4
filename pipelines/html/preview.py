"""A stored page made fit to be read in a frame."""

from collections.abc import Callable

import nh3

STYLE = """
body { max-width: 52rem; margin: 1.5rem auto; padding: 0 1.25rem; font: 15px/1.55 system-ui, sans-serif; color: #222 }
img { max-width: 100%; height: auto } pre { white-space: pre-wrap } a { color: #2459cf }
table { border-collapse: collapse } td, th { padding: .2rem .5rem; vertical-align: top }
"""


def inert(html: str, embed: Callable[[str], str | None] = lambda _: None) -> str:
    """The page's text and structure, with nothing that runs, fetches or leads elsewhere.

    `embed` gives a data URL for an image's address, or None to leave only its description.
    """

    def keep(element: str, name: str, value: str) -> str | None:
        if name == "src":
            return value if value.startswith("data:image/") else embed(value)
        return None if name == "href" else value

    body = nh3.clean(
        html,
        clean_content_tags={"script", "style", "title"},
        attribute_filter=keep,
        url_schemes={"http", "https", "data"},
        link_rel=None,
    )
    return f'<!DOCTYPE html><meta charset="utf-8"><title>Preview</title><style>{STYLE}</style>{body}'
