"""Form fields for options, beyond Django's own."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from django import forms

from pipelines.sdk.content_types import HTML, XHTML
from pipelines.sdk.exceptions import ItemError
from projects.credentials import has_password
from projects.errors import CpfError

DEFAULT_PORTS = {"http": 80, "https": 443, "postgresql": 5432, "mysql": 3306, "mariadb": 3306, "mssql": 1433}


def endpoint(url: str) -> str:
    """Return the `host:port` that a URL names, or nothing."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port or DEFAULT_PORTS.get(parts.scheme.partition("+")[0], 0)
    except ValueError:
        return ""
    return f"{parts.hostname}:{port}" if parts.hostname else ""


@contextmanager
def as_invalid() -> Iterator[None]:
    """Turn a `CpfError` raised while a field is cleaned into that field's error."""
    try:
        yield
    except CpfError as error:
        raise forms.ValidationError(str(error)) from None


class ListField(forms.Field):
    """A repeated option: a line each in a form, an element each in a file. `of` cleans each value."""

    widget = forms.Textarea(attrs={"rows": 2})

    def __init__(self, of: forms.Field | None = None, *, required: bool = False, **kwargs: Any) -> None:
        super().__init__(required=required, **kwargs)
        self.of = of or forms.CharField()

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[Any]:
        values = value.splitlines() if isinstance(value, str) else value or []
        return [self.of.clean(each) for each in values if str(each).strip()]


class PatternField(forms.CharField):
    """A regular expression, which the task gets compiled (or None). RE2 has no look-around or back-references."""

    def clean(self, value: Any) -> re.Pattern[str] | None:
        from projects.patterns import compile_pattern

        with as_invalid():
            return compile_pattern(pattern) if (pattern := super().clean(value)) else None


class MediaTypesField(ListField):
    """Media types such as application/pdf or image/*, or the word page. The task gets them as lower-case patterns."""

    def clean(self, value: Any) -> list[str]:
        patterns = []
        for text in map(str.lower, super().clean(value)):
            if text not in ("page", "html") and not re.search(r"[/*]", text):
                known = mimetypes.types_map.get(f".{text.lstrip('.')}", f"{text}/*")
                raise forms.ValidationError(f"No media type is named {text!r}. Did you mean {known}?")
            patterns += [HTML, XHTML] if text in ("page", "html") else [text]
        return patterns


def refuse_password(url: str) -> None:
    if has_password(url):
        raise forms.ValidationError("Keep the password out of the address, and save it as a secret.")


class AddressField(forms.CharField):
    """A URL that the task connects to. When a superuser or the command line gives it, its host is within reach.

    With no `schemes`, any URL will do.
    """

    def __init__(self, *, schemes: tuple[str, ...] = ("http", "https"), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.schemes = schemes

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and self.schemes and not (endpoint(value) and urlsplit(value).scheme in self.schemes):
            raise forms.ValidationError(f"Enter a whole address, such as {self.schemes[-1]}://example.org/.")
        refuse_password(value)


class PathField(forms.CharField):
    """A file or folder, which the task gets as an absolute `Path` (or None).

    It lies under `imports/` or `exports/SLUG/`, unless the command line named it.
    """

    def __init__(self, folder: Literal["imports", "exports"], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.folder = folder


class ResourceField(forms.CharField):
    """The name of one of the project's resources, for `self.project.resource()`. A job does not start without it."""


class SecretField(forms.CharField):
    """Takes only `${secret.NAME}`. The task gets a `Secret` (or None)."""

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and not re.fullmatch(r"\$\{secret\.[\w.-]+\}", value):
            raise forms.ValidationError("Save the value as a secret of the project, and write ${secret.NAME} here.")


@dataclass(frozen=True)
class Secret:
    name: str
    host: str
    value: str = field(repr=False)

    def is_for(self, url: str) -> bool:
        """Return whether the URL is on the secret's host.

        A host without a port means the usual one of the URL's scheme.
        """
        target = endpoint(url)
        return bool(target) and target == endpoint(f"{urlsplit(url.strip()).scheme}://{self.host}")

    def reveal(self, url: str) -> str:
        """Return the value, to be sent to this URL."""
        if not self.is_for(url):
            raise ItemError(f"The secret {self.name!r} is for {self.host}, and may not be sent to {endpoint(url)}.")
        return self.value
