"""A running WordPress, as its administrator reaches it with an application password."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import orjson

from pipelines.http.client import Client, FetchError, Response, Settings
from pipelines.http.urls import absolute
from pipelines.sdk import ItemError, JobContext, JobError
from pipelines.websites.readers.api import ApiError, json_of
from pipelines.websites.readers.base import plain_text
from pipelines.websites.readers.wordpress.paging import PER_PAGE, route_url
from projects.large_files import Content

Json = dict[str, Any]
SECONDS = 240  # WordPress makes every size of a picture before it answers.
READ_RETRIES = 3


class RefusedError(ItemError):
    """WordPress answered with an error, which has an HTTP status and a code of its own."""

    def __init__(self, response: Response) -> None:
        try:
            said = json_of(response)
        except ApiError:
            said = None
        said = said if isinstance(said, dict) else {}
        self.status, self.code, self.details = response.status, said.get("code", ""), said.get("data") or {}
        super().__init__(f"WordPress answers {response.status}. {plain_text(str(said.get('message', '')))}".strip())


class WordPressClient:
    """Close it when done."""

    def __init__(self, options: Mapping[str, Any], job: JobContext) -> None:
        self.address: str = absolute(options["into"].rstrip("/") + "/") or options["into"]
        self.root = f"{self.address}?rest_route=/"  # It works whatever the permalinks and rewrite rules are.
        self._username = options["username"]
        try:
            password = options["password"].reveal(self.address).strip()
        except ItemError as error:
            raise JobError(str(error)) from None
        self._login = {"Authorization": f"Basic {b64encode(f'{self._username}:{password}'.encode()).decode()}"}
        self._client = Client(job.reach.allows, Settings(timeout=SECONDS, patience=SECONDS))

    def close(self) -> None:
        self._client.close()

    def examine(self) -> Json:
        """See that the user may publish a whole site, and return what the site says of itself."""
        try:
            user = self.get("wp/v2/users/me")
            if not user["capabilities"].get("manage_options"):
                raise JobError(f"{self._username} is not an administrator, so cannot add authors and menus.")
            site: Json = self.get("", _fields="name,home,gmt_offset")
            first_user = self.get("wp/v2/users", orderby="id", per_page=1)[0]
        except (ItemError, LookupError, TypeError) as error:
            raise JobError(f"{self.address} does not answer as a WordPress with its REST API open. {error}") from None
        return site | {"installed": first_user["registered_date"]}

    def get(self, route: str, **parameters: object) -> Any:
        """Return what an editor sees at a route."""
        return self._json(self._send("GET", route, {"context": "edit", **parameters}))

    def find(self, route: str, **parameters: object) -> Json | None:
        """Return what `get` does, or None if there is no such thing or it is in the trash."""
        try:
            found: Json = self.get(route, **parameters)
        except RefusedError as error:
            if error.code and error.status in (404, 410):
                return None
            raise
        return None if found.get("status") == "trash" else found

    def members(self, route: str, **parameters: object) -> Iterator[Json]:
        """Yield a whole collection."""
        for page in count(1):
            asked = {"context": "edit", "per_page": PER_PAGE, "page": page, "orderby": "id", "order": "asc"}
            response = self._send("GET", route, asked | parameters)
            yield from self._json(response)
            if page >= int(response.headers.get("x-wp-totalpages", 0)):
                return

    def post(self, route: str, values: Json) -> Json:
        answer: Json = self._json(
            self._send("POST", route, {}, orjson.dumps(values), {"Content-Type": "application/json"})
        )
        return answer

    def upload(self, name: str, content: Content, values: Json) -> Json:
        about = {"Content-Type": "application/octet-stream", "Content-Disposition": f'attachment; filename="{name}"'}
        answer: Json = self._json(self._send("POST", "wp/v2/media", values, content, about))
        return answer

    def delete(self, route: str) -> None:
        self._send("POST", route, {"force": "true", "_method": "DELETE"}, b"")  # Some firewalls refuse DELETE.

    def _send(
        self, method: str, route: str, query: Json, body: Content | None = None, about: Mapping[str, str] = {}
    ) -> Response:
        """Make a request. A write is never repeated, since it may have been done although its answer was lost."""
        headers = {**self._login, **about}
        url, retries = route_url(self.root, route, **query), READ_RETRIES if body is None else 0
        try:
            response = self._client.fetch(url, method=method, headers=headers, body=body, follow=False, retries=retries)
        except FetchError as error:
            if body is None:
                raise JobError(f"{self.address} does not answer. {error}. Publish again when it does.") from None
            raise ItemError(f"{error}. Publish again, which adds nothing twice.") from None
        if response.status == 401:
            raise JobError(
                f"WordPress does not let {self._username} in. {RefusedError(response)} The secret must hold an"
                " application password, from the user's profile, and those work only over HTTPS."
            )
        if response.location:  # The password is not sent on.
            raise JobError(f"{self.address} redirects to {response.location.partition('?')[0]}. Publish into that.")
        if not response.ok:
            raise RefusedError(response)
        return response

    def _json(self, response: Response) -> Any:
        try:
            return json_of(response)
        except ApiError as error:
            raise ItemError(f"{error}.") from None
