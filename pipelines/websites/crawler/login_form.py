"""Finding a login form in a page, and filling it in as a person would."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from turbohtml import Document, Element

from pipelines.http.messages import Request
from pipelines.http.urls import codec_for, origin_of, resolve

PASSWORD = "input[type=password i]"
USERNAME = "input[name]:is(:not([type]), [type=text i], [type=email i], [type=tel i])"
BUTTON = "input[type=submit i], input[type=image i], button:is(:not([type]), [type=submit i])"
LOGIN_WORD = re.compile(
    r"(?i)(?<![a-z])(?:user|member|do)?(?:(?:log|sign)[-_ ]?[io]n|auth|sso|anmelden|connexion)(?:form|page)?(?![a-z])"
)
LOG_OUT = r"(?:log|sign)[-_ ]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|uitloggen|cerrar[-_ ]sesi[oó]n"
LOGOUT_URL = re.compile(rf"(?i)[/=?&:](?:\w+[_.]|do|user|wp-)?(?:{LOG_OUT})(?:\.\w+)?(?:$|[/?&=;])")
_VERB = r"(?:un)?(?:delete|remove|trash|destroy|erase|purge|revert|rollback|publish|subscribe|approve|spam)"
# A verb as the action of a query, or in a path beside the number of a record.
COMMAND_URL = re.compile(
    rf"(?i)[?&;](?:act|action|cmd|do|func|mode|op|task)=(?:\w+[._-])?{_VERB}(?:$|[&;._-])"
    r"|/\d+/(?:delete|remove|trash|destroy)/?(?:$|\?)|[/_-](?:delete|remove|destroy)(?:/\d+/?$|(?:\.\w+|/)?\?)"
)
LOGOUT_TEXT = re.compile(rf"(?i)\W*(?:{LOG_OUT})\W*(?:\(.*\))?\s*")


@dataclass(frozen=True)
class LoginForm:
    form: Element
    username_field: str
    password_field: str

    @property
    def fields(self) -> list[str]:
        """The names by which this form is known again on another page."""
        return [self.username_field, self.password_field]

    def submission(self, page: Document, url: str, values: Mapping[str, str]) -> Request:
        """Return the request that the form's first button makes: `values` over its hidden and preset fields."""
        pairs = [(name, value) for name, value in self.form.form_data() if name not in values]
        button = self.form.select_one(BUTTON)
        if button and (name := button.attr("name")) and name not in values:
            is_image = (button.attr("type") or "").lower() == "image"
            pairs += [(f"{name}.x", "1"), (f"{name}.y", "1")] if is_image else [(name, button.attr("value") or "")]
        codec = "utf-8" if "utf" in (self.form.attr("accept-charset") or "").lower() else codec_for(page.encoding)
        body = urlencode([*pairs, *values.items()], encoding=codec, errors="xmlcharrefreplace")
        action = (self.form.attr("action") or "").strip()
        target = (action and resolve(page.base_url(url), action, page.encoding)) or url
        if (self.form.attr("method") or "post").lower() == "get":
            return Request(f"{target.partition('?')[0]}?{body}", {"Referer": url})
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Origin": origin_of(url), "Referer": url}
        return Request(target, headers, "POST", body.encode())


def find_login_form(page: Document) -> LoginForm | None:
    """Return the first form that asks for one password: those that ask for more register users or change passwords."""
    for password in page.select(PASSWORD):
        form = password.closest("form") or _emptied_form(password)
        if form and len(form.select(PASSWORD)) == 1:
            inputs = form.select(f"{USERNAME}, {PASSWORD}")
            before = inputs[: inputs.index(form.select(PASSWORD)[0])]
            return LoginForm(form, (before[-1].attr("name") or "") if before else "", password.attr("name") or "")
    return None


def _emptied_form(password: Element) -> Element | None:
    """Old pages open a form between a table and its rows. The parser leaves it empty, so it is given its fields."""
    for ancestor in password.ancestors:
        if isinstance(ancestor, Element) and ancestor.tag == "table" and (form := ancestor.select_one("form:empty")):
            whole = Element("form", form.attrs.copy())
            whole.set_inner_html(ancestor.html)
            return whole
    return None


def logout_links(page: Document) -> set[str]:
    """Return the addresses, as written, of the links whose text offers to end the session."""
    return {
        (link.attr("href") or "").strip().partition("#")[0]
        for link in page.select("a[href]")
        if LOGOUT_TEXT.fullmatch(link.text)
    }
