from rest_framework.routers import SimpleRouter

from logs.api import files, views

router = SimpleRouter(use_regex_path=False)
router.register("jobs/<int:pk>/log", views.LogViewSet, "log")
router.register("jobs/<int:pk>/report", views.ReportViewSet, "report")
router.register("jobs/<int:pk>/failures", views.FailureViewSet, "failure")
router.register("jobs/<int:pk>/changes", views.ChangeViewSet, "change")
router.register("jobs/<int:pk>/omissions", views.OmissionViewSet, "omission")
router.register("jobs/<int:pk>/bins", views.BinViewSet, "bin")
router.register("jobs/<int:pk>/bins/values", views.ValueViewSet, "value")
router.register("jobs/<int:pk>/bins/occurrences", views.OccurrenceViewSet, "occurrence")
router.register("jobs/<int:pk>/files", files.FileViewSet, "file")

urlpatterns = router.urls
