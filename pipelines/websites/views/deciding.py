"""The console's ways to decide: the bar of actions that lists share, and the other tabs of the step."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from pipelines.websites.deciding import approvals, changes, menus
from pipelines.websites.deciding.selection import Selection, crawled_site, latest_rows, shown_path
from pipelines.websites.deciding.storage import standing
from pipelines.websites.deciding.verdicts import only_patterns, verdicts_of
from pipelines.websites.forms.deciding import ApprovalForm, MergeForm, MoveForm, PatternForm, SelectionForm
from pipelines.websites.models import MenuItem, Site
from projects.base.pages import errors_on, leave_dialog, number_in, page, paged, render
from projects.errors import ConflictError, CpfError
from projects.models import Project
from projects.roles import Role
from projects.search import among, filter_contains
from projects.wording import counted

_ASKING = {"merge": MergeForm, "move": MoveForm, "approve": ApprovalForm}
_LABELS = {"clear": "Undecide", "withdraw": "Withdraw approval"}
_TABS = {
    "URLs": "migration-urls", "Links": "migration-urls", "Decisions": "site-decisions", "History": "site-changes",
    "Menu": "site-menu", "Files": "decision-files",
}  # fmt: skip
SAMPLES = 8


def site_of(slug: str) -> Site:
    """Return the project's site, or an empty one if it has none."""
    project = get_object_or_404(Project, slug=slug)
    return Site.objects.filter(project=project).defer("reading").first() or Site(pk=0, project=project)


def _crawled(slug: str) -> Site:
    return crawled_site(get_object_or_404(Project, slug=slug))


def render_tab(request: HttpRequest, site: Site, tab: str, template: str, context: dict[str, Any]) -> HttpResponse:
    links = {label: reverse(name, args=[site.project.slug]) for label, name in _TABS.items()}
    links["Links"] += "?show=linked"
    context |= {"title": "Decide", "step": "decide", "project": site.project, "site": site}
    return render(
        request, f"pipelines/websites/decisions/{template}.html", context | {"tabs": links.items(), "tab": tab}
    )


@page(None, Role.DESIGNER)
def decide(request: HttpRequest, slug: str) -> HttpResponse:
    if (verb := request.GET.get("do", "")) not in changes.VERBS:
        raise Http404
    return _act(request, slug, verb, lambda selection, given: changes.decide(selection, verb, given.get("to", "")))


@page(None, Role.OPERATOR)
def approve(request: HttpRequest, slug: str) -> HttpResponse:
    def act(selection: Selection, given: dict[str, Any]) -> str:
        site = selection.site
        if verb == "withdraw":
            return f"{approvals.withdraw(site, selection.every_url)}."
        if given["export"] and given["export"] != site.migrations.values_list("job_id", flat=True).first():
            raise ConflictError("The site has been exported again since this was shown. Load the page again, and look.")
        return f"{approvals.approve(site, selection.every_url, given['note'])}."

    verb = "withdraw" if request.GET.get("do") == "withdraw" else "approve"
    return _act(request, slug, verb, act)


def _act(
    request: HttpRequest, slug: str, verb: str, act: Callable[[Selection, dict[str, Any]], object]
) -> HttpResponse:
    """Do it at once, or first ask in a dialog: for a target or a note, or whether rows that are not shown are meant."""
    site, sent = _crawled(slug), SelectionForm(request.POST)
    form_class, is_answer = _ASKING.get(verb, SelectionForm), "answered" in request.POST
    form = form_class(request.POST) if is_answer else form_class(initial=(sent.is_valid() and sent.cleaned_data) or {})
    label = _LABELS.get(verb) or verb.capitalize()
    context: dict[str, Any] = {"title": label, "form": form, "submit": label}
    try:
        if not sent.is_valid():
            raise CpfError("The selection cannot be read. Load the page again.")
        selection = sent.selection(site)
        is_plain = verb not in _ASKING and not selection.found and verb != "withdraw"
        if is_plain or (is_answer and form.is_valid()):
            messages.success(request, str(act(selection, (sent if is_plain else form).cleaned_data)))
            return leave_dialog(request, "migration-urls", slug)
    except CpfError as error:
        context |= {"problem": error, "is_hopeless": not is_answer}
    else:
        context |= {"title": f"{label} {selection}", **_samples(site, selection.worth_counting(selection.every_url))}
    return render(request, "pipelines/websites/decisions/dialog.html", context)


