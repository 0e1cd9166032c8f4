from rest_framework.routers import SimpleRouter

from logs.api import views

router = SimpleRouter(use_regex_path=False)
router.register("jobs", views.JobResultViewSet, "job")

urlpatterns = router.urls
