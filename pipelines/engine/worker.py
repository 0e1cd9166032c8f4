"""A worker's time on one job: claim rows, work, commit, and claim more."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import ceil

from django.conf import settings
from django.db import connection

from pipelines.engine import commit, leases, log, rows
from pipelines.engine.commit import ItemResult
from pipelines.engine.control import run_control_row
from pipelines.engine.drafts import discard_drafts
from pipelines.engine.heartbeat import over_memory_limit
from pipelines.engine.leased_job import BATCH_SECONDS, MAX_BATCH_BYTES, LeasedJob
from pipelines.engine.limits import raised_to
from pipelines.engine.runner import Runner, failing_the_job, runner_for
from pipelines.models import Job, Lease
from pipelines.models.worker import clock
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, Interrupted, JobError, describe
from pipelines.sdk.tasks import ProjectTask
from projects.db import bulk
from projects.errors import CpfError
from projects.events import acting
from projects.repository import Batch, foresee

MAX_BATCH = 400
TURN_SECONDS = 0.5  # How long a worker stays with a job while another goes short.

# Whether a job has a row that is due, and whether any of its workers has rows.
_PROSPECTS = """SELECT
    (SELECT MIN(not_before) FROM pipelines_workitem WHERE job_id = %s AND status = 'waiting') <= %s,
    EXISTS (SELECT 1 FROM pipelines_workitem WHERE lease IN (SELECT id FROM pipelines_lease WHERE job_id = %s))"""
logger = logging.getLogger(__name__)


def work(seconds: float = 5, closing: Callable[[], bool] = lambda: False) -> None:
    """Work on whichever jobs need it, until none does, the time is up, or the cluster is closing."""
    until = time.monotonic() + seconds
    while time.monotonic() < until and not closing() and (lease := leases.take()):
        with raised_to(lease.job.plan.get("limits", {})), acting(lease.job.started_by, noted=False):
            JobWorker(lease, until, closing).run()
        if over_memory_limit():
            return


class JobWorker(LeasedJob):
    runner: Runner

    def __init__(self, lease: Lease, until: float, closing: Callable[[], bool]) -> None:
        super().__init__(lease, closing)
        self.until = until
        self.results: list[ItemResult] = []
        self.bytes = 0
        self.size = 1  # How many rows to hold.
        self.began = self.committed = time.monotonic()
        self.leaving = False  # Finish what is in hand, and claim no more.
        self.workers = leases.live_workers() or 1

    def run(self) -> None:
        blame = job_error = ""
        with self.heartbeat:
            try:
                self.be_patient()
                with self._opened() as self.runner:
                    self._work()
            except Interrupted:
                pass
            except JobError as error:
                job_error = self.context.log.clean(str(error))
                if error.__cause__ and not isinstance(error.__cause__, CpfError):
                    self.context.log.turn_to()
                    self.context.log.logger().error("%s", describe(error.__cause__), exc_info=error.__cause__)
            except TRANSIENT_DB_ERRORS as error:
                logger.warning("The database failed, so %s will be continued later: %s", self.job, error)
                time.sleep(1)
            except Exception as error:
                # Something in hand broke the loader or the commit. Doing each row alone will find it.
                blame = self.context.log.clean(f"met {describe(error)}")
                self.context.log.turn_to()
                self.context.log.logger().exception("The batch could not be completed.")
            self._leave(blame, job_error)

    def _leave(self, blame: str, job_error: str) -> None:
        """Release the lease. The rows in hand are stuck until this succeeds, so it waits out an outage."""
        while True:
            try:
                connection.close_if_unusable_or_obsolete()
                log.flush()
                return leases.release(self.lease, blame=blame, job_error=job_error)
            except TRANSIENT_DB_ERRORS:
                if self.closing():
                    raise
                with suppress(*TRANSIENT_DB_ERRORS):
                    # The drafts of a job that has failed may fill the disk on which that is to be noted.
                    for failed in Job.objects.filter(leases=self.lease) if job_error else ():
                        discard_drafts(failed)
                time.sleep(0.5)
            except Job.DoesNotExist:
                return None

    @contextmanager
    def _opened(self) -> Iterator[Runner]:
        with failing_the_job("The stage could not start."):
            runner = runner_for(self.job, self.context, self.lease.share).__enter__()
        try:
            yield runner
        finally:
            with failing_the_job("A step could not close."):
                runner.__exit__()

    def _work(self) -> None:
        runner, limit = self.runner, self.runner.item_seconds or settings.CPF_ITEM_SECONDS
        while self._commit_and_claim() or self._wait_for_items():
            while runner.rows:
                self.heartbeat.allow(limit)
                try:
                    result = runner.next()
                except JobError:
                    with suppress(*TRANSIENT_DB_ERRORS):
                        self._commit_and_claim(claim=False)
                    raise
                if result:
                    self._keep(result)
                if self._is_due():
                    break

    def _keep(self, result: ItemResult) -> None:
        self.results.append(result)
        self.bytes += sum(write.size for write in result.walk.writes) + 500 * len(result.walk.values)
        # Only what the commit needs is kept, since a parsed page is many times the size of its bytes.
        result.row.item.content = result.walk.item.content = b""
        result.row.item.source = result.walk.item.source = None

    def _is_due(self) -> bool:
        waited = time.monotonic() - self.committed
        # Loads that overlap are topped up before they run dry.
        running_low = self.job.slots and self.results and len(self.runner.rows) <= self.lease.share and waited > 0.015
        return bool(running_low) or waited > BATCH_SECONDS * 1.25 or self.bytes > MAX_BATCH_BYTES

    def _commit_and_claim(self, *, claim: bool = True) -> bool:
        """Commit what has ended and claim more, in one transaction. False means that nothing is left to do here."""
        runner, results, job = self.runner, self.results, self.job
        self.heartbeat.allow(settings.CPF_ITEM_SECONDS)
        self._resize()
        found = [runner.entry(item) for result in results for item in vars(result.row.item).get("found", ())]
        writes = [each.walk.writes for each in results]
        if self.plan.dry_run:
            foresee(job.project_id, writes)
        batch = Batch(job.project_id, [] if self.plan.dry_run else writes, job.pk, deferring=job.kind == "played")
        self.leaving = self.leaving or self._should_leave()
        log.flush()
        with self.fenced():
            runner.before_writes(results)
            batch.commit()
            runner.after_writes(results)
            with self.counting():
                commit.record(job, results, self.context.log)
                self.add(found, runner.budget)
            going_on = leases.may_go_on(job) and not self.closing()
            # A worker takes less than its part of what is left, since others' rows are half done. They end together.
            part = ceil(job.waiting / (2 * self.workers - 1))
            wanted = max(min(self.size, part), self._least()) - len(runner.rows)
            claims = claim and going_on and not self.leaving and not any(row.alone for row in runner.rows.values())
            claimed = rows.claim(job, self.lease.pk, wanted, holding=bool(runner.rows)) if claims and wanted > 0 else []
        commit.refresh_statistics(job.ended - len(results), job.ended)
        self.results, self.bytes, self.committed = [], 0, time.monotonic()
        # Where items have turned slow, those in hand are given back, for all the workers to share.
        hoarding = not job.slots and len(runner.rows) > 25 * self.size
        if claim and (hoarding or not going_on):
            raise Interrupted
        if claimed and claimed[0].control:
            run_control_row(self, runner, claimed[0])
            return True
        if claimed:
            runner.add(claimed)
        return bool(runner.rows)

    def _least(self) -> int:
        return 3 * self.lease.share if self.job.slots else 1

    def _resize(self) -> None:
        if self.results:
            rate = len(self.results) / max(time.monotonic() - self.committed, 1e-4)
            self.size = max(1, min(int(rate * BATCH_SECONDS), self.size * 4, MAX_BATCH))

    def _should_leave(self) -> bool:
        now = time.monotonic()
        if now - self.began < TURN_SECONDS:
            return False
        if now > self.until or over_memory_limit():
            return bool(self.results) or not self.runner.rows
        others = [claimable.workers for claimable in leases.claimable_jobs() if claimable.job_id != self.job.pk]
        return bool(others) and (others[0] == 0 or others[0] + 1 < self.job.leases.count())

    def _wait_for_items(self) -> bool:
        """With no rows left, wait while other workers may yet find items. That saves opening the stage anew."""
        job, began = self.job, time.monotonic()
        is_closing = job.phase != Job.Phase.STEPS or job.finishing
        if job.kind == Job.Kind.PLAYED and (is_closing or isinstance(self.runner.head, ProjectTask)):
            return False  # None can come, and the job only goes on once every worker has left.
        while not (self.leaving or self.closing() or time.monotonic() > self.until):
            [(is_due, is_busy)] = bulk.query(_PROSPECTS, [job.pk, clock(), job.pk])
            if is_due:
                return True
            if not is_busy or leases.claimable_jobs():
                break
            time.sleep(min(0.003 + (time.monotonic() - began) / 50, 0.05))
        return False
