from django.urls import path

from schedules import views

urlpatterns = [
    path("schedules/", views.schedules, name="schedules"),
    path("schedules/new/", views.edit, name="schedule-new"),
    path("schedules/<int:pk>/", views.schedule, name="schedule"),
    path("schedules/<int:pk>/edit/", views.edit, name="schedule-edit"),
    path("schedules/<int:pk>/enable/", views.switch, {"enabled": True}, name="schedule-enable"),
    path("schedules/<int:pk>/disable/", views.switch, {"enabled": False}, name="schedule-disable"),
    path("schedules/<int:pk>/delete/", views.delete, name="schedule-delete"),
]