def _samples(site: Site, urls: list[str]) -> dict[str, Any]:
    spread = urls[:: max(1, len(urls) // SAMPLES)][:SAMPLES] if len(urls) > 1 else []
    return {"samples": [shown_path(site, url) for url in spread], "more": len(urls) - len(spread)}


@page(Role.DESIGNER, Role.DESIGNER)
def decide_pattern(request: HttpRequest, slug: str) -> HttpResponse:
    """Decide about a typed pattern, or with `try` only show what it matches."""
    site, form = site_of(slug), PatternForm(request.POST or None)
    context: dict[str, Any] = {"title": "Decide by pattern", "form": form, "submit": "Decide", "may_try": True}
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            selection = Selection(_crawled(slug), [given["pattern"]])
            if "try" not in request.POST:
                messages.success(request, str(changes.decide(selection, given["verb"], given["to"])))
                return leave_dialog(request, "site-decisions", slug)
            urls = selection.worth_counting(selection.every_url)
            context |= {"message": f"It matches {counted(len(urls), 'URL')}.", **_samples(site, urls)}
    return render(request, "pipelines/websites/decisions/dialog.html", context)


@page(None, Role.DESIGNER)
def undo(request: HttpRequest, slug: str) -> HttpResponse:
    change = changes.undo(_crawled(slug), number_in(request.POST.get("change", "")) or 0)
    messages.success(request, f"Undone: {change}.")
    return leave_dialog(request, "site-changes", slug)


@page()
def decision_list(request: HttpRequest, slug: str) -> HttpResponse:
    """The decisions that hold, with the patterns first."""
    site = site_of(slug)
    rows = filter_contains(standing(site), request.GET.get("q", "")[:500], "source", "url", "user")
    patterns = only_patterns(rows).values("pk")
    listed = paged(request, rows.alias(is_pattern=Q(pk__in=patterns)).order_by("-is_pattern", "-id"))
    return render_tab(request, site, "Decisions", "decisions", {"page": listed})


@page()
def change_list(request: HttpRequest, slug: str) -> HttpResponse:
    site = site_of(slug)
    return render_tab(request, site, "History", "changes", {"page": paged(request, site.changes.defer("earlier_menu"))})


@page(Role.VIEWER, Role.DESIGNER)
def edit_menu(request: HttpRequest, slug: str) -> HttpResponse:
    site, context = site_of(slug), dict[str, Any]()
    items = menus.main_menu(site)
    if request.method == "POST":
        cells = zip_longest(*map(request.POST.getlist, ("title", "url", "depth")), fillvalue="")
        items = [MenuItem(title, url, number_in(depth) or 0) for title, url, depth in cells]
        try:
            change = menus.save_menu(_crawled(slug), None if "reset" in request.POST else items)
        except CpfError as error:
            context["problem"] = error
        else:
            messages.success(request, f"{change}. It holds from the next export.")
            return redirect("site-menu", slug)
    urls = [each.url for each in items]
    gone = set(
        among(latest_rows(site), "source_url", urls)
        .filter(target_url="", elsewhere="")
        .values_list("source_url", flat=True)
    )
    for url, (decision, _) in verdicts_of(site, urls).items():
        gone = gone | {url} if decision and decision.action == "drop" else gone - {url}
    context["items"] = [(each, shown_path(site, each.url), each.url in gone) for each in items]
    return render_tab(request, site, "Menu", "menu", context | {"levels": range(menus.MAX_LEVELS)})


@page()
def files(request: HttpRequest, slug: str) -> HttpResponse:
    return render_tab(request, site_of(slug), "Files", "files", {})
