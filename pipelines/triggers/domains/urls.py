from django.urls import path

from pipelines.models.triggers import Domain
from pipelines.triggers.domains.views import domains, pipelines
from pipelines.views import importing
from projects.base.admin import list_page

urlpatterns = [
    path("domains/", list_page(Domain), name="domains"),
    path("domains/import/", importing.upload, {"then": "domains"}, name="domain-import"),
    path("domains/<int:pk>/", domains.domain, name="domain"),
    path("domains/<int:pk>/reprocess/", domains.reprocess, name="domain-reprocess"),
    path("projects/<slug:slug>/document/states/", domains.document_states, name="document-states"),
    path("domains/pipelines/new/", pipelines.edit, name="state-pipeline-new"),
    path("domains/pipelines/<int:pk>/", pipelines.state_pipeline, name="state-pipeline"),
    path("domains/pipelines/<int:pk>/edit/", pipelines.edit, name="state-pipeline-edit"),
    path("domains/pipelines/<int:pk>/new/", pipelines.edit_transition, name="transition-new"),
    path("domains/pipelines/<int:pk>/<int:number>/", pipelines.edit_transition, name="transition"),
    path("domains/pipelines/<int:pk>/<int:number>/move/", pipelines.arrange_transition, name="transition-move"),
    path("domains/modules/", pipelines.module_list, name="modules"),
    path("domains/modules/options/", pipelines.module_options, name="module-options"),
]
