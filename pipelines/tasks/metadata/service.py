"""Asking an outside service about an item."""

from typing import Any
from urllib.parse import quote

import orjson
from django import forms

from pipelines.formats.text import text_and_title
from pipelines.formats.values import PLACEHOLDERS_HELP, facts_of, fill, value_at
from pipelines.http.client import FetchError, Response
from pipelines.http.options import Requester, RequestOptions
from pipelines.sdk import AddressField, Item, ItemError, ObjectTask
from pipelines.sdk.decoding import decode
from projects.db.storable import storable_json

MAX_ANSWER_BYTES = 1_000_000


class CallService(ObjectTask):
    """Send the item to an HTTP service, such as a classifier, and keep its answer as metadata.

    A JSON answer keeps its structure, and any other is kept as text. Dry runs and previews do not call the service.
    """

    name = "call-service"
    outside_effects = True

    class Options(RequestOptions):
        url = AddressField(label="URL", help_text=f"The service's address. {PLACEHOLDERS_HELP}")
        name = forms.CharField(help_text="The metadata field for the answer.")
        send = forms.ChoiceField(
            choices=[(each, each) for each in ("json", "text", "content", "nothing")],
            initial="json",
            help_text="POST JSON with uri, media_type, metadata and text; the text alone; the content as it is; "
            "or GET. The first two pass over items that have no text.",
        )
        answer = forms.CharField(
            required=False, help_text="Keep only this part of a JSON answer, such as labels.0.name."
        )
        field_order = ["url", "name", "send", "answer"]

    def open(self) -> None:
        self.requester = Requester(self, MAX_ANSWER_BYTES)

    def close(self) -> None:
        self.requester.close()

    def process(self, item: Item) -> None:
        if not (request := self._request(item)):
            return
        url = fill(self.options["url"], facts_of(item), lambda text: quote(text, safe="", errors="replace"))
        try:
            response = self.requester.fetch(url, *request)
        except FetchError as error:
            raise ItemError(f"The service failed: {error}") from None
        item.metadata[self.options["name"]] = self._answer(response)

    def _request(self, item: Item) -> tuple[bytes | None, dict[str, str]] | None:
        if (send := self.options["send"]) == "nothing":
            return None, {}
        if send == "content":
            return item.content, {"Content-Type": item.content_type or "application/octet-stream"}
        if not (found := text_and_title(item)):
            return None
        if send == "text":
            return found[0].encode(errors="replace"), {"Content-Type": "text/plain; charset=utf-8"}
        facts = {"uri": item.uri, "media_type": item.media_type, "metadata": item.metadata, "text": found[0]}
        return storable_json(facts).encode(), {"Content-Type": "application/json"}

    def _answer(self, response: Response) -> Any:
        # A service may repeat the credentials that it was sent.
        text = self.job.mask(decode(response.body, response.media_type, response.charset or "").strip())
        path = self.options["answer"]
        if not (path or response.media_type.endswith("json")):
            return text
        try:
            # Written anew, a secret has none of the escapes, such as \/, that would hide it from masking.
            text = self.job.mask(orjson.dumps(orjson.loads(text)).decode())
            answer = value_at(orjson.loads(text), path)
        except orjson.JSONDecodeError:
            raise ItemError(f"The service's answer is not JSON: {text[:200]!r}") from None
        if answer is None and path:
            raise ItemError(f"The service's answer has nothing at {path}: {text[:200]}")
        return answer
