from django.urls import path

from projects.pages import page, render
from projects.site import site

home = page()(lambda request, **_: render(request, "console/base.html", {"title": "Home"}))
urlpatterns = [
    path("", home, name="home"),
    path("projects/", home, name="projects"),
    path("projects/<slug:slug>/", home, name="project"),
    path("projects/<slug:slug>/documents/", home, name="documents"),
    path("projects/<slug:slug>/document/", home, name="document"),
    path("projects/<slug:slug>/pipelines/<int:pk>/play/", home, name="play"),
    path("jobs/", home, name="jobs"),
    path("jobs/<int:pk>/log/", home, name="job-log"),
    path("jobs/<int:pk>/report/", home, name="job-report"),
    path("jobs/<int:pk>/stop/", home, name="job-stop"),
    path("admin/", site.urls),
]
