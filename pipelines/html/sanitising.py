"""The tags and attributes that extracted content may have."""

import re
from functools import lru_cache

from turbohtml import Element, Namespace
from turbohtml.clean import DEFAULT_CSS_PROPERTIES, OnDisallowed, Policy, Sanitizer

from pipelines.html.foreign import MATHML, SVG, SVG_STYLES, rescue_text
from pipelines.html.links import addresses_in
from pipelines.html.page import anchor, outermost

_SIZE = "width height"
_CELL = "colspan rowspan headers scope abbr"
_PLAYER = f"src controls loop muted poster preload {_SIZE}"
_PLAIN_TAGS = """abbr address b bdi bdo br caption cite code dd dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6
    hr i kbd mark p picture rp rt ruby s samp small span strong sub summary sup table tbody tfoot thead tr u ul var
    wbr"""
_HTML = dict.fromkeys(_PLAIN_TAGS.split(), "") | {
    "a": "href xlink:href hreflang download", "area": "href alt shape coords", "audio": _PLAYER, "blockquote": "cite",
    "col": "span", "colgroup": "span", "del": "cite datetime", "details": "open", "embed": f"src type {_SIZE}",
    "iframe": f"src allow allowfullscreen {_SIZE}", "img": f"src srcset sizes alt usemap {_SIZE}",
    "ins": "cite datetime", "li": "value", "map": "name", "object": f"data type {_SIZE}", "ol": "start type reversed",
    "param": "name value", "pre": "class", "q": "cite", "source": "src srcset sizes type media", "td": _CELL,
    "th": _CELL, "time": "datetime", "track": "src kind srclang label default", "video": _PLAYER,
}  # fmt: skip
_FOREIGN = MATHML | SVG
# The library refuses embeds and a drawing's titles, so these pass through it under other names.
_ALIASES = {tag: f"cpf-{tag}" for tag in ("embed", "iframe", "object", "title")}
_REAL_NAMES = {alias: tag for tag, alias in _ALIASES.items()}
_ALLOWED = {_ALIASES.get(tag, tag): frozenset(attributes.split()) for tag, attributes in (_FOREIGN | _HTML).items()}
_ADDRESSES = frozenset(["href", "xlink:href", "src", "data", "srcset", "poster", "cite"])
_WITH_ADDRESSES = {tag: names for tag, attributes in _ALLOWED.items() if (names := attributes & _ADDRESSES)}
_SCHEME = re.compile(r"[a-z][\w+.-]{0,30}")
_IGNORED_IN_URLS = re.compile("[^!-~]")  # In a scheme: by the library, and some of them by browsers or by XML.
_SCRIPTS = frozenset(["javascript", "vbscript", "livescript", "jscript", "mocha", "blob", "filesystem", "view-source"])


@lru_cache(maxsize=64)
def _sanitiser(schemes: frozenset[str]) -> Sanitizer:
    policy = Policy(
        tags=frozenset(_ALLOWED),
        attributes=_ALLOWED | {"*": frozenset(["id", "title", "lang", "dir"])},
        url_schemes=schemes,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(["script", "style", "template"]),
        css_properties=DEFAULT_CSS_PROPERTIES.union(SVG_STYLES),
        xml=True,  # Otherwise it would show a misplaced tag, such as a `col` outside a table, as text.
    )
    return Sanitizer(policy)


def sanitise(content: Element) -> str:
    """Return what the element holds, as HTML that runs nothing. Unknown tags give way to their text and anchors.

    No raw text or comment is left, and all else is escaped, so parsing the result can make no other tag of it.
    """
    for element in content.select("[id]"):
        if element.tag not in _HTML and element.namespace is Namespace.HTML:
            element.insert_before(anchor(element.attr("id") or ""))
    for root in outermost(content.iter_elements(("svg", "math"))):
        rescue_text(root)
    for element in list(content.iter_elements((*_FOREIGN, *_ALIASES, *_REAL_NAMES))):
        if element.tag not in (_HTML if element.namespace is Namespace.HTML else _FOREIGN):
            element.unwrap()
        elif element.tag in _ALIASES:
            if element.tag == "iframe":
                element.clear()
            element.tag = _ALIASES[element.tag]
    safe = _sanitiser(_schemes_in(content)).sanitize_node(content)
    for element in list(safe.iter_elements(tuple(_REAL_NAMES))):
        element.tag = _REAL_NAMES[element.tag]
    return safe.inner_html.strip()


def _schemes_in(content: Element) -> frozenset[str]:
    """Return the schemes to allow. Links may open any program, as `man:` and `irc:` do, unless they run in the page.

    A `data:` address is a picture on an image, but can be a whole page, with scripts, on anything else. There it goes.
    """
    schemes = {"http", "https"}
    for element in content.iter_elements(tuple(_WITH_ADDRESSES)):
        for name in _WITH_ADDRESSES[element.tag]:
            for address in addresses_in(name, value) if ":" in (value := element.attr(name) or "") else ():
                if address.startswith(("http:", "https:")):
                    continue
                scheme = _IGNORED_IN_URLS.sub("", address).partition(":")[0].lower()
                if scheme == "data" and element.tag not in ("img", "source", "image") and name != "poster":
                    del element.attrs[name]
                elif _SCHEME.fullmatch(scheme):
                    schemes.add(scheme)
    return frozenset(schemes - _SCRIPTS)
