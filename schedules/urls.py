from django.urls import path

from projects.base.admin import list_page
from schedules import views
from schedules.models import Schedule

urlpatterns = [
    path("schedules/", list_page(Schedule), name="schedules"),
    path("schedules/<int:pk>/", views.schedule, name="schedule"),
    path("schedules/<int:pk>/enable/", views.switch, {"enabled": True}, name="schedule-enable"),
    path("schedules/<int:pk>/disable/", views.switch, {"enabled": False}, name="schedule-disable"),
]
