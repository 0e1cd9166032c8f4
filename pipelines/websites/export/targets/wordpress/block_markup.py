"""What all blocks are made of."""

import re
from html import escape

import orjson
from turbohtml import Element, Text

from pipelines.html.page import ANY_BLOCK, children_of

# What the editor's text fields would lose, or cannot show.
_RICH = "audio, embed, iframe, map, math, object, picture, svg, video"
NOT_TEXT = f"{ANY_BLOCK}, {_RICH}"
_SPACE = " \t\f\v"
_VERBATIM = re.compile(r"(?s)(<pre\b.*?</pre>)")
_VERBATIM_OR_TEXT = re.compile(rf'{_VERBATIM.pattern}|(<(?:"[^"]*"|[^">])*>)|([^<]+)')


def shielded(content: str) -> str:
    """Return the HTML so spelled that WordPress makes no line break of a newline, no shortcode, no dash of `--`."""

    def shield(found: re.Match[str]) -> str:
        return found[0] if found[2] else found[0].replace("[", "&#91;").replace("--", "-&#45;" if found[3] else "--")

    pieces = _VERBATIM.split(content)
    pieces[::2] = map(_unbroken, pieces[::2])
    content = "".join(pieces)
    return _VERBATIM_OR_TEXT.sub(shield, content) if "[" in content or "--" in content else content


def _unbroken(markup: str) -> str:
    first, *others = markup.replace("\r", "\n").split("\n")
    if not others:
        return first
    inner = filter(None, (line.strip(_SPACE) for line in others[:-1]))
    return " ".join([first.rstrip(_SPACE), *inner, others[-1].lstrip(_SPACE)])


def block(name: str, markup: str, **attributes: object) -> str:
    said = {key: value for key, value in attributes.items() if value is not None}
    return f"<!-- wp:{name} {orjson.dumps(said).decode() + ' ' if said else ''}-->\n{markup}\n<!-- /wp:{name} -->"


def id_of(element: Element) -> str:
    return f' id="{escape(name)}"' if (name := element.attr("id")) else ""


def text_of(element: Element) -> str:
    return shielded(element.inner_html.strip(" \t\r\n"))


def parts_of(element: Element) -> list[Element] | None:
    """Return its child elements; None if it has text beside them."""
    return (
        None if any(isinstance(each, Text) and each.data.strip() for each in element.children) else children_of(element)
    )
