from django.urls import path

from logs.api.views import bins, reports

urlpatterns = [
    path("jobs/<int:pk>/log/", reports.Log.as_view()),
    path("jobs/<int:pk>/report/", reports.Report.as_view()),
    path("jobs/<int:pk>/failures/", reports.Failures.as_view()),
    path("jobs/<int:pk>/changes/", reports.Changes.as_view()),
    path("jobs/<int:pk>/bins/", bins.Bins.as_view()),
    path("jobs/<int:pk>/bins/values/", bins.Values.as_view()),
    path("jobs/<int:pk>/bins/occurrences/", bins.Occurrences.as_view()),
    path("jobs/<int:pk>/omissions/", reports.Omissions.as_view()),
]
