"""The files and folders in which a job prepares its exports. They go when the job can no longer publish them."""

import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import transaction

from pipelines.models import Job


def discard_drafts(job: Job) -> None:
    """Remove the job's drafts once this transaction has committed, or else at once."""
    for path in job.tallies.get("drafts", ()):
        transaction.on_commit(partial(remove_draft, Path(path)))


def remove_draft(path: Path) -> None:
    """Remove a draft, and the hidden folder that it was in if that is then empty."""
    with suppress(OSError):
        # A folder's record goes first, so that nothing takes what a kill leaves of it for a whole draft.
        for file in filter(Path.is_file, path.iterdir()):
            file.unlink()
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink(missing_ok=True)
        if path.parent.name.startswith(".cpf"):
            path.parent.rmdir()
