from django.urls import path

from pipelines.triggers.analysis import api as analysis_api
from pipelines.triggers.flows import api as flows_api
from pipelines.triggers.flows import datahub
from pipelines.triggers.states import api as states_api

_DATA_HUB = {
    "ping": datahub.Ping,
    "internal/hubcollector": datahub.Collect,
    **{f"resources/{name}": datahub.CallFlow for name in ("ml:flow", "ml:sjsFlow", "flow")},
}

urlpatterns = [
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
