"""Forms that were opened some time ago, and so may show values that have changed since."""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator


class MergingForm(forms.BaseForm):
    """Saves what the user changed, and leaves what someone else has changed meanwhile.

    The page carries `seen`, a digest of each value that it showed. If both have changed one field, the form says so,
    and the next save replaces the other's value.
    """

    @property
    def seen(self) -> str:
        return json.dumps({name: _digest(texts) for name, texts in self._stored().items()})

    def full_clean(self) -> None:
        conflicts = self._merge() if isinstance(self.data, QueryDict) else {}
        super().full_clean()
        for name, texts in conflicts.items():
            choices = {str(key): str(label) for key, label in getattr(self.fields[name], "choices", ())}
            theirs = Truncator(", ".join(choices.get(text, text) for text in texts)).chars(80)
            what = f"changed this to “{theirs}”" if theirs else "cleared this"
            self.add_error(name, f"Someone {what} while you were editing. Save again to replace that.")

    def _stored(self) -> dict[str, list[str]]:
        return {
            name: _as_posted(field.widget, field.prepare_value(self[name].initial))
            for name, field in self.fields.items()
            if not (field.disabled or isinstance(field.widget, forms.FileInput | forms.PasswordInput))
        }

    def _merge(self) -> dict[str, list[str]]:
        """Put the stored value in each field that only another has changed. Return those that both have changed."""
        seen: dict[str, str] = {}
        with suppress(ValueError, TypeError):
            seen = dict(json.loads(self.data.get("seen", "")))
        conflicts, data = {}, self.data.copy()  # type: ignore[attr-defined]
        for name, stored in self._stored().items():
            entered = _as_posted(self.fields[name].widget, self[name].data)
            if name not in seen or seen[name] == _digest(stored) or entered == stored:
                continue
            if seen[name] == _digest(entered):
                data.setlist(name, stored)
            else:
                conflicts[name] = stored
        self.data = data
        return conflicts


class AdminForm(MergingForm, forms.ModelForm):  # type: ignore[type-arg]
    """A model's form in the admin. `user` is who fills it in, and the fields in `fixed` cannot change once saved."""

    fixed: tuple[str, ...] = ()

    def __init__(self, *args: Any, user: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.empty_label:
                field.empty_label = "Choose…" if field.required else "Any"
        for name in self.fixed if self.instance.pk else ():
            self.fields[name].disabled = True


class DeleteForm(forms.Form):
    """Asks for the name of what is to be deleted, if it is given one."""

    name = forms.CharField(label="Type its name to confirm", widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, data: Any, name: str = "") -> None:
        super().__init__(data)
        self.expected = name
        if not name:
            del self.fields["name"]

    def clean_name(self) -> None:
        if self.cleaned_data["name"].split() != self.expected.split():
            raise forms.ValidationError("That is not its name.")


def _as_posted(widget: forms.Widget, value: Any) -> list[str]:
    """Return the texts that a browser sends for a widget that shows this value."""
    if isinstance(widget, forms.CheckboxInput):
        return ["on"] if value else []
    shown: Any = widget.format_value(value)
    texts = [str(text).replace("\r\n", "\n") for text in (shown if isinstance(shown, list) else [shown]) if text]
    return sorted(texts) if isinstance(widget, forms.SelectMultiple | forms.CheckboxSelectMultiple) else texts


def _digest(texts: list[str]) -> str:
    return sha256(json.dumps(texts).encode()).hexdigest()[:12]
