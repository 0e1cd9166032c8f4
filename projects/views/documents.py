"""The list of a project's documents, and deleting and restoring one."""

from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from projects import history, repository
from projects.base.listing import Listing
from projects.base.pages import number_in, page, paged, render
from projects.errors import CpfError, NotFoundError
from projects.models import Project, Version
from projects.repository import Write
from projects.roles import Role
from projects.search import find_documents


@page()
def document_list(request: HttpRequest, slug: str) -> HttpResponse:
    project, given = get_object_or_404(Project, slug=slug), request.GET
    filters = {name: given.get(name, "") for name in ("media_type", "collection")}
    filters["pattern" if given.get("regex") else "search"] = given.get("q", "")
    hidden, problem = bool(given.get("hidden")), ""
    try:
        found = find_documents(project, hidden=hidden, **filters)
    except CpfError as error:
        found, problem = Version.objects.none(), str(error)
    latest = Version.objects.filter(number=F("document__version")).select_related("document")
    if any(filters.values()):
        rows = Listing(found, latest, key="document_id", scanned=True)
    else:  # One index lists the documents, without a look at their versions.
        rows = Listing(project.documents.filter(hidden__in=[hidden]).order_by("id"), latest, key="document_id")
    context = {"title": project.name, "project": project, "page": paged(request, rows), "problem": problem}
    return render(request, "projects/documents.html", context | {"filtered": hidden or any(filters.values())})


def version_in(request: HttpRequest, slug: str) -> Version:
    """Return the version that `?uri=` and `?version=` name, by default the latest. Its document may be hidden."""
    uri, number = request.GET.get("uri", ""), request.GET.get("version")
    versions = Version.objects.filter(document__project=get_object_or_404(Project, slug=slug)).at(uri)
    versions = versions.filter(number=number_in(number) or 0) if number else versions.order_by("-number")
    if not (version := versions.select_related("document__project").first()):
        raise NotFoundError(f"The project has no {'such version of ' if number else 'document '}{uri[:300]!r}.")
    return version


def link_to(version: Version, /, **parameters: object) -> str:
    document = version.document
    return f"{reverse('document', args=[document.project.slug])}?{urlencode({'uri': document.uri, **parameters})}"


@page(None, Role.DESIGNER)
def restore(request: HttpRequest, slug: str) -> HttpResponse:
    version = version_in(request, slug)
    write = history.restore(version)
    as_new = f", as version {write.version}" if write.is_new_version else ""
    messages.success(request, f"Restored version {version.number}{as_new}.")
    return redirect(link_to(version, view="versions"))


@page(None, Role.DESIGNER)
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    version = version_in(request, slug)
    repository.commit(version.document.project_id, [Write(version.document.uri, None)])
    return redirect(link_to(version))
