"""Rebuilding a page: in another layout, or with only what is safe."""

import re
from html import escape

from django import forms

from pipelines.formats.values import facts_of
from pipelines.html.page import body_of, head_title
from pipelines.html.queries import QUERY_HELP, QueryField
from pipelines.html.sanitising import sanitise
from pipelines.html.trees import filled, outermost, remove
from pipelines.sdk import Item, ItemError, JobError, ObjectTask, ResourceField
from pipelines.sdk.content_types import HTML, XHTML
from pipelines.sdk.decoding import decode

_SLOT = "cpf-content"


class ApplyLayout(ObjectTask):
    """Lay a page's content out in a new HTML template.

    In the template, `{{content}}` is the content, `{{NAME}}` a metadata field, and `{{NAME|text}}` one with a fallback.
    `{{title}}` falls back on the page's own. Values are always text, and scripts and styles are not filled in.
    """

    name = "apply-layout"

    class Options(forms.Form):
        template = ResourceField(help_text="The resource that holds the template.")
        select = QueryField(required=False, help_text=f"The content; by default, all that the body holds. {QUERY_HELP}")

    def open(self) -> None:
        name = self.options["template"]
        markup = re.sub(r"\{\{\s*content\s*\}\}", f"<{_SLOT}></{_SLOT}>", decode(self.project.resource(name), HTML))
        self.template = Item(name, markup, HTML).tree
        if len(self.template.findall(f".//{_SLOT}")) != 1:
            raise JobError(f"{name} must have {{{{content}}}} once, in its body.")

    def process(self, item: Item) -> None:
        if not item.is_page:
            return
        facts, title, query = facts_of(item), item.tree.findtext("head/title"), self.options["select"]
        parts = outermost(query.elements(item.tree)) if query else item.tree.findall("body")
        if not parts:
            raise ItemError(f"The page has no {query.text if query else 'body'}.")
        page = filled(self.template, lambda name: title if name == "title" and not facts(name) else facts(name))
        slot = next(page.iter(_SLOT))
        for part in parts:
            part.tail = None
            slot.append(part)
        remove(page, [slot, *(part for part in parts if part.tag in ("html", "body"))], keep_content=True)
        item.tree = page


class Sanitise(ObjectTask):
    """Leave only markup that is safe to publish: no scripts, event handlers, forms, styles or classes.

    Text, structure, links, images, tables, media and anchors stay. Of the head, the title and language stay.
    """

    name = "sanitise"
    pure = True

    class Options(forms.Form):
        embeds = forms.BooleanField(initial=False, help_text="Keep iframe, object and embed, which show other pages.")

    def process(self, item: Item) -> None:
        if not item.is_page:
            return
        page, was_tidy = item.copy().html, item.media_type == XHTML
        if not self.options["embeds"]:
            page.remove("iframe, embed")
            for element in page.select("object"):
                element.unwrap()
        language = f' lang="{escape(lang)}"' if page.root and (lang := page.root.attr("lang")) else ""
        head = f'<head><meta charset="utf-8"><title>{escape(head_title(page))}</title></head>'
        item.replace(f"<!DOCTYPE html>\n<html{language}>{head}<body>{sanitise(body_of(page))}</body></html>", HTML)
        if was_tidy:
            item.tidy()
