"""Markdown, plain text, and text that is data."""

import re
from functools import cache
from html import escape
from typing import Any

from pipelines.formats.documents.parts import Converted, lines
from pipelines.sdk import Item, ItemError

_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+)\r?\n(\w+ ?[:=].*?)\r?\n\1\r?\n")
_PROPERTY = re.compile(r"""(?m)^(title|author|date|modified) ?[:=] *(["']?)(.*?)\2\s*$""")


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    return MarkdownIt().enable(["table", "strikethrough"]).use(footnote_plugin).use(deflist_plugin)


def convert_markdown(item: Item) -> Converted:
    matter = _FRONT_MATTER.match(text := _text_of(item))
    properties: dict[str, object] = {name: value for name, _, value in _PROPERTY.findall(matter[2] if matter else "")}
    return Converted(_markdown().render(text[matter.end() if matter else 0 :]), properties)


def convert_plain(item: Item) -> Converted:
    return Converted(paragraphs(_text_of(item)))


def convert_code(item: Item) -> Converted:
    return Converted(f"<pre>\n{escape(_text_of(item))}</pre>")


def paragraphs(text: str) -> str:
    """Return a paragraph for each run of lines. One that is laid out with spaces or tabs stays preformatted."""
    blocks = (block for block in re.split(r"\n\s*\n", "\n".join(text.splitlines())) if block.strip())
    return "".join(
        f"<pre>\n{escape(block)}</pre>" if re.search(r"\t|\S   +\S|\n  ", block) else f"<p>{lines(block.strip())}</p>"
        for block in blocks
    )


def _text_of(item: Item) -> str:
    if "\0" in item.text:
        raise ItemError("The file is not text: it has NUL characters.")
    return item.text
