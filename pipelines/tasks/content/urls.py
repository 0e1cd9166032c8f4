from django.urls import include, path

from pipelines.tasks.content import views

pages = [
    path("", views.template_list, name="page-templates"),
    path("learn/", views.learn_templates, name="learn-templates"),
    path("pages/", views.template_pages, name="page-template-pages"),
    path("new/", views.edit_template, name="new-page-template"),
    path("<int:pk>/", views.edit_template, name="page-template"),
    path("<int:pk>/discard/", views.discard_template, name="discard-page-template"),
]
urlpatterns = [path("projects/<slug:slug>/templates/", include(pages))]
