from django.urls import path

from pipelines.triggers.analyses import views

urlpatterns = [
    path("analyses/", views.overview, name="analyses"),
    path("analyses/new/", views.add, name="analysis-new"),
    path("analyses/<int:pk>/", views.entry, name="analysis"),
    path("analyses/queues/<int:pk>/dismiss/", views.dismiss, name="analyses-dismiss"),
]
