"""From documents to XHTML, and from there to Markdown and plain text."""

import re
from html import unescape

from django import forms

from pipelines.formats.documents.convert import convert_item, is_media
from pipelines.formats.markdown import to_markdown
from pipelines.formats.media_types import MARKDOWN
from pipelines.formats.text import text_and_title
from pipelines.html.page import head_title
from pipelines.sdk import Item, ObjectTask
from pipelines.sdk.content_types import is_text

_EQUATION = re.compile(r'<math display="(\w+)">(?:(?!</math>).)*x-tex">([^<]*)</annotation></semantics></math>')


class ConvertToHtml(ObjectTask):
    """Turn an office file, a PDF, an e-mail, an archive, Markdown or text into clean XHTML.

    Its `title`, `author`, `date` and `modified` go into the metadata, unless they are there. Attachments and the
    members of archives join the job as items of their own. A file that cannot be read fails, and pictures and other
    media pass through.
    """

    name = "convert-to-html"

    def process(self, item: Item) -> None:
        if not is_media(item):
            self.to_page(item)
            item.tidy()

    def to_page(self, item: Item) -> None:
        if item.is_page:
            _keep_title(item, head_title(item.html))
        else:
            for warning in convert_item(item):
                self.log.warning("%s", warning)


class ConvertToMarkdown(ConvertToHtml):
    """Turn a page, or any document that convert-to-html reads, into Markdown with GitHub's tables."""

    name = "convert-to-markdown"

    class Options(forms.Form):
        extended = forms.BooleanField(
            initial=False, help_text="Also use definition lists and {#id} after headings, which Hugo and Pandoc read."
        )

    def process(self, item: Item) -> None:
        if not is_media(item) and item.media_type != MARKDOWN:
            was_page = item.is_page
            self.to_page(item)
            markdown = to_markdown(item.html.html, extended=self.options["extended"])
            item.replace(markdown if was_page else _EQUATION.sub(_as_tex, markdown), MARKDOWN)


class ConvertToText(ConvertToHtml):
    """Take the plain text and the title from a page, an XML document, or any document that convert-to-html reads."""

    name = "convert-to-text"

    class Options(forms.Form):
        name = forms.CharField(required=False, help_text="Put the text in this metadata field, and keep the content.")

    def process(self, item: Item) -> None:
        if is_media(item) or (is_text(item.media_type) and not item.is_markup):
            return
        original = item.content, item.content_type
        if not item.is_markup:
            self.to_page(item)
        text, title = text_and_title(item) or ("", "")
        _keep_title(item, title)
        if self.options["name"]:
            item.metadata[self.options["name"]] = text
        elif text.strip():
            item.replace(text.encode(errors="replace"), "text/plain; charset=utf-8")
            return
        else:
            self.log.warning("It has no text, and stays as it is.")
        item.replace(*original)


def _as_tex(equation: re.Match[str]) -> str:
    fence = "$$" if equation[1] == "block" else "$"
    tex = unescape(equation[2]).replace("<", r"\lt ").replace("|", r"\vert ")
    return f"{fence}{' '.join(tex.split())}{fence}"


def _keep_title(item: Item, title: str) -> None:
    if title and not item.metadata.get("title"):
        item.metadata["title"] = title
