"""CSS selectors as XPath that takes time in proportion to the tree.

libxml2 would count or search an element's siblings anew for each element, and it joins sets of nodes in quadratic
time. So a selector becomes a test of each element alone, and what that asks about siblings is worked out once for
all of them, by the functions in `extensions`.
"""

import re
from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import cssselect
from cssselect.parser import CombinedSelector, Element, Function, Negation, Pseudo, Tree
from cssselect.xpath import XPathExpr
from lxml import etree
from lxml.etree import _Element

_AXES = {" ": "ancestor::*", ">": "parent::*", "+": "preceding-sibling::*[1]/self::*"}
# A string is matched too, so that nothing in one is replaced.
_COUNT = re.compile(r"""'[^']*'|"[^"]*"|count\((preceding|following)-sibling::(\*|same)\)( = \d\b)?""")


class Translation(NamedTuple):
    xpath: str
    parts: tuple[str, ...] | None = None  # Further XPaths, to which it refers by number. Only CSS has them.


class _NameFirst(XPathExpr):
    """Tests an element's name before anything that costs more."""

    def add_name_test(self) -> None:
        rest, self.condition = self.condition, ""
        super().add_name_test()
        if rest:
            self.add_condition(rest)


class _Translator(cssselect.GenericTranslator):
    xpathexpr_cls = _NameFirst

    def translate(self, css: str) -> Translation:
        self.parts: list[str] = []
        selectors = cssselect.parse(css)
        if any(selector.pseudo_element for selector in selectors):
            raise cssselect.ExpressionError("Pseudo-elements select nothing here")
        trees = [selector.parsed_tree for selector in selectors]
        if len(trees) == 1 and not isinstance(trees[0], CombinedSelector):
            xpath = f"descendant-or-self::{self.xpath(trees[0])}"
        else:
            xpath = f"descendant-or-self::*[{' or '.join(f'({self._test(tree)})' for tree in trees)}]"
        xpath, *parts = (_COUNT.sub(_without_counting, each) for each in (xpath, *self.parts))
        return Translation(xpath, tuple(parts))

    def xpath(self, tree: Tree) -> XPathExpr:
        name = tree.name if isinstance(tree, Function) else tree.ident if isinstance(tree, Pseudo) else ""
        if not (isinstance(tree, Function | Pseudo) and name.endswith("-of-type")):
            return super().xpath(tree)
        alone = copy(tree)  # cssselect needs the type's name, which `siblings` takes from the element.
        alone.selector = Element(None, "same")
        return self.xpath(tree.selector).add_condition(cssselect.GenericTranslator().xpath(alone).condition or "1 = 1")

    def xpath_negation(self, negation: Negation) -> XPathExpr:
        return self.xpath(negation.selector).add_condition(f"not({self._test(negation.subselector)})")

    def xpath_relation_indirect_adjacent_combinator(self, right: XPathExpr) -> str:
        if right.path:
            return super().xpath_relation_indirect_adjacent_combinator(right)
        return self._related("preceding", f"//{right}")

    def _test(self, tree: Tree) -> str:
        """Return a condition that holds for the elements that a selector matches."""
        if not isinstance(tree, CombinedSelector):
            (compound := self.xpath(tree)).add_name_test()
            return compound.condition or "true()"
        left = self._test(tree.selector)
        if tree.combinator == "~":
            return f"({self._test(tree.subselector)}) and {self._related('following', f'//*[{left}]')}"
        if ":has(" in tree.selector.canonical():  # Each child would ask again.
            left = self._related("self", f"//*[{left}]")
        return f"({self._test(tree.subselector)}) and {_AXES[tree.combinator]}[{left}]"

    def _related(self, side: str, xpath: str) -> str:
        self.parts.append(xpath)
        return f"related('{side}', {len(self.parts) - 1})"


class ForPages(_Translator, cssselect.HTMLTranslator):
    pass


class ForXml(_Translator):
    """As in a browser, `title` matches in any namespace."""

    def xpath_element(self, selector: Element) -> XPathExpr:
        return super().xpath_element(Element(selector.namespace or (selector.element and "*"), selector.element))


def _without_counting(test: re.Match[str]) -> str:
    """Return a test of position that looks at only the nearest siblings, or else looks the place up."""
    side, name, comparison = test.groups("")
    if not side:
        return test[0]
    if name != "*" or not comparison:
        return f"siblings('{side}', {int(name != '*')}){comparison}"
    siblings, count = f"{side}-sibling::*", int(comparison[-1])
    return f"({f'{siblings}[{count}] and ' if count else ''}not({siblings}[{count + 1}]))"


def extensions(find_part: Callable[[int, _Element], list[_Element]]) -> dict[tuple[None, str], Callable[..., Any]]:
    """Return the functions that translations call. What they work out lasts for one evaluation."""

    def related(context: Any, side: str, part: float) -> bool:
        """Return whether the element is one that the part finds, or else a sibling on that side of one."""
        if (members := context.eval_context.get(part)) is None:
            found = find_part(int(part), context.context_node)
            members = context.eval_context[part] = set(found if side == "self" else ())
            is_before = side == "preceding"
            outermost = {each.getparent(): each for each in (found if is_before else reversed(found))}
            for each in outermost.values() if side != "self" else ():
                members.update(each.itersiblings(preceding=is_before))
        return context.context_node in members

    def siblings(context: Any, side: str, of_type: float) -> int:
        """Return how many elements are on that side of this one, or how many of its type."""
        element, counts = context.context_node, context.eval_context.setdefault((side, of_type), {})
        if element not in counts and (parent := element.getparent()) is not None:
            seen = Counter[Any]()
            for each in parent.iterchildren(etree.Element, reversed=side == "following"):
                counts[each] = seen[kind := of_type and each.tag]
                seen[kind] += 1
        return int(counts.get(element, 0))

    return {(None, "related"): related, (None, "siblings"): siblings}
