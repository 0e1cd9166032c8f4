"""Starting an audit, which is the project's migration as far as the planning, and then `audit-site`."""

from collections.abc import Mapping
from typing import Any

from pipelines.engine import jobs
from pipelines.grants import Actor, Grants
from pipelines.models import Job, Pipeline
from pipelines.sdk.definition import Definition, Step
from pipelines.websites import migrating
from projects.models import Project

NAME = "Audit a site"


def audit_pipeline(migration: Mapping[str, Any]) -> Definition:
    """Return the audit that goes with a migration's frozen definition. What one has done, the other need not."""
    steps = Definition.from_json(dict(migration)).steps
    return Definition(NAME, [*steps[: [step.task for step in steps].index("plan-addresses")], Step("audit-site")])


def start_audit(
    project: Project,
    migration: Pipeline | Definition,
    actor: Actor,
    start_url: str,
    options: Mapping[str, object] = {},
    **fields: Any,
) -> Job:
    """Start an audit with the steps, options and reach that the migration would have."""
    plan = jobs.plan_for(project, migration, actor, options)
    fields |= {"granted": Grants(**plan.grants), "remembered": plan.options}
    return migrating.start_migration(project, audit_pipeline(plan.definition), actor, start_url, **fields)
