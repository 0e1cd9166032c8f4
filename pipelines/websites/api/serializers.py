"""Migrations, and a site's manifest, decisions and templates, as JSON."""

from typing import Any

from rest_framework import serializers

from pipelines.api.serializers.jobs import AllowRemovalField, OptionsField
from pipelines.engine.project import StoredProject
from pipelines.formats.tables import csv_for_excel
from pipelines.websites.export.manifest import manifest_rows
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.extraction.rule_preview import rules_in_force
from pipelines.websites.models import MappedUrl, PageTemplate, SiteDecision, SiteMigration
from pipelines.websites.planning.decisions import read_decisions
from projects.base.api.serializers import QuerySerializer, StrictSerializer


class NewCheckSerializer(StrictSerializer):
    start_url = serializers.CharField(max_length=2000)
    project = serializers.CharField(
        required=False, max_length=200, help_text="A slug or a name. By default, the one that holds the site."
    )
    options = OptionsField(required=False, help_text="A migration's, by `STEP.OPTION`. Starting a job remembers them.")


class NewAuditSerializer(NewCheckSerializer):
    offline = serializers.BooleanField(required=False, help_text="Use the stored crawl, and fetch nothing.")
    allow_removal = AllowRemovalField()


class NewMigrationSerializer(NewAuditSerializer):
    target = serializers.ChoiceField(list(TARGETS))


class MigrationSerializer(serializers.ModelSerializer[SiteMigration]):
    project = serializers.CharField(source="site.project.slug")
    start_url = serializers.CharField(source="site.start_url")
    job = serializers.IntegerField(source="job_id", help_text="Its `files/` has the zip.")
    account = serializers.DictField(help_text="What became of the things on its pages.")

    class Meta:
        model = SiteMigration
        fields = ["project", "start_url", "target", "job", "published_at", "account"]


class TargetQuery(QuerySerializer):
    target = serializers.ChoiceField(list(TARGETS), required=False, help_text="By default, the latest migration's.")


class ManifestRowSerializer(serializers.Serializer[MappedUrl]):
    """The columns of `manifest.csv`. A number that was not measured is null."""

    source_url = serializers.CharField()
    status = serializers.ChoiceField(MappedUrl.Status.values)
    target_path = serializers.CharField()
    target_url = serializers.CharField()
    reason = serializers.CharField()
    title = serializers.CharField()
    referrer = serializers.CharField()
    change = serializers.CharField()
    review = serializers.CharField()
    words = serializers.IntegerField(allow_null=True)
    kept = serializers.IntegerField(allow_null=True)
    moved = serializers.IntegerField(allow_null=True)
    removed = serializers.IntegerField(allow_null=True)
    lost = serializers.IntegerField(allow_null=True)

    def to_representation(self, address: MappedUrl) -> dict[str, Any]:
        cells = dict(zip(*manifest_rows([address]), strict=True))
        return {
            name: None if field.allow_null and cells[name] == "" else cells[name] for name, field in self.fields.items()
        }


class DecisionSerializer(serializers.ModelSerializer[SiteDecision]):
    source_url = serializers.CharField(source="source")
    decision = serializers.ChoiceField(SiteDecision.Action.values, source="action", help_text="`place` only moves it.")
    target_url = serializers.CharField(source="url", help_text="The new URL, or for a merge the survivor's old one.")

    class Meta:
        model = SiteDecision
        fields = ["source_url", "decision", "target_url", "user", "decided_at", "exported"]


class NewDecisionSerializer(StrictSerializer):
    source_url = serializers.CharField(help_text="The old URL, or its path.")
    decision = serializers.ChoiceField(["keep", "convert", "drop", "merge"])
    target_url = serializers.CharField(default="", allow_blank=True, help_text="A new URL, or the page to merge into.")


class NewDecisionsSerializer(StrictSerializer):
    decisions = NewDecisionSerializer(many=True, allow_empty=False)
    allow_removal = AllowRemovalField()

    def validate_decisions(self, rows: list[dict[str, str]]) -> bytes:
        """Return them as the file that a person would have uploaded, and refuse what would be refused in that."""
        columns = ["source_url", "decision", "target_url"]
        read_decisions((f"Decision {number}", row) for number, row in enumerate(rows, 1))
        return "".join(csv_for_excel([columns, *([row[name] for name in columns] for row in rows)])).encode()


class TemplateSerializer(StrictSerializer):
    """Selectors are CSS, or XPath if they start with a slash or a bracket."""

    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    uri_pattern = serializers.CharField(required=False, allow_blank=True)
    marker = serializers.CharField(required=False, allow_blank=True)
    content = serializers.ListField(child=serializers.CharField(), required=False, help_text="What is kept.")
    remove = serializers.ListField(child=serializers.CharField(), required=False)
    page_fields = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="For `title`, `date`, `author` or any other, the selectors to try in turn.",
    )
    is_learnt = serializers.BooleanField(read_only=True)
    is_edited = serializers.BooleanField(read_only=True)

    def to_representation(self, template: PageTemplate) -> dict[str, Any]:
        in_force, _ = rules_in_force(StoredProject(template.project), template)
        rules = {"content": in_force.content, "remove": in_force.remove, "page_fields": in_force.fields}
        return {name: rules[name] if name in rules else getattr(template, name) for name in self.fields.keys()}  # noqa: SIM118
