"""The route for a project's webhook."""

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.grants import Actor
from pipelines.models import Webhook
from pipelines.webhooks import MIN_KEY, save_webhook
from projects.base.api.serializers import StrictSerializer
from projects.base.api.views import BaseViewSet
from projects.errors import NotFoundError
from projects.roles import Role


class WebhookSerializer(StrictSerializer):
    url = serializers.CharField(max_length=2000)
    key = serializers.CharField(
        write_only=True, trim_whitespace=False, min_length=MIN_KEY, help_text="It signs each message."
    )
    sent_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="When it was last tried.")
    error = serializers.CharField(read_only=True, help_text="Why that failed.")


class WebhookViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, BaseViewSet):
    """The URL that is told when one of the project's played jobs ends."""

    reads = writes = Role.DESIGNER
    serializer_class = WebhookSerializer

    def get_object(self) -> Webhook:
        if not (found := Webhook.objects.filter(project=self.project).first()):
            raise NotFoundError("The project has no webhook.")
        return found

    @extend_schema(responses=WebhookSerializer)
    def update(self, request: Request, slug: str) -> Response:
        return self.reply(save_webhook(self.project, actor=Actor.of(request.user), **self.body))
