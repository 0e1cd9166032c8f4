"""Checking a site's address before a project or a job is made for it."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from pipelines.catalogue import Catalogue
from pipelines.engine.context import StoredContext
from pipelines.engine.plan import Plan
from pipelines.grants import Actor, Grants
from pipelines.models import Job, Pipeline
from pipelines.revisions import expanded
from pipelines.sdk import Secret
from pipelines.sdk.context import JobContext, Shared
from pipelines.sdk.definition import Definition, Step, refuse_errors
from pipelines.sdk.options import clean_options, with_overrides
from pipelines.websites import migrating
from pipelines.websites.tasks.crawl import WebSelector
from projects.models import Project

_LISTS = ("url_list", "url_file", "wordpress_export", "wordpress_export_file")
_WHILE_SOMEONE_WAITS = {"retries": 1, "timeout": 10}


class _UnsavedContext(StoredContext):
    """A job's context that writes nothing, with secrets that are not saved yet."""

    def __init__(self, project: Project, grants: Grants, secrets: Mapping[str, Secret]) -> None:
        resources = dict(project.resources.values_list("name", "digest")) if project.pk else {}
        plan = Plan({}, properties=project.properties, resources=resources, grants=grants.as_json())
        super().__init__(Job(project=project, plan=plan.as_json()), plan)
        self.shared, self._secrets = Shared(), secrets

    def secret(self, name: str) -> Secret:
        if name in self._secrets:
            return self._secrets[name]
        return super().secret(name) if self.project.record.pk else JobContext.secret(self, name)


def check_site(
    project: Project,
    pipeline: Pipeline | Definition,
    actor: Actor,
    options: Mapping[str, object],
    secrets: Mapping[str, Secret] = {},
    *,
    strictly: bool = False,
) -> None:
    """Raise `AddressError` if a crawl with these options, over the remembered ones, could not have its start page.

    The project need not be saved. Checked `strictly`, an address that was probably mistyped is refused too.
    A crawl that takes its pages from a list or a file needs no start page, and is not checked.
    """
    from pipelines.websites.crawler.check import AddressCheck
    from pipelines.websites.crawler.crawl import Crawl

    steps = expanded(pipeline.current.definition if isinstance(pipeline, Pipeline) else pipeline)[0]
    typed = [Step(step.task, step.id) for step in steps]
    refuse_errors(with_overrides(typed, options))
    with_overrides(steps, {**migrating.remembered_options(project, pipeline), **options})
    crawling = next(step for step in steps if step.task == WebSelector.name)
    if any(any(crawling.options.get(name, ())) for name in _LISTS):
        return
    tasks = Catalogue.current()
    grants = Grants.named_in(typed, tasks).by(actor) | Grants.named_in(steps, tasks).by(
        replace(actor, grants_hosts=actor.grants_paths), migrating.earlier_grants(project, pipeline, actor)
    )
    job = _UnsavedContext(project, grants, secrets)
    cleaned, problems = clean_options(WebSelector, crawling, job)
    refuse_errors(problems)
    cleaned |= {name: min(cleaned[name], most) for name, most in _WHILE_SOMEONE_WAITS.items() if strictly}
    with Crawl(cleaned, job, logging.getLogger(__name__)) as crawl:
        check = AddressCheck(crawl)
        page = check.run()
        if strictly:
            check.doubt(page)
