"""The admin site, whose frame and navigation every page of the console shares."""

from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LogoutView
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import URLPattern, path, reverse
from django.views.generic import RedirectView
from unfold.sites import UnfoldAdminSite

from projects.roles import Role, role_of


class LoginForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        if not role_of(user):
            raise ValidationError("This account has no role yet. Ask a superuser to give it one.")


class ConsoleSite(UnfoldAdminSite):  # type: ignore[misc]
    """A role lets a user in. Django's staff flag plays no part."""

    login_form = LoginForm

    def has_permission(self, request: HttpRequest) -> bool:
        return role_of(request.user) >= Role.VIEWER

    def get_urls(self) -> list[URLPattern]:
        """No model is registered, so the admin's own pages are those for logging in and out."""
        return [
            path("", RedirectView.as_view(pattern_name="home"), name="index"),
            path("login/", self.login, name="login"),
            path("logout/", LogoutView.as_view(next_page="admin:login"), name="logout"),
        ]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        role = role_of(request.user)
        may = {"operate": role >= Role.OPERATOR, "design": role >= Role.DESIGNER, "administer": role >= Role.SUPERUSER}
        return {**super().each_context(request), "may": may}

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        """The links that the user's role may follow. The current one is that whose path begins the page's."""
        groups = []
        for heading, entries in settings.UNFOLD["NAVIGATION"].items():
            links = []
            for title, icon, name, role in entries:
                if role_of(request.user) >= role:
                    link = reverse(name)
                    active = request.path == link or (link != "/" and request.path.startswith(link))
                    links.append({"title": title, "icon": icon, "link": link, "active": active})
            groups.append({"title": heading, "items": links})
        return groups


site = ConsoleSite()
