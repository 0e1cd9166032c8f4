from django.urls import path
from rest_framework.routers import SimpleRouter

from pipelines.triggers.analyses.api import views

router = SimpleRouter(use_regex_path=False)
router.register("projects/<slug:slug>/analyses", views.ProjectAnalysisViewSet, "project-analysis")
router.register("analyses", views.AnalysisViewSet, "analysis")
router.register("listeners", views.ListenerViewSet, "listener")

urlpatterns = [*router.urls, path("queue/", views.QueueViewSet.as_view({"get": "retrieve"}))]
