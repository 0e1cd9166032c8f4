from rest_framework.routers import SimpleRouter

from pipelines.websites.api import go_live, views

router = SimpleRouter(use_regex_path=False)
router.register("migrations", views.MigrationViewSet, "migration")
router.register("projects/<slug:slug>/manifest", views.ManifestViewSet, "manifest")
router.register("projects/<slug:slug>/inventory", views.InventoryViewSet, "inventory")
router.register("projects/<slug:slug>/decisions", views.DecisionViewSet, "decision")
router.register("projects/<slug:slug>/templates", views.TemplateViewSet, "template")
router.register("projects/<slug:slug>/migration", go_live.SiteViewSet, "site")
router.register("projects/<slug:slug>/verifications", go_live.VerificationViewSet, "verification")

urlpatterns = router.urls
