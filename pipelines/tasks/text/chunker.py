"""Grouping tokens into phrases."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms

from pipelines.sdk import Item, ItemError, ListField, Splitter, Subject
from pipelines.sdk.fields import as_invalid
from pipelines.tasks.text.splitters import subjects
from projects.errors import CpfError
from projects.patterns import compile_pattern

MAX_PASSES = 10
_PLACE = re.compile(r'<((?:"[^"]*"|[^<>"])*)>')
_TEST = r'(!?)\s*(?:"([^"]*)"|([\w.:-]+))'


class ChunkRule:
    """`NAME = PATTERN`. The pattern is a regular expression in which each `<…>` stands for one token.

    For matching, each token is written as `;` and then a digit for each `<…>`: 1 if the token can stand there.
    """

    def __init__(self, text: str) -> None:
        name, _, pattern = text.partition("=")
        self.name, places = name.strip(), list(dict.fromkeys(_PLACE.findall(pattern)))
        if not (re.fullmatch(r"[\w.:-]+", self.name) and places):
            raise CpfError(f"Write NAME = PATTERN, such as `title = <capitalised>+`, not {text!r}.")
        if not re.fullmatch(r"(?:[\s()|*+?]|\{\d+,?\d*\})*", _PLACE.sub("", pattern)):
            raise CpfError(f"Outside <…>, the rule {self.name!r} may have only ( ) | * + ? and {{m,n}}.")
        self.places = [_alternatives(place) for place in places]

        def digits(found: re.Match[str]) -> str:
            index = places.index(found[1])
            return f"(?:;{'.' * index}1{'.' * (len(places) - index - 1)})"

        self.pattern = compile_pattern("".join(_PLACE.sub(digits, pattern).split()))

    def spans(self, units: Sequence[Subject]) -> list[tuple[int, int]]:
        width, written = len(self.places) + 1, "".join(map(self._write, units))
        if "1" not in written:
            return []
        return [(found.start() // width, found.end() // width) for found in self.pattern.finditer(written) if found[0]]

    def _write(self, unit: Subject) -> str:
        facts = {*unit.flags, f'"{unit.text.casefold()}'}
        written = ";"
        for alternatives in self.places:
            fits = any(needed <= facts and barred.isdisjoint(facts) for needed, barred in alternatives)
            written += "1" if fits else "0"
        return written


def _alternatives(place: str) -> list[tuple[set[str], set[str]]]:
    """Return the facts that a token must have and must not have, for each side of a `|`.

    A fact is a flag, or a token's form with a quotation mark before it.
    """
    if not re.fullmatch(rf"\s*(?:{_TEST}(?:\s*[&|]\s*{_TEST})*\s*)?", place):
        raise CpfError(f'<{place}> should hold flags or "forms", joined by & or |, with ! for "not".')
    sides: list[tuple[set[str], set[str]]] = [(set(), set())]
    for bar, negated, form, flag in re.findall(rf"(\|?)\s*{_TEST}", place):
        if bar:
            sides.append((set(), set()))
        sides[-1][bool(negated)].add(flag or f'"{form.casefold()}')
    return sides


class ChunkRuleField(forms.CharField):
    def clean(self, value: Any) -> ChunkRule:
        with as_invalid():
            return ChunkRule(super().clean(value))


class ChunkTokens(Splitter):
    """Group a stream's tokens into chunks, by patterns over their flags and forms.

    Wire the `parent` outcome of `split-tokens` here. A chunk has its rule's name as a flag, and later rules see it as
    one token. The rules are repeated until they group nothing more.
    """

    name = "chunk-tokens"

    class Options(forms.Form):
        rule = ListField(
            ChunkRuleField(),
            required=True,
            help_text='NAME = PATTERN, such as: place = <capitalised>+ <"lock"|"wharf">. <> is any token.',
        )

    def split(self, item: Item) -> Iterator[Subject]:
        if not isinstance(item, Subject):
            return
        if not item.children and item.text.strip():
            raise ItemError("This has no tokens yet. Wire the `parent` outcome of split-tokens to this step.")
        units = list(item.children)
        for _ in range(MAX_PASSES):
            count = len(units)
            for rule in self.options["rule"]:
                chunks, units = _group(rule, units, item)
                yield from chunks
            if len(units) == count:
                return


def _group(rule: ChunkRule, units: list[Subject], stream: Subject) -> tuple[list[Subject], list[Subject]]:
    """Return the new chunks, and the units with each chunk in place of its members."""
    spans = [(first, end) for first, end in rule.spans(units) if end - first > 1 or rule.name not in units[first].flags]
    if not spans:
        return [], units
    extents = [(units[first].start, units[end - 1].end) for first, end in spans]
    chunks, grouped, done = subjects("chunk", units[0].whole, extents, stream), [], 0
    for chunk, (first, end) in zip(chunks, spans, strict=True):
        chunk.children = units[first:end]
        chunk.flags.add(rule.name)
        grouped += [*units[done:first], chunk]
        done = end
    return chunks, grouped + units[done:]
