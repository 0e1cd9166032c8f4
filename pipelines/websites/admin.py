"""Sites, their decisions and page templates in the admin. They are changed on the pages of a migration."""

from django.contrib import admin
from django.urls import reverse

from pipelines.websites.models import PageTemplate, Site, SiteDecision
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import by, by_project


@admin.register(Site)
class SiteAdmin(ConsoleAdmin):
    """The site of each project that has been migrated."""

    icon, ordering = "language", ["start_url"]
    list_display = sortable_by = ["start_url", "project", "system", "crawled_at"]
    readonly_fields = [*list_display, "name", "counts", "options"]
    search_fields, search_help_text = ["start_url", "name", "project__name"], "Address, name or project"

    def view_on_site(self, obj: Site) -> str:
        return reverse("migration", args=[obj.project.slug])


@admin.register(SiteDecision)
class SiteDecisionAdmin(ConsoleAdmin):
    """What has been decided for single URLs of a site, and by whom."""

    title, icon, ordering = "decisions", "rule", ["-id"]
    list_display = sortable_by = ["source", "action", "url", "user", "decided_at"]
    list_filter = [by_project("site__project"), by("action", SiteDecision.Action.choices)]
    search_fields, search_help_text = ["source", "url"], "Part of an old or a new URL"


@admin.register(PageTemplate)
class PageTemplateAdmin(ConsoleAdmin):
    """The rules that take a site's content out of its layout."""

    icon, ordering = "dashboard", ["project__name", "name"]
    list_display = sortable_by = ["name", "project", "uri_pattern", "marker"]
    readonly_fields = [*list_display, "learnt_rules", "own_rules"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["name", "uri_pattern"], "Name or URI pattern"

    def view_on_site(self, obj: PageTemplate) -> str:
        return reverse("page-template", args=[obj.project.slug, obj.pk])
