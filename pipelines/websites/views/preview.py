"""The console's pages that browse the new site."""

from html import escape

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from pipelines.html.preview import PLAIN_STYLE
from pipelines.http.urls import resolve
from pipelines.websites.export.browsing import ExportedSite
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.views.steps import latest_migration
from projects.base.pages import SANDBOX, page, render, sandboxed
from projects.db.storable import storable_text
from projects.errors import NotFoundError
from projects.models import Project


@page()
def browse(request: HttpRequest, slug: str) -> HttpResponse:
    """Show what the new site has at `?at=`. An old URL leads to its new one, as it will once that is live."""
    project, typed = get_object_or_404(Project, slug=slug), storable_text(request.GET.get("at", "")).strip()[:4000]
    context: dict[str, object] = {"title": "Preview", "step": "preview", "tab": "Browse", "project": project}
    if migration := SiteMigration.objects.filter(site__project=project).defer("urls", "account").first():
        site, (place, _, fragment) = ExportedSite(migration), typed.partition("#")
        path = site.path_of(place) or ("/" + place.lstrip("/"))
        row = None if "?" in place else site.row_at(path)
        old = None if row else migration.addresses.filter(source_url=resolve(migration.site.start_url, typed)).first()
        if old and site.row_at(old.target_url):
            return redirect(reverse("preview-site", args=[slug], query={"at": old.target_url}))
        context |= {"migration": migration, "path": path, "fragment": fragment, "address": row, "left_out": old}
    return render(request, "pipelines/websites/migrations/browse.html", context)


@page()
def browsed_frame(request: HttpRequest, slug: str) -> HttpResponseBase:
    """Serve a page of the new site in a sandbox, or one of its files as a download."""
    site, path = ExportedSite(latest_migration(slug)), storable_text(request.GET.get("at", "/"))
    if not ((row := site.row_at(path)) and row.kind == MappedUrl.Kind.FILE):
        return new_page(site, path, reverse("preview-site", args=[slug]))
    if not (file := site.file(row.target_path)):
        raise Http404
    return FileResponse(file.open("rb"), as_attachment=True, content_type="application/octet-stream")


def new_page(site: ExportedSite, path: str, browser: str = "") -> HttpResponse:
    """Return a page of the export for a frame, or say there why it has none."""
    try:
        markup = site.look(path, browser)
    except NotFoundError as error:
        markup = f"<!DOCTYPE html><style>{PLAIN_STYLE}</style><p>{escape(str(error))}"
    return framed(markup, "allow-top-navigation-by-user-activation")


def framed(markup: str, permission: str) -> HttpResponse:
    """Return a page in the sandbox, with one permission. No script runs with any of them."""
    response = sandboxed(markup, "text/html; charset=utf-8")
    response["Content-Security-Policy"] = SANDBOX.replace("sandbox", f"sandbox {permission}")
    return response
