from django.urls import path

from pipelines.tasks.site import views

urlpatterns = [
    path("migrations/", views.migration_list, name="migrations"),
    path("migrations/new/", views.new_migration, name="new-migration"),
    path("migrations/of/<slug:slug>/", views.overview, name="migration"),
    path("migrations/of/<slug:slug>/again/", views.export_again, name="export-again"),
    path("migrations/of/<slug:slug>/compare/", views.compare, name="compare-page"),
    path("migrations/of/<slug:slug>/frame/", views.frame, name="compared-frame"),
    path("migrations/of/<slug:slug>/export.zip", views.download_zip, name="export-zip"),
    path("migrations/of/<slug:slug>/manifest.csv", views.download_manifest, name="export-manifest"),
]
