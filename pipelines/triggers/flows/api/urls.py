from django.urls import path

from pipelines.triggers.flows.api import views

urlpatterns = [
    path("flows/", views.Flows.as_view()),
    path("flows/<int:pk>/", views.OneFlow.as_view()),
    path("flows/<int:pk>/run/", views.RunFlow.as_view()),
]
