"""The tags and attributes that extracted content may have."""

import re
from functools import lru_cache

import nh3
from turbohtml import Element

from pipelines.html.page import anchor

_SIZE = "width height"
_CELL = "colspan rowspan headers scope abbr"
_PLAYER = f"src controls loop muted poster preload {_SIZE}"
_PLAIN_TAGS = """abbr address b bdi bdo br caption cite code dd dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6
    hr i kbd mark p picture rp rt ruby s samp small span strong sub summary sup table tbody tfoot thead tr u ul var
    wbr"""
_HTML = dict.fromkeys(_PLAIN_TAGS.split(), "") | {
    "a": "href hreflang download", "area": "href alt shape coords", "audio": _PLAYER, "blockquote": "cite",
    "col": "span", "colgroup": "span", "del": "cite datetime", "details": "open", "embed": f"src type {_SIZE}",
    "iframe": f"src allow allowfullscreen {_SIZE}", "img": f"src srcset sizes alt usemap {_SIZE}",
    "ins": "cite datetime", "li": "value", "map": "name", "object": f"data type {_SIZE}", "ol": "start type reversed",
    "param": "name value", "pre": "class", "q": "cite", "source": "src srcset sizes type media", "td": _CELL,
    "th": _CELL, "time": "datetime", "track": "src kind srclang label default", "video": _PLAYER,
}  # fmt: skip
_SVG_TAGS = """svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath title desc
    marker linearGradient radialGradient stop clipPath mask pattern image"""
_SVG_ATTRIBUTES = f"""{_SIZE} viewBox preserveAspectRatio x y dx dy x1 y1 x2 y2 cx cy r rx ry d points transform href
    style fill fill-opacity fill-rule clip-path clip-rule mask opacity stroke stroke-width stroke-linecap
    stroke-linejoin stroke-dasharray stroke-opacity text-anchor dominant-baseline font-family font-size font-style
    font-weight offset stop-color stop-opacity gradientUnits gradientTransform patternUnits marker-start marker-mid
    marker-end markerWidth markerHeight refX refY orient"""
_MATH_TAGS = """math semantics annotation mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom
    menclose mfenced msub msup msubsup munder mover munderover mmultiscripts mprescripts none mtable mtr mtd"""
_MATH_ATTRIBUTES = "display mathvariant encoding stretchy fence accent linethickness columnalign open close notation"
_ALLOWED = {
    tag: set(attributes.split())
    for tag, attributes in (
        dict.fromkeys(_SVG_TAGS.split(), _SVG_ATTRIBUTES) | dict.fromkeys(_MATH_TAGS.split(), _MATH_ATTRIBUTES) | _HTML
    ).items()
}
_UNLISTED_WITH_ID = f"[id]:not(svg *, {', '.join(_ALLOWED)})"
_UNLISTED = f":not({', '.join(_HTML)}, script, style, template, svg, math, svg *, math *)"
_SCHEME = re.compile(r' (?:href|src|data)="([a-zA-Z][\w+.-]{0,30}):')
_IGNORED_IN_URLS = re.compile(r"[\x00-\x20]")
_SCRIPTS = frozenset(["javascript", "vbscript", "livescript", "jscript", "mocha", "blob", "filesystem", "view-source"])


@lru_cache(maxsize=64)
def _cleaner(schemes: frozenset[str]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=set(_ALLOWED),
        attributes=_ALLOWED | {"*": {"id", "title", "lang", "dir"}},
        url_schemes=nh3.ALLOWED_URL_SCHEMES | schemes,
        link_rel=None,
    )


def sanitise(content: Element) -> str:
    """What the element holds, as HTML that runs nothing. Unknown tags give way to their text and their anchors."""
    for unknown in content.select(_UNLISTED_WITH_ID):
        unknown.insert_before(anchor(unknown.attr("id") or ""))
    # The cleaner would drop, with all that it holds, an element that only shares a name with SVG or MathML: `list`.
    content.strip_tags(_UNLISTED)
    # A data: address is a picture on an image, but can be a whole page, with scripts, on anything else.
    for element in content.select(":not(img, source, image):is([href*=','], [src*=','], [data*=','])"):
        for name in ("href", "src", "data"):
            if _IGNORED_IN_URLS.sub("", element.attr(name) or "").lower().startswith("data:"):
                del element.attrs[name]
    markup = content.inner_html
    # Links may open any program, as `man:` and `irc:` do, unless they run in the page.
    schemes = {scheme.lower() for scheme in _SCHEME.findall(markup)} - _SCRIPTS - nh3.ALLOWED_URL_SCHEMES
    return _cleaner(frozenset(schemes)).clean(markup).strip()
