from django.urls import path
from django.views.generic import RedirectView

from logs.views import actions, files, jobs
from pipelines.models import Job
from projects.accounts.downloads import downloads_by_token
from projects.base.admin import list_page
from projects.base.pages import page

urlpatterns = [
    path("jobs/", list_page(Job), name="jobs"),
    path("jobs/<int:pk>/", page(shows=Job)(RedirectView.as_view(pattern_name="job-report"))),
    path("jobs/<int:pk>/report/", downloads_by_token(jobs.report), name="job-report"),
    path("jobs/<int:pk>/log/", downloads_by_token(jobs.log), name="job-log"),
    path("jobs/<int:pk>/left-out/", downloads_by_token(jobs.left_out), name="job-left-out"),
    path("jobs/<int:pk>/compare/", jobs.compare, name="job-compare"),
    path("jobs/<int:pk>/bins/", jobs.bin_values, name="job-bins"),
    path("jobs/<int:pk>/files/", files.files, name="job-files"),
    path("jobs/<int:pk>/stop/", actions.stop, name="job-stop"),
    path("jobs/<int:pk>/resume/", actions.resume, name="job-resume"),
    path("jobs/<int:pk>/retry/", actions.retry, name="job-retry"),
    path("jobs/<int:pk>/undo/", actions.undo, name="job-undo"),
]
