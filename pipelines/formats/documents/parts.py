"""What a converter gives, and the parts that several converters build it from."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from pipelines.sdk import ItemError


class NoTextError(ItemError):
    """The document is only pictures, as a scan is."""


class Member(NamedTuple):
    """A file that lies inside another: an attachment, or a member of an archive."""

    name: str
    content: bytes
    media_type: str


@dataclass
class Converted:
    html: str  # The body, not yet sanitised.
    properties: dict[str, object] = field(default_factory=dict)  # Any of title, author, date and modified, as found.
    members: list[Member] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # What the page does not show.


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def picture(content: bytes, media_type: str, alt: str = "") -> str:
    return f'<img src="{data_url(content, media_type)}" alt="{escape(alt)}">'


def lines(text: str) -> str:
    """Return text as HTML that keeps its line breaks."""
    return escape(text).replace("\n", "<br>")


def join_surrogates(text: str) -> str:
    """Return the text with each pair of UTF-16 code units as one character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def table(rows: Iterable[Sequence[str]]) -> str:
    """Return a table of cells that are HTML already. The first row is its header."""
    header, *body = rows
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in body)
    return (
        f"<table><thead><tr>{''.join(f'<th>{cell}</th>' for cell in header)}</tr></thead><tbody>{cells}</tbody></table>"
    )


def nested_list(items: Iterable[tuple[int, str, str]]) -> str:
    """Return lists from items that each have a depth, the tag of their list, and HTML. With no tag it is no item."""
    markup: list[str] = []
    opened: list[tuple[int, str]] = []
    for depth, tag, content in [*items, (0, "", "")]:
        while opened and (not tag or opened[-1][0] > depth or (opened[-1][0] == depth and opened[-1][1] != tag)):
            markup.append(f"</li></{opened.pop()[1]}>")
        if tag and (not opened or opened[-1][0] < depth):
            opened.append((depth, tag))
            markup.append(f"<{tag}><li>")
        elif tag:
            markup.append("</li><li>")
        markup.append(content)
    return "".join(markup)
