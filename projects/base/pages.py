"""The guard on a view, its frame, paging and stored content."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, overload

from django import forms, shortcuts
from django.contrib import admin, messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseNotAllowed,
    HttpResponseRedirect,
    StreamingHttpResponse,
)
from django.http.response import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from projects.base.guard import admit
from projects.errors import ConflictError, CpfError, NotFoundError
from projects.events import acting
from projects.large_files import Content, LargeFile
from projects.roles import Role
from projects.scope import scoped

View = Callable[..., HttpResponseBase]
PAGE_SIZE = 100
# No script, form or request of any kind: stored pages come from sites that we do not control.
SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:"


def page(
    read: Role | None = Role.VIEWER, write: Role | None = None, *, shows: type[Model] | None = None
) -> Callable[[View], View]:
    """Guard a view: GET needs the role `read`, and POST the role `write`. None refuses that method.

    Members of single projects get in only if the path has a project's `slug`, or the view names the model that it
    `shows`. Its queries then find nothing of other projects: see `projects.scope`.

    The view gets them as `read_role` and `write_role`. A `CpfError` becomes an error page, or after a POST
    a message on the page that it came from. A dialog that cannot be saved stays open, and shows the error.
    """
    needs = {method: role for method, role in {"GET": read, "HEAD": read, "POST": write}.items() if role}

    def decorate(view: View) -> View:
        def answer(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            saves_dialog = request.method == "POST" and _in_dialog(request)
            if not request.user.is_authenticated:
                if saves_dialog:
                    return error_page(request, 403, "You have been logged out. Log in in another tab, and try again.")
                # A button or a dialog cannot be returned to, but the page that it was on can.
                is_page = request.method != "POST" and "HX-Request" not in request.headers
                return redirect_to_login(request.get_full_path() if is_page else back(request)["Location"])
            if not (needed := needs.get(request.method or "")):
                return HttpResponseNotAllowed(needs)
            try:
                scope = admit(request.user, needed, shows, kwargs)
            except CpfError as error:
                return error_page(request, 404 if isinstance(error, NotFoundError) else 403, str(error))
            try:
                with scoped(scope), acting(scope.user):
                    return view(request, *args, **kwargs)
            except Http404:
                return error_page(request, 404, "It does not exist, or has been deleted.")
            except PermissionDenied as error:
                return error_page(request, 403, str(error) or "Your role does not allow this.")
            except CpfError as error:
                if request.method == "POST" and not saves_dialog:
                    messages.error(request, str(error))
                    return back(request)
                status = 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, ConflictError) else 400
                return error_page(request, status, str(error))

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            response = answer(request, *args, **kwargs)
            if isinstance(response, HttpResponseRedirect) and "HX-Request" in request.headers:
                response = HttpResponse(headers={"HX-Redirect": response.url})  # The window moves, not the fragment.
            add_never_cache_headers(response)
            return response

        vars(guarded).update(read_role=read, write_role=write, shows=shows)
        return guarded

    return decorate


def render(request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    """Render in the admin's frame. The context gains `may.operate`, `may.design` and `may.administer`.

    These go by the project that the page is about. `may.everywhere` has the same for the whole installation.
    """
    request.current_app = admin.site.name
    in_dialog = _in_dialog(request)
    framed = {**admin.site.each_context(request), "in_dialog": in_dialog, "refreshing": "X-Refresh" in request.headers}
    return shortcuts.render(request, template, framed | context, status=status)


def dialog(request: HttpRequest, title: str, form: forms.BaseForm | None, submit: str, **more: str) -> HttpResponse:
    """Render a form with one button. `more` may give a `message` above the form, and the button's `tone`."""
    return render(request, "projects/base/dialog.html", {"title": title, "form": form, "submit": submit, **more})


def _in_dialog(request: HttpRequest) -> bool:
    return request.headers.get("HX-Target") == "dialog"


def error_page(request: HttpRequest, status: int, message: str) -> HttpResponse:
    title = {403: "Not allowed", 404: "Not found"}.get(status, "That cannot be done")
    return render(request, "projects/base/error.html", {"title": title, "message": message}, status)


def back(request: HttpRequest) -> HttpResponse:
    """Return to the page of ours that the request came from, or else home."""
    origin = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(origin, request.get_host())
    return HttpResponseRedirect(origin) if ours else shortcuts.redirect("home")


def leave_dialog(request: HttpRequest, otherwise: str, *args: object) -> HttpResponse:
    """Go to `?next=` if it is ours, or to the page beneath the dialog. With neither, go to the URL of that name."""
    if url_has_allowed_host_and_scheme(wanted := request.GET.get("next", ""), request.get_host()):
        return HttpResponseRedirect(wanted)
    return back(request) if "HX-Request" in request.headers else shortcuts.redirect(otherwise, *args)


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a use case's refusal on the form, so that nothing typed is lost."""
    try:
        yield
    except CpfError as error:
        form.add_error(None, str(error))


def paged(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """Return the page of a queryset or sequence that `?page=` names: a number, or `last`. Any other is the nearest."""
    paginator, wanted = Paginator(rows, size), request.GET.get("page", "")
    return paginator.get_page(paginator.num_pages if wanted == "last" else number_in(wanted) or 1)


def number_in(text: str) -> int | None:
    """Return the whole number that a parameter holds, if a database could hold it too."""
    return int(text) if text.isdecimal() and len(text) < 19 else None


@overload
def sandboxed(content: bytes | str, content_type: str, download_as: str = "") -> HttpResponse: ...
@overload
def sandboxed(content: Content, content_type: str, download_as: str = "") -> HttpResponseBase: ...
def sandboxed(content: Content | str, content_type: str, download_as: str = "") -> HttpResponseBase:
    """Return a response with stored content, which a frame of ours may show, and which cannot run or fetch anything."""
    plain = content_type.isascii() and content_type.isprintable() and content_type
    response: HttpResponseBase
    if isinstance(content, LargeFile):
        response = StreamingHttpResponse(content.pieces(), headers={"Content-Length": content.size})
    else:
        response = HttpResponse(content)
    response["Content-Type"] = plain or "application/octet-stream"
    response["Content-Security-Policy"] = SANDBOX
    response["X-Content-Type-Options"] = "nosniff"
    response["X-Frame-Options"] = "SAMEORIGIN"
    if download_as:
        response["Content-Disposition"] = content_disposition_header(True, " ".join(download_as.split())) or ""
    return response


def download(name: str, content_type: str, parts: Iterable[str] | Iterable[bytes]) -> StreamingHttpResponse:
    """Return a response that streams a file as it is made."""
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(parts, content_type=content_type, headers=headers)
