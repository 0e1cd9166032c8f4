"""What the tasks that make HTTP requests of their own share."""

from django import forms

from pipelines.http.client import Client, Response, Settings
from pipelines.http.messages import HEADER
from pipelines.sdk import JobError, ListField, SecretField, Task
from projects.large_files import Content


class RequestOptions(forms.Form):
    secret_headers = ListField(
        SecretField(), help_text="Secrets that each hold a header, such as Authorization: Bearer 123, for this host."
    )
    timeout = forms.FloatField(initial=30, min_value=0.1, max_value=240, help_text="Seconds to allow each attempt.")
    retries = forms.IntegerField(
        initial=2, min_value=0, max_value=10, help_text="Further attempts after a broken connection or a busy server."
    )


class Requester:
    """An HTTP client with a task's `RequestOptions`. Its secrets must be for the host of the option `url`."""

    def __init__(self, task: Task, max_bytes: int) -> None:
        self.secrets, self.retries = task.options["secret_headers"], task.options["retries"]
        for secret in self.secrets:
            if not HEADER.match(secret.reveal(task.options["url"]).strip()):
                raise JobError(f"The secret {secret.name!r} should hold a header, written as Name: value.")
        self.secure = task.options["url"].lower().startswith("https:")
        seconds = task.options["timeout"]
        self.client = Client(task.job.reach.allows, Settings(timeout=seconds, patience=seconds, max_bytes=max_bytes))

    def fetch(
        self, url: str, method: str = "GET", body: Content | None = None, headers: dict[str, str] | None = None
    ) -> Response:
        """Return the response. Anything but a success raises `FetchError`."""
        headers = dict(headers or {})
        for secret in self.secrets:
            if secret.is_for(url) and (url.lower().startswith("https:") or not self.secure):
                name, _, value = secret.reveal(url).partition(":")
                headers[name.strip()] = value.strip()
        return self.client.fetch(
            url, method=method, headers=headers, body=body, retries=self.retries
        ).raise_for_status()

    def close(self) -> None:
        self.client.close()
