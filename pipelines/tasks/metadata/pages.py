"""What a page says about itself, as metadata."""

from pipelines.html.metadata import read_metadata
from pipelines.sdk import Item, ObjectTask


class ExtractMetadata(ObjectTask):
    """Record a page's title, description, keywords, language, author, dates, canonical URL and noindex."""

    name = "extract-metadata"
    pure = True

    def process(self, item: Item) -> None:
        if item.is_page:
            item.metadata.update(read_metadata(item.html, item.uri))
