from django.urls import path
from django.views.generic import RedirectView

from logs import actions, pages
from projects.console.pages import page

urlpatterns = [
    path("jobs/", pages.job_list, name="jobs"),
    path("jobs/<int:pk>/", page()(RedirectView.as_view(pattern_name="job-report"))),
    path("jobs/<int:pk>/report/", pages.report, name="job-report"),
    path("jobs/<int:pk>/log/", pages.log, name="job-log"),
    path("jobs/<int:pk>/left-out/", pages.left_out, name="job-left-out"),
    path("jobs/<int:pk>/compare/", pages.compare, name="job-compare"),
    path("jobs/<int:pk>/bins/", pages.bin_values, name="job-bins"),
    path("jobs/<int:pk>/stop/", actions.stop, name="job-stop"),
    path("jobs/<int:pk>/resume/", actions.resume, name="job-resume"),
    path("jobs/<int:pk>/retry/", actions.retry, name="job-retry"),
    path("jobs/<int:pk>/undo/", actions.undo, name="job-undo"),
]
