from django.urls import path

from pipelines.triggers.analyses.api import views

urlpatterns = [
    path("projects/<slug:slug>/analyses/", views.ProjectAnalyses.as_view()),
    path("analyses/", views.Analyses.as_view()),
    path("analyses/<int:pk>/", views.OneAnalysis.as_view()),
    path("analyses/<int:pk>/retry/", views.RetryAnalysis.as_view()),
    path("queue/", views.Queue.as_view()),
    path("listeners/", views.Listeners.as_view()),
    path("listeners/<int:pk>/", views.OneListener.as_view()),
]
