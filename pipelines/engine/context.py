"""The SDK's `JobContext`, on the database."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings
from django.db import transaction

from pipelines.engine.log import JobLog
from pipelines.engine.plan import Plan
from pipelines.engine.project import StoredProject, write_of
from pipelines.engine.receipts import StageReceipts
from pipelines.engine.rows import ClaimedItem, key_of
from pipelines.exports.places import check_import, export_place
from pipelines.grants import Grants, demo_hosts
from pipelines.models import Job, Omission, SharedValue, WorkItem
from pipelines.sdk.context import JobContext, Reach, ReportRow, Shared
from pipelines.sdk.fields import Secret
from pipelines.sdk.item import Item
from projects.db import bulk
from projects.db.storable import storable_json, uri_key
from projects.encryption import decrypt, encrypt
from projects.models.project import lock_project_row


class _StoredShared(Shared):
    def __init__(self, job: Job) -> None:
        self.job = job

    def get(self, name: str) -> Any:
        sql = "SELECT sealed FROM pipelines_sharedvalue v WHERE job_id = %s AND v.key = %s"
        found = bulk.query(sql, [self.job.pk, uri_key(name)])
        return orjson.loads(decrypt(found[0][0], "What this job's workers share")) if found else None

    def update(self, name: str, change: Callable[[Any], Any]) -> Any:
        with transaction.atomic():
            lock_project_row(self.job.project_id)
            value = change(self.get(name))
            row = self.job.pk, uri_key(name), encrypt(storable_json(value))
            replace = 'ON CONFLICT (job_id, "key") DO UPDATE SET sealed = excluded.sealed'
            bulk.insert(SharedValue, "job_id key sealed", [row], replace)
        return value


class StoredContext(JobContext):
    project: StoredProject
    in_hand: Iterable[ClaimedItem] = ()
    receipts: StageReceipts | None = None

    def __init__(
        self,
        job: Job,
        plan: Plan,
        fenced: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        grants, frozen = Grants(**plan.grants), (plan.properties, plan.resources)
        removing = [job.pk, *plan.earlier_jobs] if job.pk and job.kind == Job.Kind.PLAYED else []
        super().__init__(
            StoredProject(
                job.project, job_id=job.pk, dry_run=plan.dry_run, frozen=frozen, fenced=fenced, removing_jobs=removing
            ),
            trial=bool(plan.limit),
            allow_removal=plan.allow_removal,
            inputs=[Path(path) for stage in plan.stages[: job.stage] for path in stage.get("reads", ())],
            id=job.pk,
            dry_run=plan.dry_run,
            partial=bool(plan.limit or plan.earlier_jobs),
            parameters=plan.parameters,
            reach=Reach({*grants.hosts, *demo_hosts()}, settings.CPF_ALLOWED_NETWORKS),
            home=settings.CPF_HOME,
            granted_paths=grants.paths,
            shared=_StoredShared(job),
        )
        self.plan, self.log, self._checkpoint = plan, JobLog.of(job), checkpoint
        self.stage = job.stage

    def store(self, item: Item) -> None:
        self.writes.append(write_of(item, self.project.id))

    def delete(self, item: Item) -> None:
        self.writes.append(write_of(item, self.project.id, delete=True))

    def coming(self) -> list[str]:
        return [row.uri for row in self.in_hand]

    def unmet(self, uris: Iterable[str]) -> set[str]:
        by_key = {key_of(self.stage, uri): uri for uri in uris}
        sql = "SELECT i.key FROM pipelines_workitem i WHERE job_id = %s AND i.key IN ({})"
        met = {key for (key,) in bulk.query_in(sql, [self.id], list(by_key))}
        return {uri for key, uri in by_key.items() if key not in met}

    def done(self, work: str) -> Iterator[tuple[str, dict[str, Any]]]:
        return self.receipts.holding() if self.receipts and self.receipts.work == work else iter(())

    def draft(self, path: Path) -> Path:
        with self.project.fenced():
            job = Job.objects.only("tallies").get(pk=self.id)
            job.tallies.setdefault("drafts", {})[str(path)] = self.stage
            job.save(update_fields=["tallies"])
        return path

    def path(self, given: str, folder: str) -> Path:
        path, root = super().path(given, folder), (self.home / folder).resolve()
        if given in self.granted_paths:
            return path
        if folder == "exports":
            return export_place(self.project.record, root, path)
        check_import(self.project.record, root, path)
        return path

    def digest_of_steps(self) -> str:
        return self.plan.digest_of_steps(self.stage)

    def checkpoint(self) -> None:
        self._checkpoint()

    def secret(self, name: str) -> Secret:
        if not (saved := self.project.record.secrets.filter(name=name).first()):
            return super().secret(name)
        secret = Secret(name, saved.host, saved.decrypt())
        self.log.hide(secret.value)
        return secret

    def mask(self, text: str) -> str:
        return self.log.mask(text)

    def report(self, *, unusual: bool = False) -> Iterator[ReportRow]:
        jobs, seen = [self.id, *self.plan.earlier_jobs], set()
        heads = [stage["head"] for stage in self.plan.stages]
        for job_id in jobs:
            items = WorkItem.objects.filter(job=job_id).report()
            items = items.exclude(bin="output", error="") if unusual and job_id == jobs[-1] else items
            fields = "key", "stage", "uri", "status", "bin", "error", "note"
            for key, stage, uri, status, bin, error, note, origin in bulk.pages(items, *fields, bulk.as_text("origin")):
                if key not in seen and not (unusual and bin == "output" and not error):
                    step = "".join(heads[stage : stage + 1])
                    yield ReportRow(uri, status, bin, error, note, orjson.loads(origin), step)
                if len(jobs) > 1:
                    seen.add(key)
        for job_id in jobs:
            omissions = Omission.objects.filter(job=job_id).standing().order_by("pk")
            for key, stage, uri, reason, referrer in omissions.values_list("key", "stage", "uri", "reason", "referrer"):
                if key not in seen:
                    step = "".join(heads[stage : stage + 1])
                    yield ReportRow(uri, "omitted", "", "", reason, {"referrer": referrer}, step)
                if len(jobs) > 1:
                    seen.add(key)
