"""Each part of the product lists its own pages and routes, by their whole paths."""

from django.urls import include, path

PARTS = (
    "pipelines.builder",
    "pipelines.triggers",
    "pipelines.tasks.content",
    "pipelines.tasks.site",
    "schedules",
    "logs",
    "cpfsite.api",
    "cpfsite.console",
)
urlpatterns = [path("", include(f"{part}.urls")) for part in PARTS]
