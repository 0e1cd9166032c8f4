"""The routes of MarkLogic Data Hub 4, as its clients call them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import orjson
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.models.triggers import Flow
from pipelines.triggers import waiting
from pipelines.triggers.flows import running
from projects.base.api.errors import exception_handler
from projects.base.api.views import BaseAPIView
from projects.db.storable import storable_text
from projects.errors import ConflictError, CpfError, NotFoundError
from projects.models import Project
from projects.roles import Role

RETRY_AFTER = 5
_BOUNDARY = re.compile(r"""multipart/mixed[^,]*?(?:;\s*boundary="?([\w'()+./:=?-]{1,70})|,|$)""", re.ASCII | re.I)


def _refusal(error: Exception, context: dict[str, Any]) -> Response:
    """Return the API's usual refusal in MarkLogic's shape. A conflict here is always temporary, so it is a 503."""
    reply = exception_handler(error, context)
    if isinstance(error, ConflictError):
        reply.status_code, reply["Retry-After"] = 503, RETRY_AFTER
    if reply.status_code == 401:
        # Clients that wait for a challenge, as the Java one may, know Basic and not Bearer.
        reply["WWW-Authenticate"] = 'Basic realm="CPF"'
    status, cause = HTTPStatus(reply.status_code), reply.data["error"]
    code = "UNAVAILABLE" if isinstance(error, running.UnavailableError) else cause["code"].upper().replace("_", "-")
    told = {"statusCode": status.value, "status": status.phrase, "messageCode": f"CPF-{code}"}
    reply.data = {"errorResponse": told | {"message": cause["message"]}}
    return reply


class HubView(BaseAPIView):
    shows = Flow
    schema = None  # They lie outside the API, and MarkLogic documents them.
    prefix = ""  # Of the parameters that belong to the route rather than to the server.

    def get_exception_handler(self) -> Callable[..., Response]:
        return _refusal

    def given(self, name: str, *, required: bool = False) -> str:
        value = self.request.query_params.get(self.prefix + name, "")
        if required and not value:
            raise CpfError(f"The parameter {self.prefix}{name} is required.")
        return value

    def flow(self) -> Flow:
        return running.find(self.given("entity-name", required=True), self.given("flow-name", required=True))

    def database(self, name: str | None) -> Project | None:
        try:
            return Project.named(storable_text(name)) if name else None
        except NotFoundError as error:
            raise CpfError(str(error)) from None

    @contextmanager
    def permit(self) -> Iterator[None]:
        with waiting.permit() as permitted:
            if not permitted:
                raise running.UnavailableError("Too many callers are waiting already. Try again shortly.")
            yield


class Ping(HubView):
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(status=204)


class CallFlow(HubView):
    writes, prefix = Role.OPERATOR, "rs:"

    def post(self, request: Request) -> HttpResponse:
        flow, options = self.flow(), running.options_in(self.given("options"))
        source = self.database(request.query_params.get("database"))
        target = self.database(self.given("target-database"))
        identifiers = request.query_params.getlist("rs:identifiers")
        with self.permit():
            ended = running.call(
                flow, identifiers, options, source=source, target=target, job_name=self.given("job-id")
            )
        failed = [each for each in ended if each.error is not None]
        reply = {
            "totalCount": len(ended),
            "errorCount": len(failed),
            "completedItems": [each.identifier for each in ended if each.error is None],
            "failedItems": [each.identifier for each in failed],
            "errors": [{"code": "CPF-ITEM-FAILED", "message": each.error, "uri": each.identifier} for each in failed],
        }
        return _as_accepted(orjson.dumps(reply), request.headers.get("Accept", "")[:1000])


def _as_accepted(body: bytes, accept: str) -> HttpResponse:
    if not (multipart := _BOUNDARY.search(accept)):
        return HttpResponse(body, content_type="application/json")
    boundary = multipart[1] or "cpf-boundary"
    head = f"--{boundary}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    quoted = boundary if re.fullmatch(r"[\w.+-]+", boundary) else f'"{boundary}"'
    whole = head.encode() + body + f"\r\n--{boundary}--\r\n".encode()
    return HttpResponse(whole, content_type=f"multipart/mixed; boundary={quoted}")


class Collect(HubView):
    reads = Role.OPERATOR  # It runs the collector.

    def get(self, request: Request) -> HttpResponse:
        flow, options = self.flow(), running.options_in(self.given("options"))
        with self.permit():
            found = running.collect(flow, options, self.database(self.given("database")))
        return HttpResponse("".join(f"{uri}\n" for uri in found), content_type="text/plain; charset=utf-8")
