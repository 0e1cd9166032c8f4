"""Each package lists its own pages in `urls.py`, and its routes under /api/v1/ in `api/urls.py`."""

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path

from cpfsite.views import api_reference, health, home, metrics, rules, transfer
from projects.accounts.downloads import downloads_by_token

ROUTES = (
    "projects",
    "projects.accounts",
    "pipelines",
    "pipelines.triggers.domains",
    "pipelines.triggers.analyses",
    "pipelines.triggers.flows",
    "pipelines.websites",
    "schedules",
    "logs",
)
PAGES = (*ROUTES, "pipelines.builder")

routes: list[URLPattern | URLResolver] = [
    path("", api_reference.Root.as_view({"get": "retrieve"})),
    path("projects/<slug:slug>/rules/", rules.RulesViewSet.as_view({"get": "save", "post": "use"}), name="rules"),
    *(path("", include(f"{package}.api.urls")) for package in ROUTES),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("", home.home, name="home"),
    path("import-project/", transfer.upload, name="project-import"),
    path("projects/<slug:slug>/export/", downloads_by_token(transfer.download), name="project-export"),
    path("projects/<slug:slug>/rules.json", rules.download, name="rules-export"),
    path("projects/<slug:slug>/rules/", rules.upload, name="rules-import"),
    *(path("", include(f"{package}.urls")) for package in PAGES),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.Metrics.as_view()),
    path("api/v1/", include((routes, "api"))),
    path("api/v1/schema/", api_reference.Schema.as_view(), name="api-schema"),
    path("api/v1/docs/", api_reference.Browser.as_view(), name="api-browser"),
    re_path("^api/", api_reference.NoRoute.as_view()),
]
