from django.urls import path

from schedules import api

urlpatterns = [
    path("api/v1/schedules/", api.Schedules.as_view()),
    path("api/v1/schedules/<int:pk>/", api.OneSchedule.as_view()),
]
