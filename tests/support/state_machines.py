"""Ways to write a state pipeline, put it in a domain, and see where documents are."""

from pipelines.engine import leases, worker
from pipelines.formats.marklogic import Call, Rule, StatePipeline, Transition
from pipelines.grants import COMMAND_LINE
from pipelines.models.triggers import Domain, short_state
from pipelines.sdk.options import as_texts
from pipelines.triggers.domains import domains, marklogic_modules
from pipelines.triggers.domains.modules import save_state_pipeline


def call(module, /, **options):
    """A name that ends in -action or -condition is a stock module, a path is itself, and any other is a task."""
    if module.endswith(("-action", "-condition")):
        module = f"{marklogic_modules.FOLDER}{module}.xqy"
    elif "/" not in module and ":" not in module:
        module = f"task:{module}"
    return Call.of(module, {name.replace("_", "-"): as_texts(value) for name, value in options.items()})


def mark(name, value="yes"):
    return call("set-metadata", name=name, value=value)


def on(trigger, target="", action=None, *, when=None, failure="error", kind="state", **fields):
    work = {"rules": [Rule(when, action)]} if when else {"default_action": action}
    return Transition(kind, trigger, target, failure, **work | fields)


def state_pipeline(name, *transitions, **fields):
    return save_state_pipeline(StatePipeline(name, transitions=list(transitions), **fields), COMMAND_LINE).pipeline


def domain_of(project, *transitions, name="Books", pipelines=None, **fields):
    pipelines = [state_pipeline(name, *transitions)] if pipelines is None else pipelines
    return domains.save_domain(Domain(project=project, name=name, **{"uri": "/"} | fields), pipelines)


def states(domain):
    return {each.document.uri: short_state(each.state) for each in domains.members(domain)}


def state_row(domain, uri):
    return domain.states.get(document__uri=uri)


def notes(domain, uri):
    return [row.note for row in domains.history(domain, uri)][::-1]


def interrupting(monkeypatch, interruption):
    """Do something once, between a worker's first walk and its commit."""
    keep, pending = worker.JobWorker._keep, [interruption]

    def keep_then_interrupt(self, result):
        keep(self, result)
        while pending:
            pending.pop()()

    monkeypatch.setattr(worker.JobWorker, "_keep", keep_then_interrupt)


def one_worker_run():
    worker.JobWorker(leases.take(), float("inf"), lambda: False).run()
