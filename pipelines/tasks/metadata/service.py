"""Sending an item to an outside service."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus

import orjson
from django import forms
from django.conf import settings

from pipelines.formats.text import text_and_title
from pipelines.formats.values import PLACEHOLDER, PLACEHOLDERS_HELP, as_text, facts_of, fill, value_at
from pipelines.http.client import FetchError, Response
from pipelines.http.options import Requester, RequestOptions
from pipelines.sdk import AddressField, Item, ItemError, ObjectTask
from pipelines.sdk.content_types import is_text
from pipelines.sdk.context import SharedUnder
from pipelines.sdk.decoding import decode
from pipelines.sdk.fields import endpoint
from pipelines.tasks.metadata.service_limits import Limits
from projects.db.storable import storable_json
from projects.large_files import Content

MAX_ANSWER_BYTES = 1_000_000
JSON = "application/json"
_ESCAPES: dict[str, Callable[[str], str]] = {
    "application/x-www-form-urlencoded": partial(quote_plus, errors="replace"),
    "application/xml": escape,
    "text/plain": str,
}


class CallService(ObjectTask):
    """Send the item to an HTTP service, such as a classifier, a converter or a search index.

    The answer can be kept as metadata, where JSON keeps its structure, or can replace the content. A `Retry-After` is
    waited out by the whole job. Dry runs and previews do not call the service.
    """

    name = "call-service"
    outside_effects = True

    class Options(RequestOptions):
        url = AddressField(label="URL", help_text=f"The service's address. {PLACEHOLDERS_HELP}")
        method = forms.ChoiceField(
            required=False,
            choices=[("", "GET or POST"), *((each, each) for each in ("GET", "POST", "PUT", "PATCH", "DELETE"))],
            help_text="By default POST, or GET if nothing is sent. GET and DELETE send only a body that you write.",
        )
        send = forms.ChoiceField(
            choices=[(each, each) for each in ("json", "text", "content", "nothing")],
            initial="json",
            help_text="With no body: JSON with uri, media_type, metadata and text; the text alone; the content as it "
            "is; or nothing. The first two pass over items that have no text.",
        )
        body = forms.CharField(
            required=False,
            widget=forms.Textarea({"rows": 3}),
            help_text="What to send instead, with placeholders. In JSON they stand inside strings. {{text}} is the "
            "item's text, and passes over an item that has none.",
        )
        body_type = forms.ChoiceField(
            initial=JSON,
            choices=[(each, each) for each in (JSON, *_ESCAPES)],
            help_text="The body's media type, by whose rules its values are escaped.",
        )
        name = forms.CharField(required=False, help_text="The metadata field for the answer, if it is to be kept.")
        replace = forms.BooleanField(initial=False, help_text="Make the answer the item's content.")
        answer = forms.CharField(
            required=False, help_text="Keep only this part of a JSON answer, such as labels.0.name."
        )
        concurrency = forms.IntegerField(
            required=False,
            min_value=1,
            help_text="The most calls at once, for the whole job. By default, one per worker.",
        )
        rate = forms.FloatField(required=False, min_value=0.05, help_text="The most calls a second, for the whole job.")
        field_order = ["url", "method", "send", "body", "body_type", "name", "replace", "answer"]

        def clean(self) -> dict[str, Any]:
            if self.cleaned_data.get("body") and self.cleaned_data.get("body_type") == JSON:
                try:
                    orjson.loads(self.cleaned_data["body"])
                except orjson.JSONDecodeError as error:
                    advice = 'Put each placeholder inside a string, as in "{{title}}", or set body_type.'
                    self.add_error("body", f"This is not JSON ({error}). {advice}")
            return self.cleaned_data

    def open(self) -> None:
        options = self.options
        self.requester = Requester(self, settings.CPF_MAX_DOCUMENT_BYTES if options["replace"] else MAX_ANSWER_BYTES)
        self.requester.retries = 0  # Each attempt must wait for its turn.
        shared = SharedUnder(self.job.shared, f"service {endpoint(options['url'])}")
        self.limits = Limits(shared, *(options[name] for name in ("concurrency", "rate", "retries", "timeout")))

    def close(self) -> None:
        self.requester.close()

    def process(self, item: Item) -> None:
        if not (request := self._request(item)):
            return
        (body, content_type), options = request, self.options
        url = fill(options["url"], facts_of(item), lambda text: quote(text, safe="", errors="replace"))
        method = options["method"] or ("GET" if body is None else "POST")
        headers = {"Content-Type": content_type} if content_type else {}
        try:
            response = self.limits.call(partial(self.requester.fetch, url, method, body, headers), item.attempts)
        except FetchError as error:
            if method == "DELETE" and error.response and error.response.status in (404, 410):
                return  # It is gone already, as it will be if this step is done twice.
            said = " ".join(self._readable(error.response).split())[:300] if error.response else ""
            raise ItemError(f"The service failed: {error}{said and f'. It said: {said}'}") from None
        if options["name"]:
            item.metadata[options["name"]] = self._answer(response)
        if options["replace"]:
            self._replace(item, response)

    def _request(self, item: Item) -> tuple[Content | None, str] | None:
        """Return the body and its type, or None for an item that is passed over."""
        send, body = self.options["send"], self.options["body"]
        if not body and (send == "nothing" or self.options["method"] in ("GET", "DELETE")):
            return None, ""
        if not body and send == "content":
            return item.raw, item.content_type or "application/octet-stream"
        asked = [found[2] for found in PLACEHOLDER.finditer(body) if found[1].strip() == "text"] if body else [None]
        text = (text_and_title(item) or ("", ""))[0] if asked else ""
        if None in asked and not text.strip():
            return None
        if body:
            facts = facts_of(item)
            return self._filled_body(lambda name: text if name == "text" else facts(name))
        if send == "text":
            return text.encode(errors="replace"), "text/plain; charset=utf-8"
        sent = {"uri": item.uri, "media_type": item.media_type, "metadata": item.metadata, "text": text}
        return storable_json(sent).encode(), JSON

    def _filled_body(self, look_up: Callable[[str], Any]) -> tuple[bytes, str]:
        body, body_type = self.options["body"], self.options["body_type"]
        if body_type == JSON:
            return storable_json(_filled_json(orjson.loads(body), look_up)).encode(), JSON
        return fill(body, look_up, _ESCAPES[body_type]).encode(errors="replace"), f"{body_type}; charset=utf-8"

    def _text(self, response: Response) -> str:
        """Return the answer without the credentials that a service may repeat."""
        text = self.job.mask(decode(response.body, response.media_type, response.charset or "").strip())
        try:
            # Written anew, a secret has none of the escapes, such as \/, that would hide it from masking.
            return self.job.mask(orjson.dumps(orjson.loads(text)).decode()) if text[:1] in '{["' else text
        except orjson.JSONDecodeError:
            return text

    def _readable(self, response: Response) -> str:
        answer = Item(response.url, self._text(response), response.media_type)
        return (text_and_title(answer) or ("", ""))[0] if answer.is_page else answer.text

    def _answer(self, response: Response) -> Any:
        text, path = self._text(response), self.options["answer"]
        if not (path or response.media_type.endswith("json")):
            return text
        try:
            answer = value_at(orjson.loads(text), path)
        except orjson.JSONDecodeError:
            raise ItemError(f"The service's answer is not JSON: {text[:200]!r}") from None
        if answer is None and path:
            raise ItemError(f"The service's answer has nothing at {path}: {text[:200]}")
        return answer

    def _replace(self, item: Item, response: Response) -> None:
        content: bytes | str = response.body
        media_type = response.media_type or "application/octet-stream"
        if self.options["answer"]:
            content, media_type = as_text(self._answer(response)), "text/plain"
        elif is_text(media_type):
            content = self._text(response)
        if not content:
            raise ItemError("The service's answer is empty, so it does not replace the content.")
        item.replace(content, media_type)


def _filled_json(template: Any, look_up: Callable[[str], Any]) -> Any:
    """Fill in each string. One that is a single placeholder for a list or an object becomes that."""
    match template:
        case dict():
            return {name: _filled_json(value, look_up) for name, value in template.items()}
        case list():
            return [_filled_json(value, look_up) for value in template]
        case str():
            whole = PLACEHOLDER.fullmatch(template)
            value = look_up(whole[1].strip()) if whole else None
            return value if isinstance(value, list | dict) else fill(template, look_up)
    return template
