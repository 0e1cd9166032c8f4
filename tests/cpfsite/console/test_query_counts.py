"""A list page makes as many queries for many rows as for one."""

import pytest
from django.contrib.auth.models import User

from pipelines.engine import jobs, rows
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import attach, save_pipeline
from projects.models import Project
from projects.resources import save_resource, save_secret
from tests.support import pipeline_xml, step, work
from tests.support.console import Console

# Each includes two for the session and its user.
QUERIES = {
    "/": 9,
    "/projects/": 4,
    "/projects/{slug}/": 11,
    "/projects/{slug}/documents/": 7,
    "/projects/{slug}/document/?uri=/1&view=versions": 9,
    "/jobs/": 6,
    "/jobs/{job}/log/": 6,
    "/jobs/{job}/report/": 8,
    "/jobs/{job}/report/?status=done&q=1&regex=1": 8,
    "/jobs/{job}/left-out/": 6,
    "/jobs/{job}/compare/": 7,
    "/users/": 5,
}


@pytest.mark.parametrize("size", [1, 4])
def test_a_list_page_makes_a_fixed_number_of_queries(user_in, sample_tasks, django_assert_num_queries, size):
    console = Console(user_in("superuser"))
    steps = step("counting"), step("misbehave", uri="/2"), step("store")
    pipelines = [save_pipeline(pipeline_xml(f"Count {n}", *steps), COMMAND_LINE).pipeline for n in range(size)]
    for number in range(size):
        User.objects.create_user(f"user-{number}")
        project = Project.objects.create(name=f"Project {number}")
        for pipeline in pipelines:
            attach(project, pipeline, COMMAND_LINE)
            save_resource(project, pipeline.name, b"")
            save_secret(project, f"secret-{pipeline.pk}", "example.org", "value")
        for count in (1, 10 * size):
            job = jobs.start(project, pipeline, COMMAND_LINE, {"counting.to": count})
            work()
    rows.omit(job, [(f"/other-{n}", f"reason {n}", "") for n in range(size)])
    made = {}
    for path in QUERIES:
        with django_assert_num_queries(100, exact=False) as queries:
            console.get(path.format(slug=project.slug, job=job.pk))
        made[path] = sum("clock_timestamp" not in query["sql"] for query in queries)  # Only PostgreSQL is asked.
    assert made == QUERIES
