from rest_framework.routers import SimpleRouter

from pipelines.triggers.flows.api import views

router = SimpleRouter(use_regex_path=False)
router.register("flows", views.FlowViewSet, "flow")

urlpatterns = router.urls
