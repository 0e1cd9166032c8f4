from rest_framework.routers import SimpleRouter

from schedules.api import views

router = SimpleRouter(use_regex_path=False)
router.register("schedules", views.ScheduleViewSet, "schedule")

urlpatterns = router.urls
