"""Removing, renaming and inserting elements."""

from typing import Any

from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.formats.values import PLACEHOLDERS_HELP, facts_of
from pipelines.html.queries import QUERY_HELP, QueryField, owner_of
from pipelines.html.trees import FragmentField, filled, graft, local_name, remove
from pipelines.sdk import Item, ObjectTask


class RemoveElements(ObjectTask):
    """Remove elements with all that they hold, or remove attributes.

    XPath may also select attributes, as `//@style` does, or comments, as `//comment()` does.
    """

    name = "remove-elements"
    pure = True

    class Options(forms.Form):
        select = QueryField(help_text=f"What to remove. {QUERY_HELP}")

    def process(self, item: Item) -> None:
        if item.is_markup:
            found = self.options["select"].find(item.tree)
            remove(item.tree, [element for each in found if (element := self._detach(each)) is not None])

    def _detach(self, found: Any) -> _Element | None:
        """Remove what was found if it is an attribute or a text.

        Return the element, if any, that is still to be removed.
        """
        if isinstance(found, _Element):
            if local_name(found):
                return found
            holder = etree.Element("holder")  # Comments have no tag to mark.
            if found.getparent() is not None:
                found.addprevious(holder)
                holder.tail = found.tail
            holder.append(found)
            return holder
        owner = owner_of(found)
        if found.is_attribute:
            del owner.attrib[found.attrname]
        else:
            setattr(owner, "tail" if found.is_tail else "text", None)
        return None


class UnwrapElements(ObjectTask):
    """Remove elements' tags, and keep what they hold in their place."""

    name = "unwrap-elements"
    pure = True

    class Options(forms.Form):
        select = QueryField(help_text=f"What to unwrap. {QUERY_HELP}")

    def process(self, item: Item) -> None:
        if item.is_markup:
            remove(item.tree, self.options["select"].elements(item.tree), keep_content=True)


class RenameElements(ObjectTask):
    """Give elements another name. They keep their namespace, attributes and content."""

    name = "rename-elements"
    pure = True

    class Options(forms.Form):
        select = QueryField(help_text=f"What to rename. {QUERY_HELP}")
        to = forms.CharField(help_text="The new name, such as strong.")

        def clean_to(self) -> str:
            try:
                return etree.QName("urn:any", self.cleaned_data["to"]).localname
            except ValueError:
                raise forms.ValidationError("Write an element's name, with no brackets, spaces or prefix.") from None

    def process(self, item: Item) -> None:
        for element in self.options["select"].elements(item.tree) if item.is_markup else ():
            element.tag = etree.QName(etree.QName(element).namespace, self.options["to"]).text


class InsertElement(ObjectTask):
    """Insert markup into a page or an XML document.

    To stamp each document exactly once, however often it passes, insert `<last-updated>{{now}}</last-updated>` with
    `existing` set to `replace`. New elements take the default namespace of the place where they go.
    """

    name = "insert-element"

    class Options(forms.Form):
        markup = FragmentField(help_text=f"Well-formed markup. {PLACEHOLDERS_HELP}")
        select = QueryField(
            required=False, help_text=f"Where, at every match. By default the root, or a page's body. {QUERY_HELP}"
        )
        position = forms.ChoiceField(
            choices=[(each, each) for each in ("end", "start", "before", "after", "instead")],
            initial="end",
            help_text="At the end or start inside the match, before or after it, or instead of it.",
        )
        existing = forms.ChoiceField(
            choices=[(each, each) for each in ("add", "keep", "replace")],
            initial="add",
            help_text="If an element with the same name and fixed attributes is there: add another, keep it and insert "
            "nothing, or replace it.",
        )

    def process(self, item: Item) -> None:
        if not item.is_markup:
            return
        root, query, position = item.tree, self.options["select"], self.options["position"]
        body = root.find("body") if item.is_page else None
        anchors = query.elements(root) if query else [root if body is None else body]
        facts, holders = facts_of(item), []
        replaced: list[_Element] = []
        for anchor in anchors:
            present = self._present(anchor) if self.options["existing"] != "add" else []
            if not (present and self.options["existing"] == "keep"):
                holders.append(filled(self.options["markup"], facts))
                graft(holders[-1], *((present[0], "before") if present else (anchor, position)))
                replaced += [anchor] if position == "instead" else present
        remove(root, replaced)
        remove(root, holders, keep_content=True)

    def _present(self, anchor: _Element) -> list[_Element]:
        """Return the existing elements of the kind to be inserted, inside the anchor or right beside it."""
        ours = list(self.options["markup"].iterchildren(etree.Element))
        match self.options["position"]:
            case "start" | "end":
                near = list(anchor.iterchildren(etree.Element))
            case "before" | "after" as side:
                siblings = anchor.itersiblings(etree.Element, preceding=side == "before")
                near = [sibling for sibling, _ in zip(siblings, ours, strict=False)]
            case _:
                near = []
        return [element for element in near if any(_is_like(element, model) for model in ours)]


def _is_like(element: _Element, model: _Element) -> bool:
    fixed = ((name, value) for name, value in model.items() if "{{" not in value)
    return local_name(element) == local_name(model) and all(element.get(name) == value for name, value in fixed)
