from django.urls import path

from pipelines.websites.views import (
    account,
    compare,
    go_live,
    migrations,
    new_migration,
    page_templates,
    preview,
    publishing,
    url_list,
)

urlpatterns = [
    path("migrations/", migrations.migration_list, name="migrations"),
    path("migrations/new/", new_migration.new_migration, name="new-migration"),
    path("migrations/of/<slug:slug>/", migrations.overview, name="migration"),
    path("migrations/of/<slug:slug>/urls/", url_list.url_list, name="migration-urls"),
    path("migrations/of/<slug:slug>/partial/", migrations.export_partial, name="export-partial"),
    path("migrations/of/<slug:slug>/again/", migrations.export_again, name="export-again"),
    path("migrations/of/<slug:slug>/account/", account.account, name="migration-account"),
    path("migrations/of/<slug:slug>/keep/", account.keep_block, name="keep-block"),
    path("migrations/of/<slug:slug>/publish/", publishing.publish, name="publish-site"),
    path("migrations/of/<slug:slug>/compare/", compare.compare, name="compare-page"),
    path("migrations/of/<slug:slug>/frame/", compare.frame, name="compared-frame"),
    path("migrations/of/<slug:slug>/preview/", preview.browse, name="preview-site"),
    path("migrations/of/<slug:slug>/preview/frame/", preview.browsed_frame, name="preview-frame"),
    path("migrations/of/<slug:slug>/verify/", go_live.verify, name="verify-site"),
    path("migrations/of/<slug:slug>/report/", go_live.report, name="final-report"),
    path("migrations/of/<slug:slug>/export.zip", migrations.download_zip, name="export-zip"),
    path("migrations/of/<slug:slug>/manifest.csv", migrations.download_manifest, name="export-manifest"),
    path("projects/<slug:slug>/templates/", page_templates.template_list, name="page-templates"),
    path("projects/<slug:slug>/templates/learn/", page_templates.learn_templates, name="learn-templates"),
    path("projects/<slug:slug>/templates/pages/", page_templates.template_pages, name="page-template-pages"),
    path("projects/<slug:slug>/templates/new/", page_templates.edit_template, name="new-page-template"),
    path("projects/<slug:slug>/templates/<int:pk>/", page_templates.edit_template, name="page-template"),
    path(
        "projects/<slug:slug>/templates/<int:pk>/discard/",
        page_templates.discard_template,
        name="discard-page-template",
    ),
]
