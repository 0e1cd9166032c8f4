"""The admin site, whose frame and navigation every page of the console shares."""

from collections import defaultdict
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LogoutView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path, reverse
from unfold.sites import UnfoldAdminSite

from projects.base.pages import page, render
from projects.models import Project
from projects.roles import Role, access_of, role_of
from projects.scope import current_scope

# The index's heading for each app's models. Any other app's come under the first.
SUBJECTS = {
    "pipelines": "Work",
    "projects": "Content",
    "websites": "Content",
    "auth": "Access",
    "api": "Access",
    "admin": "Access",
}


def permissions(role: Role) -> dict[str, Any]:
    """Return what templates know as `may`."""
    needs = {"read": Role.VIEWER, "operate": Role.OPERATOR, "design": Role.DESIGNER, "administer": Role.SUPERUSER}
    return {verb: role >= needed for verb, needed in needs.items()}


class LoginForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        if not access_of(user).highest:
            raise ValidationError("This account has no role yet. Ask a superuser to give it one.")


class ConsoleSite(UnfoldAdminSite):  # type: ignore[misc]
    """A role lets a user in. Django's staff flag plays no part."""

    login_form = LoginForm

    def has_permission(self, request: HttpRequest) -> bool:
        return bool(access_of(request.user).highest)

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Leave out what declares no roles: the admins that come with Django and django-q2."""
        if hasattr(admin_class, "read_role"):
            super().register(model_or_iterable, admin_class, **options)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [
            path("", page(shows=Project)(self.index), name="index"),
            path("login/", self.login, name="login"),
            path("logout/", LogoutView.as_view(next_page="admin:login"), name="logout"),
            *(
                path(f"{model._meta.app_label}/{model._meta.model_name}/", include(each.urls))
                for model, each in self._registry.items()
            ),
        ]

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """List every model that the user may see."""
        apps = defaultdict(list)
        for each in sorted(self._registry.values(), key=attrgetter("heading")):
            if each.has_view_permission(request):
                apps[SUBJECTS.get(each.opts.app_label, "Work")].append((each, each.url("changelist")))
        listed = {subject: apps[subject] for subject in SUBJECTS.values() if subject in apps}
        return render(request, "admin/index.html", {"title": "Admin", "apps": listed})

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Return nothing. Django would work it out for every page, and none shows it."""
        return []

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        scope, everywhere = current_scope(), role_of(request.user)
        may = permissions(scope.highest if scope else everywhere) | {"everywhere": permissions(everywhere)}
        return {**super().each_context(request), "may": may}

    def get_sidebar_list(self, request: HttpRequest, section: str = "") -> list[dict[str, Any]]:
        """Return the links that the user's role may follow.

        The current one is the URL that `section` names, or else that whose path begins the page's.
        """
        groups = []
        for heading, entries in settings.UNFOLD["NAVIGATION"].items():
            links = []
            for title, icon, name, role in entries:
                if access_of(request.user).highest >= role:
                    link = reverse(name)
                    begins = request.path == link or (link != "/" and request.path.startswith(link))
                    active = name == section if section else begins
                    links.append({"title": title, "icon": icon, "link": link, "active": active})
            groups.append({"title": heading, "items": links})
        return groups
