"""A state machine as a drawing, with the number of documents in each state."""

from collections.abc import Callable, Mapping

from django.utils.safestring import SafeString

from pipelines.builder.drawing import Arrow, Box, draw
from pipelines.formats.marklogic import Transition
from pipelines.models.triggers import full_state, short_state
from pipelines.triggers.domains.domains import StateCounts
from pipelines.triggers.domains.machine import Machine


def diagram(
    machine: Machine, by_state: Mapping[str, StateCounts], url_of: Callable[[str], str], selected: str | None = None
) -> SafeString:
    """Draw the state machine as SVG.

    Statuses are pills, and their built-in handling is dashed. Documents yet to arrive count under `created`.
    """
    arrows = [
        Arrow(f"status {status}", f"state {target}", style="dashed")
        for status in ("created", "updated", "property-updated")
        if not machine.handles_status(status) and (target := machine.built_in_target(status))
    ]
    names = ["status created"]
    for (kind, trigger), candidates in machine.candidates.items():
        names.append(source := f"{kind} {trigger}")
        for _, transition in candidates:
            success, failure = full_state(transition.on_success), full_state(transition.on_failure)
            success = machine.after_update(success) if source == "status updated" else success
            arrows += [Arrow(source, f"state {success}", _actions(transition))] if success else []
            arrows += [Arrow(source, f"state {failure}", style="bad dashed")] if failure else []
    names += [end for arrow in arrows for end in (arrow.source, arrow.target)]
    names += [f"state {state}" for state in by_state if state]

    def box(name: str) -> Box:
        kind, _, state = name.partition(" ")
        if kind != "state":
            arriving = by_state.get("") if name == "status created" else None
            label = state if kind == "status" else f"event {state}"
            return Box(name, label, count=arriving and arriving.total, url=url_of("") if arriving else "", end=True)
        total, active, errors = by_state.get(state, StateCounts())
        detail = ", ".join(f"{count:,} {what}" for count, what in ((active, "active"), (errors, "failed")) if count)
        style = f"{'selected' if state == selected else ''} {'bad' if errors else '' if total else 'quiet'}"
        label = short_state(state)
        return Box(name, label if len(label) < 28 else f"…{label[-26:]}", detail, total, url_of(state), style)

    return draw([box(name) for name in dict.fromkeys(names)], list(dict.fromkeys(arrows)), "State diagram")


def _actions(transition: Transition) -> str:
    calls = [*(rule.action for rule in transition.rules), transition.default_action]
    return ", ".join(dict.fromkeys(call.name for call in calls if call))
