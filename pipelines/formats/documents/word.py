"""Word files, by way of mammoth."""

import mammoth
from lxml import etree

from pipelines.formats.documents.ooxml import WORD, Equations, diagram_list, packed, read_parts, read_properties
from pipelines.formats.documents.parts import Converted
from pipelines.sdk import Item, ItemError
from pipelines.sdk.markup import parse_xml

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
r[style-name='Verbatim Char'] => code
r[style-name='Emphasis'] => em
"""
_UNSHOWN = {"word/charts/chart": "charts", "word/embeddings/": "embedded files", "word/afchunk": "imported parts"}


def convert(item: Item) -> Converted:
    parts, equations = read_parts(item.content), Equations()
    if not any(name.startswith("word/document") for name in parts):
        raise ItemError("This is a zip archive, but not a Word file.")
    for name, part in parts.items():
        if name.startswith("word/") and name.endswith(".xml") and b"oMath>" in part:
            equations.take_out(root := parse_xml(part), WORD)
            parts[name] = etree.tostring(root)
    html = mammoth.convert_to_html(packed(parts), style_map=_STYLES, include_embedded_style_map=False).value
    html += "".join(diagram_list(parts[name]) for name in sorted(parts) if name.startswith("word/diagrams/data"))
    unshown = [what for start, what in _UNSHOWN.items() if any(name.startswith(start) for name in parts)]
    warnings = [f"Its {what} are only in the original." for what in unshown]
    return Converted(equations.put_back(html), read_properties(parts.get("docProps/core.xml")), warnings=warnings)
