from django.urls import path

from pipelines.triggers.flows import views
from pipelines.triggers.flows.api import datahub

_DATA_HUB = {
    "ping": datahub.Ping,
    "internal/hubcollector": datahub.Collect,
    **{f"resources/{name}": datahub.CallFlow for name in ("ml:flow", "ml:sjsFlow", "flow")},
}

urlpatterns = [
    path("flows/", views.flow_list, name="flows"),
    path("flows/new/", views.edit, name="flow-new"),
    path("flows/<int:pk>/", views.flow, name="flow"),
    path("flows/<int:pk>/edit/", views.edit, name="flow-edit"),
    path("flows/<int:pk>/delete/", views.delete, name="flow-delete"),
    path("flows/<int:pk>/run/", views.run, name="flow-run"),
    *(path(f"{root}/{route}", view.as_view()) for root in ("v1", "LATEST") for route, view in _DATA_HUB.items()),
]
