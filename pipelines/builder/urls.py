from django.urls import path

from pipelines.builder.pages import design, importing, pipelines, tasks

urlpatterns = [
    path("pipelines/", pipelines.pipeline_list, name="pipelines"),
    path("pipelines/new/", pipelines.choose_start, name="pipeline-new"),
    path("pipelines/import/", importing.upload, name="pipeline-import"),
    path("pipelines/draft/", design.design_new, name="draft"),
    path("pipelines/draft/redraw/", design.redraw, name="draft-redraw"),
    path("pipelines/draft/save/", design.save, name="draft-save"),
    path("pipelines/draft/preview/", design.preview, name="draft-preview"),
    path("pipelines/draft/pins/", design.pins, name="draft-pins"),
    path("pipelines/<int:pk>/", design.design, name="pipeline"),
    path("pipelines/<int:pk>/history/", pipelines.history, name="pipeline-history"),
    path("pipelines/<int:pk>/export/", pipelines.export, name="pipeline-export"),
    path("pipelines/<int:pk>/delete/", pipelines.delete, name="pipeline-delete"),
    path("tasks/", tasks.catalogue, name="tasks"),
    path("tasks/libraries/new/", tasks.library, name="library-new"),
    path("tasks/libraries/<int:pk>/", tasks.library, name="library"),
    path("tasks/libraries/<int:pk>/delete/", tasks.delete_library, name="library-delete"),
]
