from rest_framework import serializers

from projects.accounts.models import Member
from projects.base.api.serializers import StrictSerializer


class MemberSerializer(StrictSerializer):
    user = serializers.CharField(max_length=150, help_text="A user's name.")
    role = serializers.ChoiceField(Member.Role.values)

    class Meta:
        ref_name = "ProjectMember"
