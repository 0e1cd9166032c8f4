"""The search in a project's content."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.text_search import Phrase, lines_with
from projects.base.pages import number_in, page, render
from projects.errors import CpfError
from projects.models import Project
from projects.search import find_documents

SHOWN = 50


@page()
def search(request: HttpRequest, slug: str) -> HttpResponse:
    """List the documents that show `?text=`. The search stops when the page is full, and goes on `?after=` that."""
    project, text = get_object_or_404(Project, slug=slug), request.GET.get("text", "").strip()
    context: dict[str, object] = {"title": project.name, "project": project, "text": text}
    try:
        phrase = text and Phrase(text)
    except CpfError as error:
        phrase, context["problem"] = "", str(error)
    if phrase:
        versions = find_documents(project).filter(document__gt=number_in(request.GET.get("after", "")) or 0)
        lines = lines_with(phrase, project.pk, versions, SHOWN + 1)
        shown = list(versions.filter(pk__in=list(lines)[:SHOWN]))
        context["found"] = [(version, *_split(lines[version.pk], phrase)) for version in shown]
        context["after"] = shown[-1].document_id if len(lines) > SHOWN and shown else None
    return render(request, "pipelines/search.html", context)


def _split(line: str, phrase: Phrase) -> tuple[str, str, str]:
    start, end = found.span() if (found := phrase.pattern.search(line)) else (0, 0)
    return line[:start], line[start:end], line[end:]
