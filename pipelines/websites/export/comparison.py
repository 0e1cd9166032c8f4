"""A migrated page as it was and as it will be, each in one piece that a sandboxed frame can show."""

from pipelines.html.page import body_of
from pipelines.html.preview import Preview
from pipelines.sdk import Item, Project
from pipelines.websites.export.targets.base import THEME, Target
from pipelines.websites.export.targets.html import Html
from pipelines.websites.extraction.templates import as_fetched


def old_look(project: Project, page: Item) -> str:
    """Return the source, with the stylesheets and pictures that the crawl stored."""
    return Preview(project, page.uri).styled(as_fetched(page).html.html)


def new_look(project: Project, page: Item, site: Target) -> str:
    """Return the extracted content in the export's own layout, which is not WordPress's."""
    layout = site if isinstance(site, Html) else Html(site.migration, site.addresses)
    markup = layout.page(layout.by_source[page.uri], body_of(page.html).inner_html)
    return Preview(project, page.uri).styled(markup, (THEME / "style.css").read_text("utf-8"))
