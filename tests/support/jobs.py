"""Writing a pipeline, working through its jobs, and reading what they stored."""

import time

from pipelines.engine import worker
from pipelines.engine.project import StoredProject
from pipelines.formats import pipeline_file
from pipelines.models import Job
from pipelines.sdk.building import pipeline


def pipeline_xml(name, *steps):
    return pipeline_file.write(pipeline(name, *steps))


def work(seconds=30):
    """Be a worker in this process, until no job is active."""
    deadline = time.monotonic() + seconds
    while Job.objects.active().exists():
        assert time.monotonic() < deadline, "a job did not end"
        worker.work()
        time.sleep(0.002)


def documents(project):
    """The project's documents as items, by URI."""
    stored = StoredProject(project)
    return {item.uri: item for item in stored.load([document.uri for document in stored.documents()])}
