from django.urls import path

from pipelines.models.triggers import Flow
from pipelines.triggers.flows import views
from pipelines.triggers.flows.api import datahub
from projects.base.admin import list_page

_DATA_HUB = {
    "ping": datahub.Ping,
    "internal/hubcollector": datahub.Collect,
    **{f"resources/{name}": datahub.CallFlow for name in ("ml:flow", "ml:sjsFlow", "flow")},
}

urlpatterns = [
    path("flows/", list_page(Flow), name="flows"),
    path("flows/<int:pk>/", views.flow, name="flow"),
    path("flows/<int:pk>/run/", views.run, name="flow-run"),
    *(path(f"{root}/{route}", view.as_view()) for root in ("v1", "LATEST") for route, view in _DATA_HUB.items()),
]
