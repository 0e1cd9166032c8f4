from rest_framework.routers import SimpleRouter

from projects.api import views

router = SimpleRouter(use_regex_path=False)
router.register("projects/<slug:slug>/properties", views.PropertyViewSet, "property")
router.register("projects/<slug:slug>/secrets", views.SecretViewSet, "secret")
router.register("projects/<slug:slug>/resources", views.ResourceViewSet, "resource")
router.register("projects/<slug:slug>/history", views.EventViewSet, "event")

urlpatterns = router.urls
