"""Domains, their documents and the mappings of modules as JSON."""

from typing import Any

from rest_framework import serializers

from pipelines.api.serializers.jobs import ItemSerializer
from pipelines.models import Pipeline
from pipelines.models.triggers import Domain, ModuleMapping
from pipelines.triggers.domains import domains, modules
from projects.base.api.serializers import NameField, ProjectField, QuerySerializer, SavingSerializer, StrictSerializer


class DomainSerializer(SavingSerializer[Domain]):
    project = ProjectField()
    pipelines = NameField(many=True, queryset=Pipeline.objects.all(), help_text="State pipelines, in order.")
    job = serializers.SerializerMethodField(help_text="Its standing job, which has the log and the report.")

    class Meta:
        model = Domain
        fields = ["id", "name", "project", "description", "scope", "uri", "depth", "pipelines", "job"]
        validators: list[Any] = []

    def get_job(self, domain: Domain) -> int | None:
        return job.pk if (job := domains.job_of(domain)) else None

    def update(self, domain: Domain, given: dict[str, Any]) -> Domain:
        self.chosen = given.pop("pipelines") if "pipelines" in given else domain.pipelines
        return super().update(domain, given)

    def store(self, domain: Domain) -> Domain:
        return domains.save_domain(domain, self.chosen)


class StateCountsSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="Empty for documents whose processing has yet to begin.")
    total = serializers.IntegerField()
    active = serializers.IntegerField(help_text="Those that have more to do.")
    failed = serializers.IntegerField(help_text="Those that have an error.")


class MemberQuery(QuerySerializer):
    state = serializers.CharField(required=False)
    uri = serializers.CharField(required=False)


class MemberSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField(source="document.uri")
    state = serializers.CharField()
    status = serializers.CharField(help_text="`done` at rest. Otherwise `active`, or the change that awaits handling.")
    error = serializers.CharField()
    updated_at = serializers.DateTimeField()


class HistoryQuery(QuerySerializer):
    uri = serializers.CharField()


class TransitionSerializer(ItemSerializer):
    transition = serializers.DictField(required=False, help_text="`status`, `from`, `to`, `pipeline` and `version`.")


class ReprocessSerializer(StrictSerializer, MemberQuery):
    start = serializers.CharField(required=False, help_text="A state to start from. By default they start as if new.")


class MappingSerializer(StrictSerializer):
    module = serializers.CharField(help_text="Its path.")
    target = serializers.CharField(allow_null=True, help_text="`task:NAME` or `pipeline:NAME`. Null removes a mapping.")
    options = serializers.DictField(required=False, help_text="A task's by name, a pipeline's by `STEP.OPTION`.")
    role = serializers.CharField(read_only=True, help_text="`condition` or `action`.")
    pipelines = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="Those that name it.")

    def to_representation(self, module: modules.ForeignModule) -> dict[str, Any]:
        mapping = module.mapping or ModuleMapping()
        users = {"role": module.role, "pipelines": [pipeline.name for pipeline in module.pipelines]}
        return {"module": module.path, "target": mapping.target or None, "options": mapping.options} | users
