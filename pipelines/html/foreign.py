"""The tags and attributes of SVG and MathML that content may have, and what becomes of the text in other tags."""

from html import escape

from turbohtml import Element, Namespace, Text

from pipelines.html.page import children_of, line_of, matches_in

_SVG_TAGS = """svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath altGlyph title
    desc marker linearGradient radialGradient stop clipPath mask pattern image switch foreignObject"""
_SVG_ATTRIBUTES = """width height viewBox preserveAspectRatio x y dx dy x1 y1 x2 y2 cx cy r rx ry d points transform
    href xlink:href style fill fill-opacity fill-rule clip-path clip-rule mask opacity stroke stroke-width
    stroke-linecap stroke-linejoin stroke-dasharray stroke-opacity text-anchor dominant-baseline font-family font-size
    font-style font-weight offset stop-color stop-opacity gradientUnits gradientTransform patternUnits marker-start
    marker-mid marker-end markerWidth markerHeight refX refY orient systemLanguage requiredExtensions"""
SVG_STYLES = f"""{_SVG_ATTRIBUTES} alignment-baseline baseline-shift font-stretch isolation marker mix-blend-mode
    paint-order shape-rendering stroke-dashoffset stroke-miterlimit transform-box transform-origin vector-effect
    visibility word-spacing writing-mode background max-width""".split()
_MATH_TAGS = """math semantics annotation mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom
    menclose mfenced msub msup msubsup munder mover munderover mmultiscripts mprescripts none mtable mtr mtd
    maction merror mlabeledtr mlongdiv mscarries mscarry msgroup msline msrow mstack"""
_MATH_ATTRIBUTES = "display mathvariant encoding stretchy fence accent linethickness columnalign open close notation"
# Content MathML gives a formula's meaning. Only a script can draw it, but it is often the formula's only form.
_CONTENT_TAGS = """abs and apply approx arccos arccosh arccot arccoth arccsc arccsch arcsec arcsech arcsin arcsinh
    arctan arctanh arg bind bvar card cartesianproduct cbytes ceiling cerror ci cn codomain complexes compose condition
    conjugate cos cosh cot coth cs csc csch csymbol curl declare degree determinant diff divergence divide domain
    domainofapplication emptyset eq equivalent eulergamma exists exp exponentiale factorial factorof false floor fn
    forall gcd geq grad gt ident image imaginary imaginaryi implies in infinity int integers intersect interval inverse
    lambda laplacian lcm leq limit list ln log logbase lowlimit lt matrix matrixrow max mean median min minus mode
    moment momentabout naturalnumbers neq not notanumber notin notprsubset notsubset or otherwise outerproduct
    partialdiff pi piece piecewise plus power primes product prsubset quotient rationals real reals reln rem root
    scalarproduct sdev sec sech selector sep set setdiff sin sinh subset sum tan tanh tendsto times transpose true
    union uplimit variance vector vectorproduct xor"""
_CONTENT_ATTRIBUTES = "type base cd closure order"
SVG = dict.fromkeys(_SVG_TAGS.split(), _SVG_ATTRIBUTES)
MATHML = dict.fromkeys(_CONTENT_TAGS.split(), _CONTENT_ATTRIBUTES) | dict.fromkeys(_MATH_TAGS.split(), _MATH_ATTRIBUTES)

_NO_TEXT = ("script", "style", "template", "metadata")
_TOKENS = "mi, mn, mo, ms, mtext"  # A browser draws no other text of a formula.


def rescue_text(root: Element) -> None:
    """Move the text of a drawing or a formula out of the tags that are not listed, which go with all that they hold."""
    for element in [each for each in root.iter_elements(_NO_TEXT) if each.namespace is not Namespace.HTML]:
        element.extract()
    for element in list(root.iter_elements(include_self=True)):
        if element.tag == "a":
            continue
        if element.namespace is Namespace.SVG:
            _rescue_in_drawing(element)
        elif element.namespace is Namespace.MATHML:
            _rescue_in_formula(element)


def _rescue_in_drawing(element: Element) -> None:
    if element.tag == "switch":
        # An HTML label replaces the text of its plain alternative, which is often cut short, but needs no styles.
        choices = {each.tag: each for each in children_of(element)}
        if (label := choices.get("foreignObject")) and (plain := choices.get("text")):
            plain.text = line_of(label) or plain.text
            label.extract()
    elif element.tag not in SVG:
        # No browser draws its text, as that of Inkscape's `flowRoot`. Nor does it draw a description.
        element.tag, element.text = "desc", " ".join(element.stripped_strings)
        element.attrs.clear()
        if not element.text:
            element.extract()
        elif isinstance(parent := element.parent, Element) and parent.tag == "switch":
            parent.append(element.extract())  # A browser draws only the first choice.


def _rescue_in_formula(element: Element) -> None:
    if element.tag == "math":
        if not element.select_one("*") and not element.text.strip() and (text := element.attr("alttext")):
            element.insert_adjacent_html("beforeend", f"<mtext>{escape(text)}</mtext>")
    elif element.tag in ("mglyph", "malignmark"):
        element.replace_with(Text(element.attr("alt") or ""))
    elif element.tag == "annotation-xml":
        _show_or_drop(element)
    elif element.tag not in MATHML:
        element.tag = "mrow"  # That is how a browser draws it.


def _show_or_drop(annotation: Element) -> None:
    """Put another form of a formula first, where a browser draws it, if the first is empty or has nothing to draw."""
    first = (annotation.parent and annotation.parent.select_one("*")) or annotation
    if (
        first is annotation
        or not (first.text.strip() or first.select_one("img, svg"))
        or (annotation.select_one(_TOKENS) and not matches_in(first, _TOKENS))
    ):
        is_mathml = all(each.namespace is Namespace.MATHML for each in children_of(annotation))
        annotation.tag = "mrow" if is_mathml else "mtext"
        annotation.attrs.clear()
        if first is not annotation:
            first.insert_before(annotation)
    else:
        annotation.extract()
