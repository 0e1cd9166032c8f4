"""Routes for projects, their webhooks, and the pipelines on their panels."""

from typing import Any

from rest_framework import mixins
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines import retention
from pipelines.api.serializers.projects import AttachmentSerializer, ProjectSerializer, WebhookSerializer
from pipelines.grants import Actor
from pipelines.models import Attachment, Webhook
from pipelines.revisions import attach, saved_pipeline
from pipelines.views.panels import counted_projects
from pipelines.webhooks import save_webhook
from projects.api.views import NamedViewSet
from projects.base.api.views import BaseViewSet, ModelViewSet
from projects.base.guard import require_everywhere
from projects.errors import NotFoundError
from projects.models import Project
from projects.roles import Role


class ProjectViewSet(ModelViewSet):
    """Bodies of content. A project's slug is made from its first name, and never changes.

    Deleting one erases its documents, jobs and schedules, and is refused while a job runs.
    """

    shows = Project
    writes = Role.DESIGNER
    queryset, serializer_class = counted_projects(), ProjectSerializer
    lookup_field = lookup_value_converter = "slug"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.action in ("create", "destroy"):
            require_everywhere(request.user, Role.DESIGNER)

    def perform_destroy(self, instance: Project) -> None:
        retention.delete_project(instance)


class AttachmentViewSet(NamedViewSet):
    """The pipelines on a project's panel, with the options that jobs and schedules start from.

    The `options` that a request gives replace those that were remembered.
    """

    noun, serializer_class = "attached pipeline", AttachmentSerializer
    queryset = Attachment.objects.select_related("pipeline")
    key, lookup_field, lookup_value_converter = "pipeline", "pipeline__name", "path"

    def role_for(self, method: str) -> Role | None:
        return Role.OPERATOR if method == "PATCH" else super().role_for(method)

    def store(self, name: str, **fields: Any) -> Attachment:
        actor = Actor.of(self.request.user)
        return attach(self.project, saved_pipeline(name, actor), actor, **fields)

    def partial_update(self, request: Request, slug: str, name: str) -> Response:
        """Change what an attached pipeline remembers, as the play dialog does."""
        self.get_object()
        return self.update(request, slug, name)


class WebhookViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, BaseViewSet):
    """The URL that is told when one of the project's played jobs ends."""

    reads = writes = Role.DESIGNER
    serializer_class = WebhookSerializer

    def get_object(self) -> Webhook:
        if not (found := Webhook.objects.filter(project=self.project).first()):
            raise NotFoundError("The project has no webhook.")
        return found

    def update(self, request: Request, slug: str) -> Response:
        return self.reply(save_webhook(self.project, actor=Actor.of(request.user), **self.body))
