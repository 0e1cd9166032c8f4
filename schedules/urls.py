from django.urls import path

from schedules import api, pages

urlpatterns = [
    path("schedules/", pages.schedules, name="schedules"),
    path("schedules/new/", pages.edit, name="schedule-new"),
    path("schedules/<int:pk>/", pages.schedule, name="schedule"),
    path("schedules/<int:pk>/edit/", pages.edit, name="schedule-edit"),
    path("schedules/<int:pk>/enable/", pages.switch, {"enabled": True}, name="schedule-enable"),
    path("schedules/<int:pk>/disable/", pages.switch, {"enabled": False}, name="schedule-disable"),
    path("schedules/<int:pk>/delete/", pages.delete, name="schedule-delete"),
    path("api/v1/schedules/", api.Schedules.as_view()),
    path("api/v1/schedules/<int:pk>/", api.OneSchedule.as_view()),
]
