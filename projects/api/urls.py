from django.urls import path

from projects.api.views import properties, resources, secrets

urlpatterns = [
    path("projects/<slug:slug>/properties/", properties.Properties.as_view()),
    path("projects/<slug:slug>/properties/<str:name>/", properties.OneProperty.as_view()),
    path("projects/<slug:slug>/secrets/", secrets.Secrets.as_view()),
    path("projects/<slug:slug>/secrets/<str:name>/", secrets.OneSecret.as_view()),
    path("projects/<slug:slug>/resources/", resources.Resources.as_view()),
    path("projects/<slug:slug>/resources/<path:name>/", resources.OneResource.as_view()),
]
