"""An installation with some of everything, for tests that visit every page."""

from django.contrib.auth.models import User

from pipelines.engine import jobs, rows
from pipelines.grants import COMMAND_LINE
from pipelines.models.triggers import Flow, Listener
from pipelines.revisions import attach, save_pipeline
from pipelines.triggers.analyses import listeners, queue
from pipelines.triggers.domains.modules import map_module
from pipelines.triggers.flows import running
from pipelines.websites.models import PageTemplate, Site
from projects import repository
from projects.accounts.models import Token
from projects.models import Project
from projects.repository import Write
from projects.resources import save_resource, save_secret, set_properties
from schedules.models import Schedule
from tests.support import pipeline_xml, step, work
from tests.support.state_machines import call, domain_of, mark, on


def add_everything(name, size=1):
    """Add a project with `size` of each thing that it can have several of. It needs the sample tasks."""
    project = Project.objects.create(name=name)
    site = Site.objects.create(project=project, start_url=f"https://{project.slug}.example/")
    domain_of(project, on("initial", "marked", mark("seen")), on("marked", "done", call("/old.xqy")), name=name)
    map_module("/old.xqy", "task:stamp", {}, COMMAND_LINE)
    for label in (f"{project.slug}-{number}" for number in range(size)):
        steps = step("counting"), step("misbehave", uri="/2"), step("store")
        save_pipeline(pipeline_xml(label, step("counting")), COMMAND_LINE)
        pipeline = save_pipeline(pipeline_xml(label, *steps), COMMAND_LINE).pipeline
        attach(project, pipeline, COMMAND_LINE, {"counting.to": 3})
        Token.issue(User.objects.create_user(label), label)
        set_properties(project, {label: "value"})
        save_resource(project, label, b"text")
        save_secret(project, label, "example.org", "value")
        site.decisions.create(source=f"/{label}", action="drop")
        PageTemplate.objects.create(project=project, name=label)
        schedule = Schedule.objects.create(name=label, project=project, pipeline=pipeline, enabled=False)
        listeners.save_listener(Listener(project=project, task="task:stamp", uri=f"^/{label}"))
        repository.commit(project.pk, [Write("/1", f"<p>{label}".encode(), "text/html", collections=[label])])
        flow = running.save_flow(Flow(entity=name, name=label, pipeline=pipeline, source=project, target=project))
        running.start(flow, COMMAND_LINE)
        work()
        job = jobs.start(project, pipeline, COMMAND_LINE, {"counting.to": 4 * size}, schedule_id=schedule.pk)
        queue.add(project, ["/1", f"/missing-{label}"], "stamp")
        work()
        rows.omit(job, [(f"/other-{number}", f"reason {number}", "") for number in range(size)])
    return project
