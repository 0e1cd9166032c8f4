"""One document's next transition: which one applies, what its action does, and where the document then is."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import NoReturn

from pipelines.engine.log import JobLog
from pipelines.engine.project import StoredProject, write_of
from pipelines.formats.marklogic import MAX_STATE, Call, StatePipeline
from pipelines.models.triggers import full_state, short_state
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, describe
from pipelines.sdk.item import Item
from pipelines.sdk.walker import Walk
from pipelines.triggers.callables import DocumentCall
from pipelines.triggers.domains import marklogic_modules
from pipelines.triggers.domains.document_states import ACTIVE, DONE, TRANSITION, StateRow
from pipelines.triggers.domains.machine import ERROR, PROPERTY_UPDATED, Candidate, Machine
from pipelines.triggers.standing import MAX_HOPS
from projects.db.storable import storable_text
from projects.errors import CpfError

STATE_FIELD = "cpf:state"  # In metadata: a new document's preset state, or the state that an action names.
_SUCCESS = Call(marklogic_modules.SUCCESS)


class _CallFailed(Exception):
    """A condition or an action has failed. The walk has the error."""


class _CallPostponed(Exception):
    """A condition or an action has postponed the item."""


class TransitionRun:
    """Runs a document's next transition in memory: it changes `state_row` and fills `walk`, for the runner to commit.

    `call_for` returns the opened steps of a condition or an action, or None if it is one of MarkLogic's own modules.
    """

    def __init__(
        self,
        machine: Machine,
        state_row: StateRow,
        document: Item,
        project: StoredProject,
        log: JobLog,
        call_for: Callable[[StatePipeline, Call], DocumentCall | None],
    ) -> None:
        self.machine, self.state_row, self.project, self.log, self.call_for = machine, state_row, project, log, call_for
        self.version = document.stored_version
        document.stored = project.id, document.uri, state_row.version  # A hidden document is expected to be hidden.
        self.item, self.walk = document, Walk(document, bin="output")
        self.original: Item | None = None  # Kept once an action is about to change the item.
        self.candidate: Candidate | None = None  # The transition in hand.
        self.named_state = ""
        self.left = ""  # The state whose transitions were examined.

    def run(self) -> None:
        state_row, made = self.state_row, dict(self.state_row.made)
        if state_row.hops >= MAX_HOPS:
            self._end_cycle()
            return
        try:
            try:
                self._advance()
            except _CallFailed:
                state_row.made = made
                self._handle_failure()
        except _CallPostponed:
            self.walk.bin, self.walk.writes = "", []
        state_row.hops += 1
        finishing = self.machine.of("status", DONE) and not self.walk.error
        if state_row.status != DONE:
            state_row.status = ACTIVE if state_row.due or finishing else DONE

    def _advance(self) -> None:
        state_row = self.state_row
        if state_row.status != ACTIVE:
            self._arrive(state_row.status)
            if self.candidate or not state_row.due:
                return
        if state_row.due:
            self.left = state_row.state
            target = self._examine("state", state_row.state)
            self._store()
            self._move(target)
            state_row.error = ""
        else:
            self._examine("status", DONE)
            self._store()
            state_row.status = DONE

    def _arrive(self, status: str) -> None:
        """Handle what has happened to the document."""
        state_row, machine = self.state_row, self.machine
        if status == "property-updated" and not self.item.metadata.keys() >= set(state_row.made.get("fields", ())):
            status = "updated"  # The same content was stored again, without what the actions had found.
        preset = self._state_in(self.item.metadata.get(STATE_FIELD)) if status == "created" else ""
        if status == "created":
            state_row.state = preset
        unfinished = state_row.due and status == "property-updated"
        if status != "property-updated":
            state_row.error, state_row.due = "", False
            state_row.made.pop("fields", None)
        self._examine("event", status)
        self._examine("status", ACTIVE)
        target = self._examine("status", status)
        if machine.handles_status(status):
            target = machine.after_update(target) if status == "updated" else target
        elif status == "deleted":
            target = ""
            marklogic_modules.ACTIONS[marklogic_modules.LINK_COHERENCY](self, {})
        else:
            target = preset or machine.built_in_target(status)
        self._store()
        # A change of metadata does not cut processing short, unless the pipelines have something else to do.
        if not (unfinished and target in ("", PROPERTY_UPDATED) and not machine.of("state", target)):
            self._move(target)

    def _examine(self, kind: str, trigger: str) -> str:
        """Run the transition that applies, and any that always run. Returns the state to go to, if any."""
        candidates = self.machine.of(kind, trigger)
        rivals = [each for each in candidates if not each.transition.always]
        winner, target = None, ""
        alongside = []  # Where each of those that always run would go.
        for each in candidates:
            if (each.transition.always or not winner) and (action := self._action_of(each)):
                reached = self._act(each, action)
                if each.transition.always:
                    alongside.append(reached)
                else:
                    winner, target = each, reached
        if not winner and (rivals or (candidates and not alongside)):
            winner = (rivals or candidates)[0]
            target = self._act(winner, winner.pipeline.success_action or _SUCCESS)
        self.candidate = winner or self.candidate
        return target if winner else next(filter(None, alongside), "")

    def _action_of(self, candidate: Candidate) -> Call | None:
        self.candidate = candidate
        for rule in candidate.transition.rules:
            if not rule.condition or self._call(candidate.pipeline, rule.condition, acting=False):
                return rule.action or candidate.pipeline.success_action or _SUCCESS
        return candidate.transition.default_action

    def _act(self, candidate: Candidate, action: Call) -> str:
        self.candidate, self.named_state = candidate, ""
        self._call(candidate.pipeline, action, acting=True)
        return full_state(self.named_state or candidate.transition.on_success)

    def _call(self, pipeline: StatePipeline, call: Call, *, acting: bool, error: str = "") -> bool:
        started, name = perf_counter(), call.name
        try:
            if document_call := self.call_for(pipeline, call):
                document_call.context.parameters |= {"state": self.state_row.state, "error": error}
                return self._walk(document_call, acting=acting)
            holds = marklogic_modules.MODULES[call.path](self, call.values)
        except (_CallFailed, _CallPostponed, *TRANSIENT_DB_ERRORS):
            raise
        except Exception as problem:
            self._note(name, "failed", perf_counter() - started, 1)
            self._fail(name, describe(problem), trace=not isinstance(problem, CpfError))
        self._note(name, "next" if acting else "yes" if holds else "no", perf_counter() - started, 1)
        return bool(holds)

    def _walk(self, document_call: DocumentCall, *, acting: bool) -> bool:
        """Run a condition or an action, and return whether it ended in `output`.

        The changes of a condition are dropped, as are those of an action that ends in the trash.
        """
        before, whole = self.item, self.walk
        item = before.copy()
        preset = item.metadata.pop(STATE_FIELD, None) if acting else None
        walk = document_call.walk(item, self.state_row.hops)
        for (step, outcome), (seconds, count) in walk.trail.items():
            self._note(step, outcome, seconds, count)
        if walk.postponed is not None:
            whole.postponed, whole.note = walk.postponed, walk.note
            raise _CallPostponed
        if walk.failed:
            whole.error, whole.failed_step = walk.error, walk.failed_step
            raise _CallFailed
        if acting:
            whole.writes += walk.writes
            whole.children += walk.children
            whole.values += walk.values
            self.named_state = self._state_in(walk.item.metadata.pop(STATE_FIELD, None))
            walk.item.metadata |= {} if preset is None else {STATE_FIELD: preset}
            if walk.bin != "trash":
                self.original, self.item = self.original or before, walk.item
        return walk.bin == "output"

    def _state_in(self, value: object) -> str:
        if value is not None and not (isinstance(value, str) and len(value) <= MAX_STATE):
            self._fail(STATE_FIELD, f"The metadata field {STATE_FIELD} must be text of at most {MAX_STATE} characters.")
        return full_state(storable_text(str(value or "").strip()))

    def _store(self) -> None:
        """Add a write of the changed document, unless it is deleted. So actions need no `store` step."""
        uri, writes = self.state_row.uri, self.walk.writes
        if self.original and self.state_row.version and not any(write.deletes and write.uri == uri for write in writes):
            try:
                writes.append(write_of(self.item, self.project.id))
            except CpfError as error:
                self._note("store", "failed", 0, 1)
                self._fail("store", str(error))
            if self.item.uri == uri:
                self.note_made("fields", self.item.metadata.keys() - self.original.metadata.keys())
        for write in writes:
            write.cause = TRANSITION if write.uri == uri else ""

    def note_made(self, what: str, names: Iterable[str]) -> None:
        if names := {storable_text(str(name)) for name in names}:
            self.state_row.made[what] = sorted(names.union(self.state_row.made.get(what, ())))

    def _handle_failure(self) -> None:
        """Drop all that the transition did, and run the pipeline's failure action on the document as it was."""
        walk, candidate = self.walk, self.candidate
        failure, self.named_state = (walk.error, walk.failed_step), ""
        self.item, self.original, walk.writes, walk.bin = self.original or self.item, None, [], ""
        if candidate and (action := candidate.pipeline.failure_action) and action.path != marklogic_modules.FAILURE:
            try:
                self._call(candidate.pipeline, action, acting=True, error=walk.error)
                self._store()
            except _CallFailed:
                walk.writes = []
        walk.error, walk.failed_step = failure
        self.state_row.error = self.log.clean(walk.error)
        self._move(full_state(self.named_state or (candidate.transition.on_failure if candidate else ERROR)))

    def _end_cycle(self) -> None:
        state_row, walk = self.state_row, self.walk
        where = f" in the state {short_state(state_row.state)}" if state_row.state else ""
        walk.error = f"It was stopped{where} after {MAX_HOPS} transitions and writes in a row. Is there a cycle?"
        walk.bin, walk.failed_step = "", "hop limit"
        self._note(walk.failed_step, "failed", 0, 1)
        self.log.logger().error("%s", walk.error)
        state_row.state, state_row.status, state_row.due, state_row.error = ERROR, DONE, False, walk.error

    def _move(self, target: str) -> None:
        """Move the document to the target state. With no target, it rests where it is."""
        self.state_row.state = target or self.state_row.state
        self.state_row.due = bool(self.machine.of("state", target))

    def _fail(self, step: str, error: str, *, trace: bool = False) -> NoReturn:
        self.walk.error, self.walk.failed_step = error, step
        self.log.logger(step).error("%s", error, exc_info=trace)
        raise _CallFailed

    def _note(self, step: str, outcome: str, seconds: float, count: int) -> None:
        visit = self.walk.trail.setdefault((step, outcome), [0.0, 0])
        visit[0] += seconds
        visit[1] += count
