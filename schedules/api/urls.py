from django.urls import path

from schedules.api import views

urlpatterns = [
    path("schedules/", views.Schedules.as_view()),
    path("schedules/<int:pk>/", views.OneSchedule.as_view()),
]
