from rest_framework.routers import SimpleRouter

from pipelines.websites.api import audits, deciding, go_live, views

router = SimpleRouter(use_regex_path=False)
router.register("migrations", views.MigrationViewSet, "migration")
router.register("projects/<slug:slug>/manifest", views.ManifestViewSet, "manifest")
router.register("checks", audits.CheckViewSet, "check")
router.register("audits", audits.NewAuditViewSet, "new-audit")
router.register("projects/<slug:slug>/audit", audits.AuditViewSet, "audit")
router.register("projects/<slug:slug>/audit/tree", audits.TreeViewSet, "audit-branch")
router.register("projects/<slug:slug>/audit/families", audits.FamilyViewSet, "audit-family")
router.register("projects/<slug:slug>/audit/evidence", audits.EvidenceViewSet, "audit-evidence")
router.register("projects/<slug:slug>/inventory", audits.InventoryViewSet, "inventory")
router.register("projects/<slug:slug>/decisions", views.DecisionViewSet, "decision")
router.register("projects/<slug:slug>/changes", deciding.ChangeViewSet, "change")
router.register("projects/<slug:slug>/approvals", deciding.ApprovalViewSet, "approval")
router.register("projects/<slug:slug>", deciding.MenuViewSet, "main")
router.register("projects/<slug:slug>/templates", views.TemplateViewSet, "template")
router.register("projects/<slug:slug>/migration", go_live.SiteViewSet, "site")
router.register("projects/<slug:slug>/verifications", go_live.VerificationViewSet, "verification")

urlpatterns = router.urls
