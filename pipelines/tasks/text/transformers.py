"""Flagging and changing subjects. Whatever becomes of the current form, the first one is kept."""

import unicodedata
from functools import lru_cache

import regex
from django import forms

from pipelines.formats.tables import read_lookup
from pipelines.sdk import Item, ObjectTask, ResourceField, Subject
from pipelines.tasks.text import segments
from projects.errors import CpfError

_KIND = regex.compile(
    rf"(?P<email>{segments.EMAIL})|(?P<url>{segments.URL})|(?P<number>{segments.NUMBER})"
    r"|(?P<word>\p{L}[\p{L}\p{M}\p{Join_Control}'’-]*)|(?P<alphanumeric>\w*?[\p{L}\d].*)|(?P<punctuation>\p{P}+)",
    regex.DOTALL,
)


@lru_cache(maxsize=100_000)
def flags_of(form: str) -> tuple[str, ...]:
    kind = found.lastgroup if (found := _KIND.fullmatch(form)) else "symbol"
    if kind not in ("word", "alphanumeric") or form.lower() == form.upper():
        return (kind,)
    if form.islower():
        return kind, "lower"
    if form.isupper() and len(form) > 1:
        return kind, "upper"
    return kind, "capitalised" if form[0].istitle() else "mixed-case"


class FlagTokens(ObjectTask):
    """Flag each token with its kind and its case.

    The kinds are word, number, alphanumeric, email, url, punctuation and symbol. The cases are lower, upper,
    capitalised and mixed-case.
    """

    name = "flag-tokens"

    def process(self, item: Item) -> None:
        if item.level == "token" and isinstance(item, Subject):
            item.flags.update(flags_of(item.text))


class NormaliseForm(ObjectTask):
    """Give a subject one spelling: Unicode's compatibility form, in lower case, with single spaces."""

    name = "normalise-form"

    class Options(forms.Form):
        keep_case = forms.BooleanField(initial=False, help_text="Leave capitals as they are.")
        strip_accents = forms.BooleanField(initial=False, help_text="Turn é into e, in Latin, Greek and Cyrillic.")

    def process(self, item: Item) -> None:
        if not isinstance(item, Subject):
            return
        form = item.text
        if not form.isascii():
            if self.options["strip_accents"]:
                form = regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", form))
            form = unicodedata.normalize("NFKC", form).replace("’", "'")
        item.text = " ".join((form if self.options["keep_case"] else form.lower()).split())


class LookUpForm(ObjectTask):
    """Tag or replace subjects whose form is in a lookup table."""

    name = "look-up-form"

    class Options(forms.Form):
        table = ResourceField(help_text="A resource: a CSV or Excel file with a header row.")
        key = forms.CharField(initial="form", help_text="The column of forms to look for.")
        value = forms.CharField(initial="value", help_text="The column of flags or replacements.")
        action = forms.ChoiceField(
            choices=[("tag", "tag"), ("replace", "replace")],
            initial="tag",
            help_text="Add the values as flags, or make the value the current form.",
        )
        match_case = forms.BooleanField(initial=False, help_text="Tell capitals from small letters.")

    def open(self) -> None:
        name, key, value = (self.options[each] for each in ("table", "key", "value"))
        self.fold = str if self.options["match_case"] else str.casefold
        self.replaces = self.options["action"] == "replace"
        self.table = read_lookup(self.project.resource(name), name, key, value, self.fold)
        for form, values in self.table.items():
            if self.replaces and len(values) > 1:
                raise CpfError(f"{name} gives {form!r} more than one replacement: {', '.join(values)}.")

    def process(self, item: Item) -> None:
        if isinstance(item, Subject) and (values := self.table.get(self.fold(item.text))):
            if self.replaces:
                item.text = values[0]
            else:
                item.flags.update(values)
