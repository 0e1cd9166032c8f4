from rest_framework.routers import SimpleRouter

from pipelines.triggers.domains.api import views

router = SimpleRouter(use_regex_path=False)
router.register("domains", views.DomainViewSet, "domain")
router.register("modules", views.ModuleViewSet, "module")

urlpatterns = router.urls
