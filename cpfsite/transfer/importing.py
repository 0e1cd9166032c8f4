"""Reading a project's file into this installation."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import orjson
from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.db import DataError, IntegrityError, transaction
from django.utils.timezone import now

from cpfsite.transfer import contents
from cpfsite.transfer.contents import Kind
from pipelines.engine import jobs
from pipelines.formats.archives import open_archive
from pipelines.grants import Actor
from pipelines.importing import import_file
from pipelines.models import Pipeline, Revision, Webhook
from pipelines.models.triggers import ModuleMapping
from pipelines.revisions import attach
from pipelines.sharing import projects_by_pipeline
from pipelines.triggers.analyses.listeners import save_listener
from pipelines.triggers.domains import domains, modules
from pipelines.triggers.flows.running import save_flow
from pipelines.warnings import unreachable_hosts
from pipelines.webhooks import save_webhook
from pipelines.websites.models import Approval, MenuItem, Site, SiteDecision
from projects import blobs, confinement, repository, resources
from projects.errors import CpfError
from projects.large_files import Content, read_content, whole
from projects.models import Project
from projects.repository import Effect, Write

MAX_SETTINGS = 2**27


class Imported(NamedTuple):
    project: Project
    documents: int  # Those that it added or changed.
    warnings: list[str]

    def __str__(self) -> str:
        return f"Imported {self.project}. New or changed documents: {self.documents:,}."


def import_project(source: Path | IO[bytes], name: str, actor: Actor) -> Imported:
    """Create the file's project, or bring the one of its name up to date. Nothing that the file lacks is removed.

    The whole file is checked before anything is saved. Documents come before domains and listeners, which would
    otherwise take each for news.
    """
    with open_archive(source, name) as archive, reading(name):
        described = _settings_in(archive, name)
        for uri, count in Counter(write.uri for write in _writes(archive)).most_common(1):
            if count > 1:
                raise ValueError(f"it has the document {uri[:200]} {count} times")
        with transaction.atomic():
            _Import(archive, described, actor).apply()
            transaction.set_rollback(True)
        stored, project = 0, _project_for(described)
        for batch in repository.batches(project.pk, _writes(archive)):
            batch.commit()
            stored += sum(write.effect != Effect.UNCHANGED for (write,) in batch.groups)
        with transaction.atomic():
            warnings = _Import(archive, described, actor).apply()
    project.refresh_from_db()
    return Imported(project, stored, warnings)


@contextmanager
def reading(name: str, writer: str = "cpf exportproject") -> Iterator[None]:
    """Turn what a malformed file raises into an error that names it."""
    try:
        yield
    except ValidationError as error:
        raise CpfError(f"{name} has a value that cannot be used: {' '.join(error.messages)}") from None
    except (BadZipFile, zlib.error, EOFError) as error:
        raise CpfError(f"{name} is damaged ({error}).") from None
    except (LookupError, TypeError, ValueError, AttributeError, DataError, IntegrityError) as error:
        raise CpfError(f"{name} is not as `{writer}` writes it ({type(error).__name__}: {error}).") from error


def _settings_in(archive: ZipFile, name: str) -> dict[str, Any]:
    if contents.SETTINGS not in archive.namelist() or archive.getinfo(contents.SETTINGS).file_size > MAX_SETTINGS:
        raise CpfError(f"{name} is not a project's file. `cpf exportproject` writes one.")
    described: dict[str, Any] = orjson.loads(archive.read(contents.SETTINGS))
    if described["format"] != contents.FORMAT:
        raise CpfError(f"{name} was written by a later version of CPF. Upgrade this one.")
    return described


def _content(archive: ZipFile, digest: str) -> Content:
    with archive.open(member := archive.getinfo(contents.CONTENT + digest)) as file:
        content = read_content(file, member.file_size, "A document in the file")
    if blobs.digest_of(content) != digest:
        raise BadZipFile(f"{contents.CONTENT}{digest} has been changed")
    return content


def _writes(archive: ZipFile) -> Iterator[Write]:
    with archive.open(contents.DOCUMENTS) as lines:
        for row in map(orjson.loads, iter(lambda: lines.readline(MAX_SETTINGS), b"")):
            content = _content(archive, row["content"])
            source = content if row["source"] == row["content"] else _content(archive, row["source"])
            facts: dict[str, Any] = {name: dict(row[name]) for name in ("metadata", "origin")}
            facts |= {"collections": row["collections"], "source": (source, row["source_type"])}
            yield Write(row["uri"], content, row["media_type"], row["charset"], **facts)


def _project_for(described: Mapping[str, Any]) -> Project:
    """Return the project of the file's name. A new one gets the same slug, if that is free, since routes have it."""
    if found := Project.objects.filter(name=described["name"]).first():
        return found
    validate_slug(slug := described["slug"][:80])
    project = Project(name=described["name"], slug="" if Project.objects.filter(slug=slug).exists() else slug)
    project.clean_fields(exclude=["slug"])
    project.save()
    return project


