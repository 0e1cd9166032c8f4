"""The form that checks a site's address, and starts its audit or its migration."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms

from pipelines.formats.archives import check_file_size
from pipelines.http.urls import absolute
from pipelines.sdk import AddressField, ListField, Secret
from pipelines.sdk.fields import as_invalid
from pipelines.websites.crawler.check import AddressError
from pipelines.websites.readers.wordpress.wxr import home_in
from pipelines.websites.tasks.plan import PlanAddresses

_PLANNING = PlanAddresses.Options.base_fields
_PLANNED = ("target", "site_url", "media_url", "include_private")
_SECRETS = {"password": "site-password", "cookies": "site-cookies"}
_GROUPS = {
    "Login and private pages": ("username", "password", "login_url", "cookies", "include_private"),
    "Scope": ("include", "exclude", "max_pages", "robots"),
    "Project and export": ("project", "target", "site_url", "media_url", "export"),
}


class SiteAddressField(AddressField):
    """Takes an address as people type it, with or without its scheme."""

    def to_python(self, value: Any) -> str:
        text = super().to_python(value) or ""
        return text if not text or re.match(r"(?i)https?:|\w+://", text) else f"https://{text}"

    def clean(self, value: Any) -> str:
        if (text := super().clean(value)) and not absolute(text):
            raise forms.ValidationError("Enter a whole address, such as https://example.org/.")
        return (text and absolute(text)) or ""


class UploadField(forms.FileField):
    """Gives the file's name and content."""

    def clean(self, data: Any, initial: Any = None) -> tuple[str, bytes] | None:
        if not (upload := super().clean(data)):
            return None
        with as_invalid():
            check_file_size(upload.name, upload.size)
        return upload.name, upload.read()


class NewMigration(forms.Form):
    url = SiteAddressField(label="Address of the site", help_text="The pages under this address's folder are taken.")

    username = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "off"}))
    password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text="It is kept as a secret of the project, so you need to give it only once.",
    )
    login_url = SiteAddressField(
        label="Login page",
        required=False,
        help_text="The page with the form. Leave it empty if the browser itself asks for the login.",
    )
    cookies = UploadField(
        required=False, help_text="For any other login: the cookies of a browser, exported as a file."
    )
    include_private = forms.BooleanField(
        label="Export private pages too", required=False, help_text="Those that a stranger cannot fetch."
    )

    include = ListField(
        label="Take only", help_text="In place of the folder: a part of a URL on each line, such as /news/."
    )
    exclude = ListField(label="Leave out", help_text="A part of a URL on each line. * stands for any text.")
    max_pages = forms.IntegerField(label="At most this many pages", required=False, min_value=1, max_value=10**9)
    robots = forms.BooleanField(label="Ignore robots.txt", required=False, help_text="Only for a site of your own.")

    project = forms.CharField(
        required=False, max_length=200, help_text="By default the one that holds this site, or one named after it."
    )
    target = _PLANNING["target"]
    site_url = _PLANNING["site_url"]
    media_url = _PLANNING["media_url"]
    export = UploadField(
        label="WordPress export file",
        required=False,
        help_text="To make the pages from this file, and fetch only the media from the site.",
    )

    def __init__(self, *args: Any, remembered: Mapping[str, list[str]] | None = None, **kwargs: Any) -> None:
        """For a project's own site, `remembered` has the options of its crawl and its plan, by their bare names."""
        super().__init__(*args, **kwargs)
        self.fields["target"].required = False
        self.suggestions: dict[str, str] = {}
        self._patterns: dict[str, str] = {}  # Those that were remembered, by how they are shown.
        if remembered is not None:
            del self.fields["project"]
            lists = {name: remembered.get(name, []) for name in ("include", "exclude")}
            self._patterns = {_as_shown(pattern): pattern for patterns in lists.values() for pattern in patterns}
            self.initial.update(
                {name: texts[0] for name, texts in remembered.items() if texts and name not in _SECRETS}
            )
            self.initial.update({name: list(map(_as_shown, patterns)) for name, patterns in lists.items()})
            self.initial["robots"] = self.initial.get("robots") == "ignore"
            self.initial["include_private"] = self.initial.get("include_private") == "true"

    def clean_export(self) -> bytes | None:
        if not (upload := self.cleaned_data["export"]):
            return None
        with as_invalid():
            home_in(upload[1], upload[0])
        return bytes(upload[1])

    def clean(self) -> None:
        given = self.cleaned_data
        if (given.get("username") or given.get("login_url")) and not given.get("password") and not self._has_login:
            self.add_error("password", "Give the password too.")
        elif given.get("password") and not (given.get("username") or given.get("login_url")):
            self.add_error("username", "Give the username too.")

    @property
    def _has_login(self) -> bool:
        return bool(self.initial.get("username") or self.initial.get("login_url"))

    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Return each folded part of the form, with whether it has something that should show."""
        parts = {label: [self[name] for name in names if name in self.fields] for label, names in _GROUPS.items()}
        return [
            (label, fields, any(each.errors or (each.name != "target" and each.value()) for each in fields))
            for label, fields in parts.items()
        ]

    def secrets(self) -> dict[str, Secret]:
        given = self.cleaned_data
        hosts = {"password": given["login_url"] or given["url"], "cookies": given["url"]}
        values = {
            "password": given["password"],
            "cookies": given["cookies"] and given["cookies"][1].decode("utf-8-sig", "replace"),
        }
        return {
            secret: Secret(secret, hosts[name].split("/")[2], values[name])
            for name, secret in _SECRETS.items()
            if values[name]
        }

    def crawling(self) -> dict[str, object]:
        """Return the options of the crawl that were filled in or changed. The others stay as they are remembered."""
        given = self.cleaned_data
        options: dict[str, object] = {name: given[name] for name in ("username", "login_url", "max_pages")}
        options["robots"] = "ignore" if given["robots"] else "obey"
        for name in ("include", "exclude"):
            options[name] = [self._patterns.get(line) or _as_pattern(line) for line in given[name]]
        options = {name: value for name, value in options.items() if name in self.changed_data}
        if self._has_login and not (given["username"] or given["login_url"]):
            options["password"] = ""
        return options | {name: f"${{secret.{secret}}}" for name, secret in _SECRETS.items() if given[name]}

    def planning(self) -> dict[str, object]:
        return {
            name: self.cleaned_data[name] for name in _PLANNED if name in self.changed_data and self._was_sent(name)
        }

    def _was_sent(self, name: str) -> bool:
        return name != "target" or bool(self.cleaned_data[name])

    def refuse(self, error: AddressError) -> None:
        """Show what the check found at the field that can mend it."""
        name = error.option if error.option in self.fields else "url"
        self.add_error(name, error.problem.replace("set robots to ignore", "tick Ignore robots.txt"))
        self.suggestions = {name: error.suggestion}


def _as_pattern(line: str) -> str:
    return ".*".join(map(re.escape, line.strip("*").split("*"))) or ".*"


def _as_shown(pattern: str) -> str:
    """Return a regular expression as the line that stands for it, or as it is if no line does."""
    line = re.sub(r"\\(.)", r"\1", pattern.replace(".*", "*"))
    return line if _as_pattern(line) == pattern else pattern
