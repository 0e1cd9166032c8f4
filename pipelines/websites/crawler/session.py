"""The job's one session with the site: its cookies, and the form login that every worker shares."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from turbohtml import Document

from pipelines.http.client import MAX_REDIRECTS, Client, destination
from pipelines.http.cookies import by_identity
from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.urls import absolute, origin_of
from pipelines.sdk import ItemError, JobError
from pipelines.sdk.context import Shared
from pipelines.websites.crawler.credentials import Credentials
from pipelines.websites.crawler.detection import visible_text
from pipelines.websites.crawler.login_form import find_login_form

SHARE_CHANGES_EVERY = 0.5
MAX_LOGIN = 60
FRESH_FOR = 60


class Session:
    """Keeps a worker's `cookies` in step with the job's. Each login starts a new `generation` of them."""

    def __init__(
        self,
        options: Mapping[str, Any],
        credentials: Credentials,
        shared: Shared,
        client: Callable[[], Client],
    ) -> None:
        self._options, self._credentials, self._shared = options, credentials, shared
        self._client = client
        self._state: dict[str, Any] = {"generation": 0, "cookies": {}}
        self._shared_at = 0.0
        self.cookies: Sequence[str] = ()
        self.login_url = absolute(options["login_url"]) if options["login_url"] else None

    @property
    def generation(self) -> int:
        return int(self._state["generation"])

    @property
    def was_just_renewed(self) -> bool:
        return self.generation > 1 and time.time() - self._state["began"] < FRESH_FOR

    def begin(self) -> None:
        """Join the job's session, or start it."""
        self.pull()
        if not self.generation:
            self.renew(0)

    def pull(self) -> None:
        """Read the cookies that other workers have saved."""
        if (state := self._shared.get("session")) and state != self._state:
            self._adopt(state)

    def keep(self, generation: int, before: Sequence[str], after: Sequence[str]) -> None:
        """Apply the site's changes to the cookies of a generation, and save them for the other workers."""
        old, new = by_identity(before), by_identity(after)
        if old == new or generation != self.generation:
            return

        def changed(cookies: dict[str, str]) -> dict[str, str]:
            kept = {key: line for key, line in cookies.items() if key in new or key not in old}
            return kept | {key: line for key, line in new.items() if line != old.get(key)}

        def merge(state: dict[str, Any]) -> dict[str, Any]:
            return state | {"cookies": changed(state["cookies"])} if state["generation"] == generation else state

        # Some sites give a cookie a new value with every answer, which is not worth a write each time.
        if old.keys() != new.keys() or self._credentials.given or time.time() - self._shared_at > SHARE_CHANGES_EVERY:
            self._shared_at = time.time()
            self._adopt(self._shared.update("session", merge))
        else:
            self.cookies = list(changed(by_identity(self.cookies)).values())

    def renew(self, expired: int) -> None:
        """Replace the generation that has expired, unless another worker has. Raises `JobError` if the login fails."""
        mine = [uuid4().hex, expired, time.time()]

        def claim(other: list[Any] | None) -> list[Any]:
            taken = other and other[1] >= expired and time.time() - other[2] < MAX_LOGIN
            return other if other and taken else [*mine[:2], time.time()]

        while (state := self._shared.get("session") or self._state)["generation"] <= expired:
            if self._shared.update("login", claim)[0] == mine[0]:
                try:
                    self._shared.set("session", self._start(expired + 1))
                except BaseException:
                    self._shared.set("login", None)
                    raise
            else:
                time.sleep(0.05)
        self._adopt(state)

    def is_login_url(self, url: str) -> bool:
        """Return whether this is the login page, whatever its query says about where to go next."""
        logins = self._state.get("login_urls", ())
        return any(url == login or url.startswith(login + ("&" if "?" in login else "?")) for login in logins)

    def asks_for_login(self, page: Document) -> bool:
        """Return whether the page shows a login form, as it would not to someone who is signed in."""
        form = find_login_form(page)
        if not form or form.fields != self._state.get("fields", form.fields):
            return False
        sign = _squeezed(self._options["signed_in_text"])
        return not (sign and sign in _squeezed(visible_text(page)))

    def _adopt(self, state: dict[str, Any]) -> None:
        self._state = state
        self.cookies = list(state["cookies"].values())

    def _start(self, generation: int) -> dict[str, Any]:
        state: dict[str, Any] = {"cookies": by_identity(self._credentials.cookies())}
        if self.login_url:
            try:
                with self._client() as client:
                    state = self._sign_in(client, Request(self.login_url, cookies=list(state["cookies"].values())))
            except (FetchError, ItemError) as error:
                raise JobError(f"The login at {self.login_url} failed. {error}") from None
        return {**state, "generation": generation, "began": time.time()}

    def _sign_in(self, client: Client, first: Request) -> dict[str, Any]:
        """Submit the form, and return the cookies and how the form is known again."""
        url, password = first.url, self._options["password"]
        response = self._browse(client, first)
        page = response.html()
        if not (form := find_login_form(page)):
            response.raise_for_status()
            raise FetchError("The page has no form with a password field. If a script draws it, use cookies instead.")
        values = {form.username_field: self._options["username"]} if form.username_field else {}
        values |= dict(field.split("=", 1) for field in self._options["login_fields"])
        action = form.submission(page, response.url, values).url
        if url.startswith("https:") and action.startswith("http:"):
            raise FetchError("Its form would send the password without HTTPS.")
        request = form.submission(page, response.url, values | {form.password_field: password.reveal(action)})
        request.cookies = response.cookies
        answer = self._browse(client, request).raise_for_status()
        self._state = self._state | {"fields": form.fields}
        if self.asks_for_login(answer.html()):
            raise FetchError(
                "The site showed its login form again: check the username and password. "
                "If it shows the form to those who are signed in too, set signed_in_text to words that only they see."
            )
        return {"cookies": by_identity(answer.cookies), "fields": form.fields, "login_urls": [url, response.url]}

    def _browse(self, client: Client, request: Request) -> Response:
        """Follow redirects among the site's and the login's own origins. Only the form's gets its body."""
        allowed = {*self._credentials.origins, origin_of(self.login_url or request.url), origin_of(request.url)}
        for _ in range(MAX_REDIRECTS):
            request.headers = {**request.headers, **self._credentials.headers(request.url)}
            response = client.send(request, retries=self._options["retries"])
            if response.location is None:
                return response
            url = destination(response)
            if origin_of(url) not in allowed:
                raise FetchError(f"It leads to {origin_of(url)}. Name the page with the form itself, or use cookies.")
            if request.body is not None and response.status in (307, 308):
                self._options["password"].reveal(url)
                request = Request(url, {"Content-Type": request.headers["Content-Type"]}, "POST", request.body)
            else:
                request = Request(url)
            request.cookies = response.cookies
        raise FetchError("Its redirects do not end.")


def _squeezed(text: str) -> str:
    """Return the text without spaces and case, in which words copied from a browser differ from the page's."""
    return "".join(text.casefold().split())
