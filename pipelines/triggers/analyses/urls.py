from django.urls import path

from pipelines.triggers.analyses import views

urlpatterns = [
    path("analyses/", views.overview, name="analyses"),
    path("analyses/new/", views.add, name="analysis-new"),
    path("analyses/<int:pk>/", views.entry, name="analysis"),
    path("analyses/listeners/new/", views.edit_listener, name="listener-new"),
    path("analyses/listeners/<int:pk>/", views.edit_listener, name="listener"),
    path("analyses/listeners/<int:pk>/delete/", views.delete_listener, name="listener-delete"),
]
