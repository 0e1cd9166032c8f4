"""What sets work off without a play button: domains, listeners and flows."""

from collections.abc import Collection, Iterator

from django.db import models

from pipelines.models.pipeline import Pipeline
from projects.db import bulk
from projects.models import Document, Project
from projects.scope import ScopedManager

STATES = "http://marklogic.com/states/"


def full_state(state: str) -> str:
    """Return a state's URI.

    A state that is no URI is short for one of the standard family: `initial`, `done`, `error` and so on.
    """
    return state if not state or ":" in state or state.startswith("/") else STATES + state


def short_state(state: str) -> str:
    short = state.removeprefix(STATES)
    return short if full_state(short) == state else state


class Domain(models.Model):
    """A rule that selects documents of a project, and the state pipelines that process them."""

    class Scope(models.TextChoices):
        DIRECTORY = "directory"
        COLLECTION = "collection"
        DOCUMENT = "document"

    project = models.ForeignKey(Project, models.CASCADE, related_name="domains", db_index=False)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.DIRECTORY)
    uri = models.TextField("URI", help_text="A directory such as /books/, a collection's name, or a document's URI.")
    depth = models.CharField(
        max_length=10,
        blank=True,
        default="infinity",
        help_text="Of a directory: 1 for its own documents, or infinity for all below it.",
    )

    objects = ScopedManager["Domain"]()

    class Meta:
        ordering = ["name", "id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="domain_name")]

    def __str__(self) -> str:
        return f"domain {self.name}"

    @property
    def extent(self) -> str:
        """The scope, in words."""
        depth = (
            "" if self.scope != "directory" else " and below" if self.depth == "infinity" else f", depth {self.depth}"
        )
        return f"{self.scope} {self.uri}{depth}"

    @property
    def pipelines(self) -> list[Pipeline]:
        return [link.pipeline for link in self.links.select_related("pipeline")]

    def covers(self, uri: str, collections: Collection[str]) -> bool:
        if self.scope == "collection":
            return self.uri in collections
        if self.scope == "document":
            return uri == self.uri
        return uri.startswith(self.uri) and (
            self.depth == "infinity" or uri.count("/", len(self.uri)) < max(int(self.depth), 1)
        )


class DomainPipeline(models.Model):
    """A state pipeline's place in a domain's list, which is in the order of these rows."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="links")
    pipeline = models.ForeignKey(Pipeline, models.PROTECT, related_name="domain_links")

    objects = ScopedManager["DomainPipeline"]()

    class Meta:
        ordering = ["id"]
        verbose_name = "domain"  # As a refusal to delete the pipeline puts it.

    def __str__(self) -> str:
        return self.domain.name


class DocumentState(models.Model):
    """A document's place in one domain's state machine. `pipelines.triggers.domains.document_states` writes these."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="states", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="states", db_index=False)
    state = models.TextField()
    status = models.CharField(max_length=20)  # What has happened to it and awaits handling, else `active` or `done`.
    due = models.BooleanField()  # The transitions of its state have yet to be examined.
    error = models.TextField()
    turn = models.BigIntegerField()  # Every change adds one, so work that began before a change can tell.
    hops = models.PositiveIntegerField()
    made = models.JSONField()  # What actions added: metadata "fields", and derived "documents".
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "domain"], name="state_document")]
        indexes = [models.Index(fields=["domain", "id"], name="state_domain")]


class ModuleMapping(models.Model):
    """What runs in place of an XQuery or JavaScript module, in every state pipeline that names it."""

    module = models.CharField(max_length=501, unique=True)
    target = models.CharField(max_length=210)  # `task:NAME` or `pipeline:NAME`.
    options = models.JSONField(default=dict, blank=True)
    grants = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["module"]

    def __str__(self) -> str:
        return self.module


class Listener(models.Model):
    """Adds an entry to the analysis queue when a document of the project changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="listeners")
    task = models.CharField(max_length=200, help_text="A per-object task or a task pipeline.")
    on_created = models.BooleanField("when a document is created", default=True)
    on_updated = models.BooleanField("when a document is updated", default=True)
    on_deleted = models.BooleanField("when a document is deleted", default=False)
    uri = models.TextField("URI", blank=True, help_text="Only URIs in which this regular expression is found.")

    objects = ScopedManager["Listener"]()

    class Meta:
        ordering = ["project__name", "task", "id"]

    def __str__(self) -> str:
        return f"{self.task} on {self.project}"

    @property
    def events(self) -> list[str]:
        return [event for event in ("created", "updated", "deleted") if getattr(self, f"on_{event}")]


class Flow(models.Model):
    """A task pipeline that harmonizes documents of one project into another."""

    entity = models.CharField(max_length=150, help_text="Such as Order. What the flow stores joins this collection.")
    name = models.CharField(max_length=150)
    pipeline = models.ForeignKey(
        Pipeline, models.PROTECT, related_name="flows", help_text="Its selector is the collector."
    )
    source = models.ForeignKey(Project, models.CASCADE, related_name="flows_out")
    target = models.ForeignKey(Project, models.CASCADE, related_name="flows_in")

    objects = ScopedManager["Flow"]()

    class Meta:
        ordering = ["entity", "name"]
        constraints = [models.UniqueConstraint(fields=["entity", "name"], name="flow_name")]

    def __str__(self) -> str:
        return f"{self.entity} / {self.name}"


def uris_in_state(project_id: int, state: str) -> Iterator[str]:
    """Yield the URIs of the documents that are in this state in some domain. The state's last word is enough."""
    states = DocumentState.objects.filter(domain__project=project_id, document__hidden=False)
    for uri, found in states.filter(state__endswith=state).values_list("document__uri", "state"):
        if found == state or found.endswith(f"/{state}"):
            yield uri


def states_of(document_ids: list[int]) -> dict[int, dict[str, str]]:
    """Return for each document that has any, its state in each domain, by the domain's name."""
    sql = """SELECT s.document_id, d.name, s.state FROM pipelines_documentstate s
             JOIN pipelines_domain d ON d.id = s.domain_id WHERE s.state != '' AND s.document_id IN ({})"""
    states: dict[int, dict[str, str]] = {}
    for document_id, domain, state in bulk.query_in(sql, [], document_ids):
        states.setdefault(document_id, {})[domain] = state
    return states
