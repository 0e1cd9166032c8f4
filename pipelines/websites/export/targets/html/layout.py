"""The layout of HTML pages, which a project's resource can replace. A template engine would be too slow."""

import re
from collections.abc import Mapping

from pipelines.websites.export.targets.base import THEME
from projects.errors import CpfError

PLACEHOLDERS = (
    "language", "head", "root", "site_name", "menu", "trail", "byline", "title", "image", "content", "terms",
    "children", "comments", "browse", "neighbours", "footer",
)  # fmt: skip
FIELD = "fields."
_PLACEHOLDER = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")


class PageLayout:
    """A page with placeholders such as `{{ title }}`. With no text it is the theme's own."""

    def __init__(self, text: str = "") -> None:
        self.pieces = _PLACEHOLDER.split(text or (THEME / "page.html").read_text("utf-8"))

    def filled(self, values: Mapping[str, str]) -> str:
        pieces = self.pieces.copy()
        pieces[1::2] = [values.get(name, "") for name in pieces[1::2]]
        return "".join(pieces)


def read_layout(name: str, content: bytes) -> str:
    """Return a resource's text, if it can serve as the layout."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CpfError(f"The layout {name} is not text in UTF-8. Save it in that encoding.") from None
    used = _PLACEHOLDER.findall(text)
    if unknown := next((each for each in used if each not in PLACEHOLDERS and not each.startswith(FIELD)), ""):
        raise CpfError(
            f"The layout {name} has {{{{ {unknown} }}}}, which is no placeholder."
            f" Use {', '.join(PLACEHOLDERS)} or {FIELD}NAME."
        )
    if "content" not in used:
        raise CpfError(f"The layout {name} has no {{{{ content }}}}, so every page would be empty.")
    return text
