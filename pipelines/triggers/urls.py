from django.urls import path

from pipelines.builder.pages import importing
from pipelines.triggers.analysis import api as analysis_api
from pipelines.triggers.analysis import pages as analysis_pages
from pipelines.triggers.flows import api as flows_api
from pipelines.triggers.flows import datahub
from pipelines.triggers.flows import pages as flow_pages
from pipelines.triggers.states import api as states_api
from pipelines.triggers.states import domain_pages, pipeline_pages

_DATA_HUB = {
    "ping": datahub.Ping,
    "internal/hubcollector": datahub.Collect,
    **{f"resources/{name}": datahub.CallFlow for name in ("ml:flow", "ml:sjsFlow", "flow")},
}

urlpatterns = [
    path("domains/", domain_pages.domain_list, name="domains"),
    path("domains/new/", domain_pages.edit, name="domain-new"),
    path("domains/import/", importing.upload, {"then": "domains"}, name="domain-import"),
    path("domains/<int:pk>/", domain_pages.domain, name="domain"),
    path("domains/<int:pk>/edit/", domain_pages.edit, name="domain-edit"),
    path("domains/<int:pk>/delete/", domain_pages.delete, name="domain-delete"),
    path("domains/<int:pk>/reprocess/", domain_pages.reprocess, name="domain-reprocess"),
    path("projects/<slug:slug>/document/states/", domain_pages.document_states, name="document-states"),
    path("domains/pipelines/new/", pipeline_pages.edit, name="state-pipeline-new"),
    path("domains/pipelines/<int:pk>/", pipeline_pages.state_pipeline, name="state-pipeline"),
    path("domains/pipelines/<int:pk>/edit/", pipeline_pages.edit, name="state-pipeline-edit"),
    path("domains/pipelines/<int:pk>/new/", pipeline_pages.edit_transition, name="transition-new"),
    path("domains/pipelines/<int:pk>/<int:number>/", pipeline_pages.edit_transition, name="transition"),
    path("domains/pipelines/<int:pk>/<int:number>/move/", pipeline_pages.arrange_transition, name="transition-move"),
    path("domains/modules/", pipeline_pages.module_list, name="modules"),
    path("domains/modules/map/", pipeline_pages.map_module, name="module-map"),
    path("analyses/", analysis_pages.overview, name="analyses"),
    path("analyses/new/", analysis_pages.add, name="analysis-new"),
    path("analyses/<int:pk>/", analysis_pages.entry, name="analysis"),
    path("analyses/listeners/new/", analysis_pages.edit_listener, name="listener-new"),
    path("analyses/listeners/<int:pk>/", analysis_pages.edit_listener, name="listener"),
    path("analyses/listeners/<int:pk>/delete/", analysis_pages.delete_listener, name="listener-delete"),
    path("flows/", flow_pages.flow_list, name="flows"),
    path("flows/new/", flow_pages.edit, name="flow-new"),
    path("flows/<int:pk>/", flow_pages.flow, name="flow"),
    path("flows/<int:pk>/edit/", flow_pages.edit, name="flow-edit"),
    path("flows/<int:pk>/delete/", flow_pages.delete, name="flow-delete"),
    path("flows/<int:pk>/run/", flow_pages.run, name="flow-run"),
    path("api/v1/domains/", states_api.Domains.as_view()),
    path("api/v1/domains/<int:pk>/", states_api.OneDomain.as_view()),
    path("api/v1/domains/<int:pk>/states/", states_api.States.as_view()),
    path("api/v1/domains/<int:pk>/documents/", states_api.Members.as_view()),
    path("api/v1/domains/<int:pk>/history/", states_api.History.as_view()),
    path("api/v1/domains/<int:pk>/reprocess/", states_api.Reprocess.as_view()),
    path("api/v1/modules/", states_api.Modules.as_view()),
    path("api/v1/projects/<slug:slug>/analyses/", analysis_api.ProjectAnalyses.as_view()),
    path("api/v1/analyses/", analysis_api.Analyses.as_view()),
    path("api/v1/analyses/<int:pk>/", analysis_api.OneAnalysis.as_view()),
    path("api/v1/analyses/<int:pk>/retry/", analysis_api.RetryAnalysis.as_view()),
    path("api/v1/queue/", analysis_api.Queue.as_view()),
    path("api/v1/listeners/", analysis_api.Listeners.as_view()),
    path("api/v1/listeners/<int:pk>/", analysis_api.OneListener.as_view()),
    path("api/v1/flows/", flows_api.Flows.as_view()),
    path("api/v1/flows/<int:pk>/", flows_api.OneFlow.as_view()),
    path("api/v1/flows/<int:pk>/run/", flows_api.RunFlow.as_view()),
    *(path(f"{root}/{route}", view.as_view()) for root in ("v1", "LATEST") for route, view in _DATA_HUB.items()),
]
