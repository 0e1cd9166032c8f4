"""The job's one session with the site: its cookies, and the form login that every worker shares."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from turbohtml import Document

from pipelines.sdk import ItemError, JobError
from pipelines.sdk.context import Shared
from pipelines.sdk.markup import parse_html
from pipelines.tasks.web.client import MOST_REDIRECTS, Client, destination
from pipelines.tasks.web.cookies import by_identity
from pipelines.tasks.web.credentials import Credentials
from pipelines.tasks.web.login_form import find_login_form
from pipelines.tasks.web.messages import FetchError, Request, Response
from pipelines.tasks.web.transport import Transport
from pipelines.tasks.web.urls import absolute, origin_of

PUSH_CHANGES_EVERY = 0.5
LONGEST_LOGIN = 60


class Session:
    """Keeps a transport's cookies in step with the job's. Each login starts a new `generation` of them."""

    def __init__(
        self,
        options: Mapping[str, Any],
        credentials: Credentials,
        shared: Shared,
        transport: Transport[Any],
        client: Callable[[], Client],
    ) -> None:
        self._options, self._credentials, self._shared = options, credentials, shared
        self._transport, self._client = transport, client
        self._state: dict[str, Any] = {"generation": 0, "cookies": {}}
        self._pushed_at = 0.0
        self.login_url = absolute(options["login_url"]) if options["login_url"] else None

    @property
    def generation(self) -> int:
        return int(self._state["generation"])

    def begin(self) -> None:
        """Join the job's session, or start it."""
        self.pull()
        if not self.generation:
            self.renew(0)

    def pull(self) -> None:
        if (state := self._shared.get("session")) and state != self._state:
            self._adopt(state)

    def push(self) -> None:
        """Hand the other workers the cookies that the site has set."""
        known, now = self._state["cookies"], by_identity(self._transport.cookies)
        # Some sites give a cookie a new value with every answer, which is not worth a write each time.
        hurry = now.keys() != known.keys() or self._credentials.given
        if now == known or not (hurry or time.monotonic() - self._pushed_at > PUSH_CHANGES_EVERY):
            return

        def merge(state: dict[str, Any]) -> dict[str, Any]:
            if state["generation"] != self.generation:
                return state
            kept = {key: line for key, line in state["cookies"].items() if key in now or key not in known}
            return state | {"cookies": kept | {key: line for key, line in now.items() if line != known.get(key)}}

        self._pushed_at = time.monotonic()
        self._adopt(self._shared.update("session", lambda state: merge(state or self._state)))

    def renew(self, expired: int) -> None:
        """Replace the generation that has expired, unless another worker has. Raises `JobError` if the login fails."""
        mine = [uuid4().hex, expired, time.time()]

        def claim(other: list[Any] | None) -> list[Any]:
            taken = other and other[1] >= expired and time.time() - other[2] < LONGEST_LOGIN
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
        """Whether this is the login page, whatever its query says about where to go next."""
        return any(url == known or url.startswith(known + ("&" if "?" in known else "?")) for known in self._login_urls)

    def asks_for_login(self, page: Document) -> bool:
        """Whether the page shows a login form, as it would not to someone who is signed in."""
        form = find_login_form(page)
        if not form or form.fields != self._state.get("fields", form.fields):
            return False
        sign = self._options["signed_in_text"]
        return not (sign and sign in page.text)

    @property
    def _login_urls(self) -> list[str]:
        return list(self._state.get("login_urls", ()))

    def _adopt(self, state: dict[str, Any]) -> None:
        self._state = state
        self._transport.replace_cookies(state["cookies"].values())

    def _start(self, generation: int) -> dict[str, Any]:
        with self._client() as client:
            client.transport.replace_cookies(self._credentials.cookies())
            try:
                learnt = self._sign_in(client, self.login_url) if self.login_url else {}
            except (FetchError, ItemError) as error:
                raise JobError(f"The login at {self.login_url} failed. {error}") from None
            return {"generation": generation, "cookies": by_identity(client.transport.cookies), **learnt}

    def _sign_in(self, client: Client, url: str) -> dict[str, Any]:
        """Submit the form, and return how it is known again."""
        password = self._options["password"]
        response = self._browse(client, Request(url))
        page = parse_html(response.body, response.charset or "")
        if not (form := find_login_form(page)):
            response.raise_for_status()
            raise FetchError("The page has no form with a password field. If a script draws it, use cookies instead.")
        values = {form.username_field: self._options["username"]} if form.username_field else {}
        values |= dict(field.split("=", 1) for field in self._options["login_fields"])
        action = form.submission(page, response.url, values).url
        if url.startswith("https:") and action.startswith("http:"):
            raise FetchError("Its form would send the password without HTTPS.")
        request = form.submission(page, response.url, values | {form.password_field: password.reveal(action)})
        answer = self._browse(client, request).raise_for_status()
        self._state = self._state | {"fields": form.fields}
        if self.asks_for_login(parse_html(answer.body, answer.charset or "")):
            raise FetchError("The site showed its login form again: check the username and password.")
        return {"fields": form.fields, "login_urls": sorted({url, response.url})}

    def _browse(self, client: Client, request: Request) -> Response:
        """Follow redirects among the site's and the login's own origins. Only the form's gets its body."""
        allowed = {*self._credentials.origins, origin_of(self.login_url or request.url), origin_of(request.url)}
        for _ in range(MOST_REDIRECTS):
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
        raise FetchError("Its redirects do not end.")