class _Import:
    """Saves what differs from the file, through the same functions as the console. It needs a transaction."""

    def __init__(self, archive: ZipFile, described: Mapping[str, Any], actor: Actor) -> None:
        self.archive, self.described = archive, described
        # A path means something else on this machine, so the file grants none.
        self.actor = replace(actor, grants_paths=False, only_hosts=described.get("granted_hosts"))
        self.project = _project_for(described)
        self.warnings: list[str] = []
        self.taken: Counter[tuple[Any, ...]] = Counter()

    def apply(self) -> list[str]:
        with jobs.locking(self.project):
            self._own_settings()
            self._pipelines()
            self._triggers()
            self._flows()
            self._team()
            self._site()
        return self.warnings

    def _own_settings(self) -> None:
        project, described = self.project, self.described
        project.description = described["description"]
        project.save(update_fields=["description"])
        resources.set_properties(project, described["properties"])
        present = dict(project.resources.values_list("name", "digest"))
        for name, digest in described["resources"].items():
            if present.get(name) != digest:
                resources.save_resource(project, name, whole(_content(self.archive, digest)))
        for name, host in described["secrets"].items():
            if not project.secrets.filter(name=name).exists():
                self.warnings.append(f"Add the secret {name}, for {host}. The file has no secret's value.")

    def _pipelines(self) -> None:
        """Save each as soon as those that it includes or calls are there."""
        waiting, users = dict(self.described["pipelines"]), projects_by_pipeline(past_jobs=False)
        while waiting:
            faults = {}
            for name, source in waiting.items():
                try:
                    self._pipeline(name, source, is_shared=bool(users[name] - {self.project.pk}))
                except CpfError as error:
                    faults[name] = f"The pipeline {name!r} cannot be saved. {error}"
            if len(faults) == len(waiting):
                raise CpfError("\n".join(faults.values()))
            waiting = {name: waiting[name] for name in faults}
        mapped = {each.module: (each.target, each.options) for each in ModuleMapping.objects.all()}
        for module in self.described["modules"]:
            if mapped.get(module["path"]) not in (None, (module["target"], module["options"])):
                self.warnings.append(f"The module {module['path']} has a new mapping, which holds in every project.")
            modules.map_module(module["path"], module["target"], module["options"], self.actor)
        for name, remembered in self.described["attachments"].items():
            attach(self.project, Pipeline.named(name), self.actor, **remembered)

    def _pipeline(self, name: str, source: str, *, is_shared: bool) -> None:
        latest = Revision.objects.filter(pipeline__name=name).first()
        if latest and latest.source == source:
            return
        saved = import_file(source, self.actor).saved
        if not isinstance(saved, Revision) or saved.pipeline.name != name:
            raise ValueError(f"what it lists as the pipeline {name!r} has another name")
        if saved.pipeline.kind == Pipeline.Kind.TASK:
            self.warnings += [f"{name}: {warning}" for warning in unreachable_hosts(saved)]
        if is_shared:
            self.warnings.append(f"The pipeline {name!r} has a new revision, which other projects use too.")

    def _triggers(self) -> None:
        for values in self.described["schedules"]:
            pipeline = Pipeline.named(values["pipeline"])
            schedule, has_changed = self._row(contents.SCHEDULES, values, project=self.project, pipeline=pipeline)
            if has_changed:
                schedule.handled_at = now()  # Times that have passed were the other installation's to serve.
                schedule.clean()
                schedule.save()
        for values in self.described["domains"]:
            domain, has_changed = self._row(contents.DOMAINS, values, project=self.project)
            pipelines = domains.state_pipelines(values["pipelines"])
            if has_changed or domain.pipelines != pipelines:
                domains.save_domain(domain, pipelines)
        for values in self.described["listeners"]:
            listener, has_changed = self._row(contents.LISTENERS, values, project=self.project)
            if has_changed:
                save_listener(listener)

    def _flows(self) -> None:
        for values in self.described.get("flows", ()):
            ends = {end: Project.objects.filter(name=values[end]).first() for end in ("source", "target")}
            flow, has_changed = self._row(contents.FLOWS, values)
            if missing := [values[end] for end, project in ends.items() if not project]:
                self.warnings.append(f"The flow {flow} will come with the project {missing[0]!r}. Import that too.")
                continue
            if flow.pk and self.project.pk not in (flow.source_id, flow.target_id):
                raise CpfError(f"The flow {flow} belongs to other projects here. Rename one of the two.")
            parts = ends | {"pipeline": Pipeline.named(values["pipeline"])}
            if has_changed or any(getattr(flow, name) != part for name, part in parts.items()):
                flow.source, flow.target, flow.pipeline = parts.values()
                save_flow(flow)

    def _team(self) -> None:
        """Name the members to add, since a namesake here may be somebody else, and keep the limits that they set."""
        project, described = self.project, self.described
        present = set(project.members.values_list("user__username", flat=True))
        for name, role in described.get("members", {}).items():
            if name not in present:
                self.warnings.append(f"Add the member {name}, as {role}. The file has no accounts.")
        confinement.inherit(project.pk, described.get("steered_by", ()))
        if former := ", ".join(confinement.names_of_steerers(project.pk, former=True)):
            self.warnings.append(f"Its jobs are limited, since {former} could steer them. Its page can lift that.")
        if (url := described.get("webhook")) and not Webhook.objects.filter(project=project).exists():
            self.warnings.append(f"The webhook to {url}: {save_webhook(project, url, None, self.actor).error}")

    def _site(self) -> None:
        for values in self.described["templates"]:
            self._save(contents.TEMPLATES, values, project=self.project)
        if not (values := self.described["site"]):
            return
        crawled = Site.crawled(self.project.pk)
        if crawled and crawled.start_url != values["start_url"]:
            raise CpfError(f"The project {self.project.name!r} holds another site here, {crawled.start_url}.")
        site = self._save(contents.SITE, values, project=self.project)
        decided = {each.source: each for each in site.decisions.all()}
        for values in self.described["decisions"]:
            decision = decided.get(values["source"]) or SiteDecision(site=site)
            if set_values(contents.DECISIONS, decision, values):
                decision.exported = False
                decision.save()
        if (menu := self.described.get("menu")) is not None:
            site.own_menu = [
                asdict(MenuItem(str(each["title"]), str(each["url"]), int(each["depth"]))) for each in menu
            ]
            site.save(update_fields=["own_menu"])
        approved, approvals = set(site.approvals.values_list("version", "user")), []
        for values in self.described.get("approvals", ()):
            set_values(contents.APPROVALS, approval := Approval(site=site), values)
            approvals += [] if (approval.version, approval.user) in approved else [approval]
        Approval.objects.bulk_create(approvals, 500)

    def _row(self, kind: Kind, values: Mapping[str, Any], **owners: Any) -> tuple[Any, bool]:
        """Return the row that the values stand for, with them in it, and whether that has changed it."""
        key = {name: values[name] for name in kind.key.split()}
        # Schedules and listeners can have namesakes, which are matched in their order.
        self.taken[identity := (kind, *owners.values(), *key.values())] += 1
        namesakes = kind.model._default_manager.filter(**owners, **key).order_by("pk")
        row = namesakes[self.taken[identity] - 1 :].first() or kind.model(**owners)
        return row, set_values(kind, row, values)

    def _save(self, kind: Kind, values: Mapping[str, Any], **owners: Any) -> Any:
        row, has_changed = self._row(kind, values, **owners)
        if has_changed:
            row.save()
        return row


def set_values(kind: Kind, row: Any, values: Mapping[str, Any]) -> bool:
    """Check the values and put them in the row. Return whether it is new or has changed."""
    before = kind.values_of(row)
    for name in kind.fields:
        field, value = row._meta.get_field(name), values[name]
        if field.has_default() and isinstance(empty := field.get_default(), list | dict):
            if not isinstance(value, type(empty)):
                raise TypeError(f"{name} is not a {type(empty).__name__}")
            setattr(row, name, value)
        else:
            setattr(row, name, None if value is None and field.null else field.clean(value, row))
    return not row.pk or kind.values_of(row) != before
