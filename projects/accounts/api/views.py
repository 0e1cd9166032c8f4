"""The route for a project's members."""

from typing import Any

from django.db.models import QuerySet

from projects.accounts.api.serializers import MemberSerializer
from projects.accounts.members import remove_member, save_member
from projects.accounts.models import Member
from projects.api.views import NamedViewSet


class MemberViewSet(NamedViewSet):
    """The users who have a role in this project, besides those who have one in the whole installation."""

    noun, serializer_class = "member", MemberSerializer
    key, lookup_field = "user", "user__username"

    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    def store(self, name: str, **fields: Any) -> Member:
        return save_member(self.project, name, **fields)

    def perform_destroy(self, instance: Member) -> None:
        remove_member(instance)
