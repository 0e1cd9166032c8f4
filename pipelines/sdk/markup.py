"""Converting between bytes, the HTML parser's document, and lxml's tree."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import turbohtml

from pipelines.sdk.content_types import HTML, XHTML
from pipelines.sdk.exceptions import ItemError

if TYPE_CHECKING:
    from lxml.etree import _Element

XHTML_NAMESPACE = "http://www.w3.org/1999/xhtml"
_DECLARATION = f' xmlns="{XHTML_NAMESPACE}"'.encode()
AS_XML = turbohtml.Html(xml=True)
_CONTROLS = bytes([*range(1, 9), 11, 12, *range(14, 32)])
_AS_SPACES = dict.fromkeys(_CONTROLS, " ")
_BYTES_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
# Finds every prefixed name in serialised markup, and some text that looks like one, for a tenth of the cost of a walk.
_MAY_BE_PREFIXED = re.compile(rb':(?!(?<= xml:)lang=")[^\s"<>=:/]+(?:="|/?>| [^\s"<>=]+=")')
_EMPTY_ELEMENT = re.compile(rb"""<(?!(?:br|col|hr|img)[\s/])([\w-]++)((?:[^<>"'/]++|"[^"]*+"|'[^']*+')*+)/>""")
_NOT_LIKE_HTML = re.compile(rb"<(?:[!?]|/br|script|style|[\w-]++:)")


def parse_html(content: bytes, charset: str = "") -> turbohtml.Document:
    """Return the tree that a browser builds. Like a browser, it ignores a charset that it does not know."""
    try:
        document = turbohtml.parse(
            content,
            encoding=charset or None,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
    except (LookupError, ValueError):
        if not charset:
            raise
        return parse_html(content)
    if content.translate(_BYTES_AS_SPACES) != content:
        # XML cannot hold control characters, and dropping them would join words.
        for node in document.descendants:
            if isinstance(node, turbohtml.Text):
                node.data = node.data.translate(_AS_SPACES)
    return document


def to_xhtml(document: turbohtml.Document) -> bytes:
    """Return well-formed XHTML in UTF-8. The document is changed to match."""
    root = document.root
    assert root is not None
    for element in document.select("[xmlns]"):
        del element.attrs["xmlns"]
    _declare_utf8(document)
    markup = root.encode(options=AS_XML)
    if _MAY_BE_PREFIXED.search(markup):
        _drop_prefixes(root)
        markup = root.encode(options=AS_XML)
    if document.select_one("svg, math") and b' xmlns=""' in markup:
        markup = re.sub(rb'(<[^\s<>]+) xmlns=""', rb"\1" + _DECLARATION, markup)
    return b"".join((b"<html", _DECLARATION, memoryview(markup)[len(b"<html") :]))


def to_html(document: turbohtml.Document) -> bytes:
    """Return HTML in UTF-8. The document is changed to match."""
    _declare_utf8(document)
    return document.encode()


def respelled(xhtml: bytes) -> bytes | None:
    """Return the output of `to_xhtml` as HTML, or None if converting it needs a parser.

    Empty elements get end tags, since HTML would read all that follows `<title/>` as the title.
    """
    if xhtml.startswith(b"<html" + _DECLARATION) and not _NOT_LIKE_HTML.search(xhtml):
        return _EMPTY_ELEMENT.sub(lambda found: b"<%b%b></%b>" % found.group(1, 2, 1), xhtml)
    return None


def _declare_utf8(document: turbohtml.Document) -> None:
    for meta in document.select("meta"):
        if "charset" in meta.attrs:
            meta.attrs["charset"] = "utf-8"
        elif (meta.attr("http-equiv") or "").lower() == "content-type":
            meta.attrs["content"] = "text/html; charset=utf-8"


def _drop_prefixes(root: turbohtml.Element) -> None:
    """Rename prefixed elements, such as `o:p` to `o-p`. Browsers treat both as elements that they do not know."""
    for element in [root, *root.select("*")]:
        if ":" in element.tag:
            element.tag = re.sub(r"[^\w.-]", "-", element.tag, flags=re.ASCII)
        foreign = element.namespace != turbohtml.Namespace.HTML
        for name in [name for name in element.attrs if ":" in name]:
            if not (name in ("xml:lang", "xml:space", "xml:base") or (foreign and name == "xlink:href")):
                value = element.attr(name)
                del element.attrs[name]
                if not name.startswith("xmlns:"):
                    with suppress(ValueError):
                        element.attrs[name.replace(":", "-")] = value or ""


def parse_xml(content: bytes, charset: str = "") -> "_Element":
    """Parse XML, without loading external entities. libxml2 refuses entity bombs, and nesting past 2,048 levels."""
    from lxml import etree

    try:
        parser = etree.XMLParser(
            encoding=charset or None, huge_tree=True, resolve_entities="internal", no_network=True, collect_ids=False
        )
        return etree.fromstring(content, parser)
    except (etree.XMLSyntaxError, LookupError) as error:
        raise ItemError(f"This is not well-formed XML: {getattr(error, 'msg', error)}") from None


def parse_xhtml(content: bytes, charset: str = "") -> "_Element":
    """Return a tree without the XHTML namespace, so that `//h1` matches."""
    from lxml import etree

    # Where the root alone declares the namespace, cutting that out saves renaming every element.
    if content.startswith(b"<html" + _DECLARATION):
        content = content.replace(_DECLARATION, b"", 1)
    root = parse_xml(content, charset)
    if named := list(root.iter(f"{{{XHTML_NAMESPACE}}}*")):
        for element in named:
            element.tag = etree.QName(element).localname
        etree.cleanup_namespaces(root)
    return root


def serialise(root: "_Element", media_type: str) -> bytes:
    """Return the tree as UTF-8, in the syntax of its media type."""
    from lxml import etree

    if media_type == HTML:
        return etree.tostring(root, method="html", encoding="utf-8", doctype="<!DOCTYPE html>", with_tail=False)
    if media_type != XHTML:
        return etree.tostring(root.getroottree() if root.getparent() is None else root, encoding="utf-8")
    markup = etree.tostring(root, encoding="utf-8", with_tail=False)
    if root.nsmap.get(None):
        return markup
    return re.sub(rb"<[^\s/>]+", rb"\g<0>" + _DECLARATION, markup, count=1)
