from django.urls import path

from cpfsite.api import health

urlpatterns = [path("healthz", health.healthz, name="healthz")]
