from django.urls import path

from pipelines.builder import views

urlpatterns = [
    path("pipelines/draft/", views.design_new, name="draft"),
    path("pipelines/draft/redraw/", views.redraw, name="draft-redraw"),
    path("pipelines/draft/save/", views.save, name="draft-save"),
    path("pipelines/draft/preview/", views.preview, name="draft-preview"),
    path("pipelines/draft/preview/end/", views.stop_preview, name="draft-preview-stop"),
    path("pipelines/attachments/<int:pk>/reset/", views.reset_option, name="option-reset"),
    path("pipelines/draft/pins/", views.pins, name="draft-pins"),
    path("pipelines/<int:pk>/", views.design, name="pipeline"),
]
