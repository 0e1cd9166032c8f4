"""The console's page for a migration's account, where removed blocks are signed off or kept."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.websites.account.reporting import REASONS, account_parts
from pipelines.websites.export.report_parts import Table
from pipelines.websites.extraction.rules import check_selector
from pipelines.websites.models import Site, SiteMigration
from pipelines.websites.views.steps import latest_migration
from projects.base.pages import back, page, paged, render
from projects.db.storable import storable_text
from projects.models.project import lock_project_row
from projects.roles import Role


@page()
def account(request: HttpRequest, slug: str) -> HttpResponse:
    if not SiteMigration.objects.filter(site__project__slug=slug).exists():
        return redirect("preview-site", slug)
    migration = latest_migration(slug)
    tables = {each.key: each for each in account_parts(migration.account) if isinstance(each, Table) and each.rows}
    blocks = [each | {"reason": REASONS[each["why"]]} for each in migration.account.get("blocks", ())]
    context = {
        "title": "What was on the pages",
        "step": "preview",
        "tab": "Account",
        "project": migration.site.project,
        "kept_blocks": migration.site.kept_blocks,
        "totals": tables.pop("account", None),
        "page": paged(request, blocks),
        "tables": [table for key, table in tables.items() if key != "blocks"],
    }
    return render(request, "pipelines/websites/migrations/account.html", context)


@page(None, Role.DESIGNER)
def keep_block(request: HttpRequest, slug: str) -> HttpResponse:
    """Keep the block that `keep` names on every page, or stop keeping the one that `release` names."""
    kept, released = (storable_text(request.POST.get(name, "")) for name in ("keep", "release"))
    check_selector(kept or released)
    with transaction.atomic():
        lock_project_row(get_object_or_404(Site, project__slug=slug).project_id)
        site = Site.objects.get(project__slug=slug)
        site.kept_blocks = [each for each in site.kept_blocks if each not in (kept, released)] + [kept] * bool(kept)
        site.save(update_fields=["kept_blocks"])
        Site.note_edited_rules(site.project_id)
    outcome = f"{kept} stays on every page" if kept else f"The rules decide about {released} again"
    messages.success(request, f"{outcome}, from the next export on.")
    return back(request)
