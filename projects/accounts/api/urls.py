from rest_framework.routers import SimpleRouter

from projects.accounts.api import views

router = SimpleRouter(use_regex_path=False)
router.register("projects/<slug:slug>/members", views.MemberViewSet, "project-member")

urlpatterns = router.urls
