from django.urls import path

from pipelines.triggers.domains.api import views

urlpatterns = [
    path("domains/", views.Domains.as_view()),
    path("domains/<int:pk>/", views.OneDomain.as_view()),
    path("domains/<int:pk>/states/", views.States.as_view()),
    path("domains/<int:pk>/documents/", views.Members.as_view()),
    path("domains/<int:pk>/history/", views.History.as_view()),
    path("domains/<int:pk>/reprocess/", views.Reprocess.as_view()),
    path("modules/", views.Modules.as_view()),
]
