"""From pages and documents to Markdown and plain text."""

from django import forms

from pipelines.formats.markdown import to_markdown
from pipelines.formats.text import READERS, text_and_title
from pipelines.html.page import head_title
from pipelines.sdk import Item, ObjectTask


def _keep_title(item: Item, title: str) -> None:
    if title and not item.metadata.get("title"):
        item.metadata["title"] = title


class ConvertToMarkdown(ObjectTask):
    """Turn a page into Markdown, with GitHub's tables. Its title goes into the metadata, unless one is there."""

    name = "convert-to-markdown"

    class Options(forms.Form):
        extended = forms.BooleanField(
            initial=False, help_text="Also use definition lists and {#id} after headings, which Hugo and Pandoc read."
        )

    def process(self, item: Item) -> None:
        if item.is_page:
            _keep_title(item, head_title(item.html))
            item.replace(to_markdown(item.html.html, extended=self.options["extended"]), "text/markdown")


class ConvertToText(ObjectTask):
    """Take the plain text and the title from a page, an XML document, a PDF or a Word (DOCX) file.

    The title goes into the metadata, unless one is there. A scan or a drawing has no text, and stays as it is.
    """

    name = "convert-to-text"

    class Options(forms.Form):
        name = forms.CharField(required=False, help_text="Put the text in this metadata field, and keep the content.")

    def process(self, item: Item) -> None:
        has_markup = item.is_markup and not item.media_type.startswith("image/")
        if not (has_markup or item.media_type in READERS) or not (found := text_and_title(item)):
            return
        text, title = found
        _keep_title(item, title)
        if self.options["name"]:
            item.metadata[self.options["name"]] = text
        elif text.strip():
            item.replace(text, "text/plain")
        else:
            self.log.warning("It has no text, and stays as it is.")
