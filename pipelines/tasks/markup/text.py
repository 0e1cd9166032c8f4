"""Changes to a document's text that leave its markup alone."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from django import forms
from lxml.etree import _Element

from pipelines.html.queries import QUERY_HELP, QueryField, owner_of
from pipelines.html.trees import CODE, Slot, graft, outermost, remove, text_slots, xml_text
from pipelines.sdk import Item, ObjectTask, PatternField
from pipelines.sdk.content_types import is_text
from pipelines.sdk.markup import parse_xml

_GROUP = re.compile(r"\\(\d|\\)")
_NOT_LINKED = CODE | {"a", "button", "code", "head", "kbd", "pre", "samp", "select", "textarea"}
_ADDRESS = re.compile(r"https?://|www\.|\w@\w", re.IGNORECASE)
# An address ends at a space, or at the punctuation of scripts that have no spaces.
_WORD = re.compile(r"[^\s\u3000-\u303f\uff00-\uff65“”«»]+")
MAX_ADDRESS = 2000  # bleach's patterns take time that grows with the square of a word's length.


class ReplaceText(ObjectTask):
    """Search and replace in text.

    In pages and XML it changes only text, never tags or scripts, and a match cannot span tags. To change attributes,
    select them with XPath, as in `//a/@href`.
    """

    name = "replace-text"
    pure = True

    class Options(forms.Form):
        text = forms.CharField(required=False, strip=False, help_text="The exact text to find.")
        pattern = PatternField(
            required=False, strip=False, help_text="Or else a regular expression; (?i) ignores case."
        )
        replacement = forms.CharField(
            required=False, strip=False, help_text=r"What to put instead. After a pattern, \1 is its first group."
        )
        select = QueryField(required=False, help_text=f"Look only here, and only in pages and XML. {QUERY_HELP}")

        def clean(self) -> dict[str, Any]:
            if bool(self.data.get("text")) == bool(self.data.get("pattern")):
                raise forms.ValidationError("Give either a text or a pattern to find.")
            used = [int(each) for each in _GROUP.findall(self.cleaned_data.get("replacement", "")) if each != "\\"]
            if (pattern := self.cleaned_data.get("pattern")) and max(used, default=0) > pattern.groups:
                self.add_error("replacement", f"The pattern has no group {max(used)}.")
            return self.cleaned_data

    def process(self, item: Item) -> None:
        query = self.options["select"]
        if item.is_markup:
            self._change_tree(query.find(item.tree) if query else [item.tree])
        elif is_text(item.media_type) and not query and (text := self._changed(item.text)) is not None:
            item.text = text

    def _change_tree(self, found: list[Any]) -> None:
        elements = outermost([each for each in found if isinstance(each, _Element)])
        slots = [slot for element in elements for slot in text_slots(element, CODE - {element.tag})]
        for each in (each for each in found if not isinstance(each, _Element)):
            owner = owner_of(each)
            if not each.is_attribute:
                slots.append((owner, "tail" if each.is_tail else "text"))
            elif (text := self._changed(each)) is not None:
                owner.set(each.attrname, xml_text(text))
        for element, slot in dict.fromkeys(slots):
            if (text := self._changed(getattr(element, slot))) is not None:
                setattr(element, slot, xml_text(text))

    def _changed(self, text: str) -> str | None:
        """Return the text after replacing, or None if it stays the same."""
        pattern, replacement = self.options["pattern"], self.options["replacement"]

        def expand(match: re.Match[str]) -> str:
            return _GROUP.sub(lambda group: "\\" if group[1] == "\\" else match[int(group[1])] or "", replacement)

        changed = pattern.sub(expand, str(text)) if pattern else text.replace(self.options["text"], replacement)
        return None if changed == text else changed


class Linkify(ObjectTask):
    """Turn the web addresses in a page's text into links.

    An address starts with `http://`, `https://` or `www.`, so file names such as `setup.py` stay as they are. Code and
    existing links are left alone.
    """

    name = "linkify"
    pure = True

    class Options(forms.Form):
        email = forms.BooleanField(initial=False, help_text="Also link e-mail addresses.")
        rel = forms.CharField(required=False, help_text="A rel attribute for the new links, such as nofollow.")

    def open(self) -> None:
        from bleach import linkifier

        endings = ["[a-z]{2,24}"]  # bleach's own list of top-level domains is years old.
        self.linker = linkifier.Linker(
            callbacks=[self._attributes],
            parse_email=self.options["email"],
            url_re=linkifier.build_url_re(endings, ["http", "https"]),
            email_re=linkifier.build_email_re(endings),
        )

    def _attributes(self, link: dict[Any, str], new: bool) -> dict[Any, str] | None:
        if not (link[None, "href"].startswith("mailto:") or _ADDRESS.match(link["_text"])):
            return None
        return link | {(None, "rel"): self.options["rel"]} if self.options["rel"] else link

    def process(self, item: Item) -> None:
        if item.is_page:
            slots = [slot for slot in text_slots(item.tree, _NOT_LINKED) if _ADDRESS.search(getattr(*slot))]
            remove(item.tree, list(self._link(slots)), keep_content=True)

    def _link(self, slots: list[Slot]) -> Iterator[_Element]:
        for element, slot in slots:
            text = getattr(element, slot)
            holder = parse_xml(f"<text>{_WORD.sub(self._linked, escape(text, quote=False))}</text>".encode())
            if len(holder):
                setattr(element, slot, None)
                graft(holder, element, "start" if slot == "text" else "after")
                yield holder

    def _linked(self, word: re.Match[str]) -> str:
        if len(word[0]) > MAX_ADDRESS or not _ADDRESS.search(word[0]):
            return word[0]
        # Angle brackets end an address, though they are escaped here, and one may follow a Chinese word directly.
        parts = re.split(r"(&[lg]t;|(?<=[^ -~])(?=https?://))", word[0])
        return "".join(self.linker.linkify(part) if _ADDRESS.search(part) else part for part in parts)
