"""One document, with its preview, its versions and the jobs that wrote them."""

import json
from base64 import b64encode
from html import escape
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from pipelines.engine.project import StoredProject
from pipelines.html.preview import MAX_BYTES, Preview
from pipelines.models import Job
from pipelines.models.triggers import states_of
from pipelines.sdk.content_types import is_text, split_content_type
from pipelines.sdk.exceptions import ItemError
from pipelines.sdk.item import Item
from pipelines.triggers.analyses import queue
from projects import blobs
from projects.base.pages import number_in, page, paged, render, sandboxed
from projects.diffs import text_diff
from projects.large_files import Content, LargeFile
from projects.models import Version
from projects.views.documents import link_to, version_in

MAX_SHOWN = 500_000  # Characters of a document that a page shows. A download has them all.
VIEWS = ("preview", "metadata", "content", "source", "versions", "analyses")


def _content(version: Version, *, source: bool = False) -> tuple[Content, str]:
    """Return the bytes, and their content type."""
    digest, content_type = (version.source, version.source_type) if source else (version.content, version.content_type)
    return blobs.read_one(version.document.project_id, digest), content_type


def _text(version: Version, *, source: bool = False) -> str | None:
    content, content_type = _content(version, source=source)
    start = content[: MAX_SHOWN * 4] if isinstance(content, LargeFile) else content
    return Item("", start, content_type).text if is_text(split_content_type(content_type)[0]) else None


def _pretty(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True)


def _framed(version: Version) -> bool:
    return Item("", b"", version.media_type).is_page or version.media_type.startswith("image/")


@page()
def document(request: HttpRequest, slug: str) -> HttpResponse:
    version = version_in(request, slug)
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "preview"
    pinned = {"version": version.number} if "version" in request.GET else {}
    has_queues = version.document.project.jobs.filter(kind=Job.Kind.ANALYSIS).exists()
    context: dict[str, Any] = {
        "title": _pretty(version.metadata.get("title") or version.document.uri)[:200],
        "project": version.document.project,
        "document": version.document,
        "version": version,
        "which": urlencode({"uri": version.document.uri, "version": version.number}),
        "view": view,
        "tab": view.title(),
        "tabs": [
            (name.title(), link_to(version, **pinned, view=name)) for name in VIEWS if name != "analyses" or has_queues
        ],
        "states": states_of([version.document_id]).get(version.document_id, {}),
    }
    if view == "versions":
        context |= _history(request, version)
    elif view == "analyses":
        entries = queue.entries(version.document.project).filter(uri=version.document.uri)
        context["page"] = paged(request, entries.order_by("-id"), 20)
    elif view == "metadata":
        facts = {"Metadata": version.metadata, "How it was last fetched": version.document.origin}
        context["facts"] = {
            heading: [(name, _pretty(value)[:MAX_SHOWN]) for name, value in sorted(values.items())]
            for heading, values in facts.items()
        }
    elif view == "preview" and _framed(version):
        context["framed"] = True
    elif (text := _text(version, source=view == "source")) is not None:
        context |= {"is_text": True, "text": text[:MAX_SHOWN], "cut": len(text) > MAX_SHOWN}
    return render(request, "pipelines/document.html", context)


def _history(request: HttpRequest, version: Version) -> dict[str, Any]:
    """Return a page of the versions, and what this one changed since the one before, or since `?since=`."""
    versions = version.document.versions.order_by("-number")
    shown = paged(request, versions.defer("metadata"), 20)
    jobs = Job.objects.filter(pk__in=[each.job_id for each in shown]).only("name").in_bulk()
    context: dict[str, Any] = {"page": shown, "rows": [(each, jobs.get(each.job_id)) for each in shown]}
    since = number_in(request.GET.get("since", ""))
    if not (old := (versions.filter(number=since) if since else versions.filter(number__lt=version.number)).first()):
        return context
    texts = ("", "") if old.content == version.content else (_text(old), _text(version))
    facts = [
        _pretty({"media type": each.media_type, "collections": each.collections, "metadata": each.metadata})
        for each in (old, version)
    ]
    return context | {
        "old": old,
        "binary": None in texts,
        "content_diff": text_diff(texts[0] or "", texts[1] or ""),
        "facts_diff": text_diff(facts[0], facts[1]),
    }


@page()
def content(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The stored bytes or their source as a download, or with `?preview` the document for a frame."""
    version = version_in(request, slug)
    data, content_type = _content(version, source="source" in request.GET)
    if "preview" not in request.GET:
        name = version.document.uri.partition("?")[0].rstrip("/").rpartition("/")[2][-100:]
        return sandboxed(data, content_type, download_as=name or "document")
    is_picture = version.media_type.startswith("image/")
    if isinstance(data, LargeFile) or (is_picture and len(data) > MAX_BYTES):
        html = "It is too large to show."
    elif is_picture:
        html = f'<img src="data:{escape(version.media_type)};base64,{b64encode(data).decode()}">'
    else:
        try:
            html = Item("", data, content_type).html.serialize()
        except ItemError:
            html = _text(version) or ""  # XHTML that is not well formed.
    preview = Preview(StoredProject(version.document.project), version.document.uri)
    return sandboxed(preview.plain(html), "text/html; charset=utf-8")
