"""A migrated page as it was and as it will be, each in one piece that a sandboxed frame can show."""

import re

from turbohtml import Document, Element, Text, parse

from pipelines.html.assets import IMPORT, Assets
from pipelines.http.urls import resolve
from pipelines.sdk import Item, Project
from pipelines.websites.export.targets.base import THEME, Target
from pipelines.websites.export.targets.html import Html
from pipelines.websites.extraction.templates import as_fetched

_MAX_BYTES, _MAX_FILES = 20_000_000, 10_000
_ACTIVE = "script, iframe, frame, object, embed, audio, video, source, base, link, meta, [autofocus]"
_NOTHING = "data:,"


def old_look(project: Project, page: Item) -> str:
    """The source, with the stylesheets and images that the crawl stored."""
    source = parse(as_fetched(page).html.html)
    base, embedder = resolve(page.uri, source.base_url(page.uri)) or page.uri, _Embedder(project)
    for style in source.select("style"):
        style.text = embedder.css(style.text, base)
    for link in source.select("link[rel~=stylesheet i]:not([rel~=alternate i])"):
        css = embedder.sheet(base, link.attr("href") or "")
        link.replace_with(Element("style", {"media": link.attr("media") or "all"}, [Text(css)]))
    return embedder.page(source, base)


def new_look(project: Project, page: Item, site: Target) -> str:
    """The extracted content in the export's own layout, which is not WordPress's."""
    layout = site if isinstance(site, Html) else Html(site.migration, site.addresses)
    body = page.html.select_one("body")
    markup = layout.page(layout.by_source[page.uri], body.inner_html if body else "")
    style = f"<style>{(THEME / 'style.css').read_text('utf-8')}</style></head>"
    return _Embedder(project).page(parse(markup.replace("</head>", style, 1)), page.uri)


class _Embedder:
    def __init__(self, project: Project) -> None:
        self.stored = Assets(project, _MAX_BYTES, _MAX_FILES)

    def page(self, page: Document, base: str) -> str:
        page.remove(_ACTIVE)
        for element in page.select("*"):
            for name in [name for name in element.attrs if name.startswith("on") or name == "srcset"]:
                del element.attrs[name]
        for link in page.select("a[href], area[href]"):
            link.attrs["href"] = "#"
        page.rewrite_links(lambda written: self.image(base, written))
        return page.html

    def image(self, base: str, written: str) -> str:
        return written if written.startswith(("data:", "#")) else self.stored.image(base, written) or _NOTHING

    def sheet(self, base: str, written: str, depth: int = 0) -> str:
        sheet = self.stored.sheet(base, written) if depth <= 3 else None
        return self.css(sheet.text, sheet.uri, depth + 1) if sheet else ""

    def css(self, text: str, base: str, depth: int = 0) -> str:
        imported = [self.sheet(base, written, depth) for written in IMPORT.findall(text)]
        style = Element("style", None, [Text(re.sub(r"@font-face\s*\{[^}]*\}", "", IMPORT.sub("", text)))])
        style.rewrite_links(lambda written: self.image(base, written))
        return "\n".join([*imported, style.text]).replace("</", "<\\/")
