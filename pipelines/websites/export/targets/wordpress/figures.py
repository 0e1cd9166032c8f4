"""The blocks that are figures: pictures, galleries, players and tables. Each gives None for what it cannot hold."""

import copy
import re
from html import escape

from turbohtml import Element

from pipelines.html.page import children_of
from pipelines.websites.export.targets.wordpress.block_markup import NOT_TEXT, block, id_of, parts_of, shielded, text_of

_WRAPPERS = ("div", "p", "ul", "li")
_PLAYER_SWITCHES = {"video": ("controls", "loop", "muted"), "audio": ("loop",)}


def figure_block(holder: Element) -> str | None:
    """Return the block for a figure or a paragraph that holds one picture, player or table, or several figures."""
    if not (parts := _contents(holder)):
        return None
    label = parts.pop() if parts[-1].tag == "figcaption" else None
    if not parts or (caption := _caption(label)) is None:
        return None
    if len(parts) > 1 or parts[0].tag == "figure":
        return _gallery(holder, parts, caption)
    if parts[0].tag == "table":
        return None if holder.attrs or set(parts[0].attrs) - {"id"} else table_block(parts[0], label)
    return (_player if parts[0].tag in _PLAYER_SWITCHES else _image)(holder, parts[0], caption)


def _contents(holder: Element) -> list[Element] | None:
    """Return what it holds, less the bare wrappers that themes put around pictures; None if it also has text."""
    if (parts := parts_of(holder)) is None:
        return None
    nested = [_contents(each) if each.tag in _WRAPPERS and not each.attrs else [each] for each in parts]
    return None if None in nested else [each for group in nested for each in group or () if each.tag != "br"]


def _caption(caption: Element | None) -> str | None:
    """Return a caption as the editor saves it, which is without its id."""
    if caption is None:
        return ""
    if (parts := parts_of(caption)) and len(parts) == 1 and parts[0].tag == "p":
        caption = parts[0]
    if set(caption.attrs) - {"id"} or caption.select_one(NOT_TEXT):
        return None
    return f'<figcaption class="wp-element-caption">{text}</figcaption>' if (text := text_of(caption)) else ""


def _image(holder: Element, image: Element, caption: str) -> str | None:
    address = ""
    if image.tag == "a" and not set(image.attrs) - {"href", "title"} and len(inner := parts_of(image) or []) == 1:
        address, image = image.attr("href") or "", inner[0]
    if image.tag != "img" or not image.attr("src") or set(image.attrs) & {"id", "usemap"}:
        return None
    said = {name: image.attr(name) or "" for name in ("src", "alt", "title", "width", "height")}
    size = {name: int(said[name]) for name in ("width", "height") if re.fullmatch(r"[1-9]\d{0,4}", said[name])}
    kept = ["src", "alt", *size, *(["title"] if said["title"] else [])]
    markup = "<img " + " ".join(f'{name}="{escape(said[name])}"' for name in kept) + "/>"
    markup = f'<a href="{escape(address)}">{markup}</a>' if address else markup
    classes = "wp-block-image is-resized" if size else "wp-block-image"
    figure = f'<figure{id_of(holder)} class="{classes}">{shielded(markup)}{caption}</figure>'
    return block("image", figure, **size, linkDestination="custom" if address else None)


def _gallery(holder: Element, parts: list[Element], caption: str) -> str | None:
    """Return the block for a figure of several pictures. A gallery sizes its pictures itself."""
    if holder.tag != "figure" or any(each.tag != "figure" or set(each.attrs) - {"id"} for each in parts):
        return None
    figures = list(map(copy.deepcopy, parts))
    for image in (each for figure in figures for each in figure.select("img")):
        for name in {"width", "height"}.intersection(image.attrs):
            del image.attrs[name]
    images = [figure_block(each) or "" for each in figures]
    if not all(each.startswith("<!-- wp:image") for each in images):
        return None
    inner = "\n\n".join(images) + caption.replace('class="', 'class="blocks-gallery-caption ', 1)
    classes = "wp-block-gallery has-nested-images columns-default is-cropped"
    return block("gallery", f'<figure{id_of(holder)} class="{classes}">{inner}</figure>', linkTo="none")


def _player(holder: Element, player: Element, caption: str) -> str | None:
    tag = player.tag
    if not player.attr("src") or "id" in player.attrs or parts_of(player) != []:
        return None
    switches = [name for name in _PLAYER_SWITCHES[tag] if name in player.attrs] + ["controls"] * (tag == "audio")
    addresses = [f'{name}="{escape(url)}"' for name in ("poster", "src") if (url := player.attr(name))]
    markup = shielded(f"<{tag} {' '.join(switches + addresses)}></{tag}>")
    return block(tag, f'<figure{id_of(holder)} class="wp-block-{tag}">{markup}{caption}</figure>')


def table_block(table: Element, label: Element | None = None) -> str | None:
    """Return the block for a table whose cells hold only text, and span no others."""
    sections = children_of(table)
    if sections and sections[0].tag == "caption" and label is None:
        label = sections.pop(0)
    names = [each.tag for each in sections]
    is_plain = names and names == [name for name in ("thead", "tbody", "tfoot") if name in names]
    if not is_plain or (caption := _caption(label)) is None or table.select_one(":is(thead, tbody, tfoot, tr)[id]"):
        return None
    markup = []
    for section in sections:
        rows = list(map(_row, children_of(section)))
        if not rows or not all(rows):
            return None
        markup.append(f"<{section.tag}>{''.join(rows)}</{section.tag}>")
    figure = f'<figure{id_of(table)} class="wp-block-table"><table>{"".join(markup)}</table>{caption}</figure>'
    return block("table", figure, hasFixedLayout=False)


def _row(row: Element) -> str:
    cells = list(map(_cell, children_of(row)))
    return f"<tr>{''.join(filter(None, cells))}</tr>" if cells and all(cells) else ""


def _cell(cell: Element) -> str | None:
    parts = parts_of(cell)
    inner = parts[0] if parts and len(parts) == 1 and parts[0].tag == "p" and not parts[0].attrs else cell
    if set(cell.attrs) - ({"scope"} if cell.tag == "th" else set()) or inner.select_one(NOT_TEXT):
        return None
    scope = f' scope="{escape(value)}"' if (value := cell.attr("scope")) else ""
    return f"<{cell.tag}{scope}>{text_of(inner)}</{cell.tag}>"
