"""Merging two edits of one pipeline: step by step, and within a step option by option and wire by wire."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pipelines.builder.draft import Draft
from pipelines.formats import pipeline_file
from pipelines.renaming import renamed_steps
from pipelines.sdk.definition import Definition, Step


class Merged(NamedTuple):
    source: str
    conflicts: list[str]  # What both have changed. There, mine is kept.


def merge(base: str, mine: str, theirs: str) -> Merged:
    """Return my file, with the changes that they have made to the one that both of us started from."""
    base, mine, theirs = _with_the_same_ids(base, mine, theirs)
    merging = _Merging(mine, *map(pipeline_file.parse, (base, theirs)))
    merging.run()
    return Merged(merging.draft.source, merging.conflicts)


def _with_the_same_ids(base: str, mine: str, theirs: str) -> Iterator[str]:
    """Yield the three, each with the steps that either of us has renamed under their new ids."""
    old, my, their = (pipeline_file.parse(source).steps for source in (base, mine, theirs))
    by_them = renamed_steps(old, their)
    renamed = by_them | renamed_steps(old, my)
    for source, ids in (
        (base, renamed),
        (mine, renamed),
        (theirs, {by_them.get(id, id): renamed[id] for id in renamed}),
    ):
        draft = Draft(source)
        for place in range(len(draft)):
            if (new := ids.get(draft.id_at(place))) and draft.free_id(new) == new:
                draft.rename(place, new)
        yield draft.source


class _Merging:
    def __init__(self, mine: str, base: Definition, theirs: Definition) -> None:
        self.draft, self.conflicts = Draft(mine), list[str]()
        self.versions = base, pipeline_file.parse(mine), theirs
        self.base, self.mine, self.theirs = ({step.id: step for step in each.steps} for each in self.versions)

    def run(self) -> None:
        about = [{"name": each.name, "description": each.description} for each in self.versions]
        for name, value in self._their_changes("the", *about):
            (self.draft.set_name if name == "name" else self.draft.set_description)(value)
        self._reorder()
        for id in self.base.keys() - self.theirs.keys():
            if self.mine.get(id) == self.base[id]:
                self.draft.remove(self._ids().index(id), None)
            elif id in self.mine:
                self.conflicts.append(f"the step {id}, which they removed")
        place = 0  # Where a new step of theirs goes: after the one that it follows there.
        for id, step in self.theirs.items():
            if id not in self.mine and id not in self.base:
                self._add(place, step)
            elif id in self.mine:
                self._merge_step(self.base.get(id, Step(step.task)), self.mine[id], step)
            elif step != self.base[id]:
                self.conflicts.append(f"the step {id}, which you removed")
            place = self._ids().index(id) + 1 if id in self._ids() else place

    def _ids(self) -> list[str]:
        return [self.draft.id_at(place) for place in range(len(self.draft))]

    def _their_changes(self, owner: str, *versions: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """Yield each name whose value only they have changed, and note those that we have changed differently."""
        base, mine, theirs = versions
        for name in dict.fromkeys([*theirs, *base]):
            if theirs.get(name) in (base.get(name), mine.get(name)):
                continue
            if mine.get(name) == base.get(name):
                yield name, theirs.get(name)
            else:
                self.conflicts.append(f"{owner} {name}")

    def _reorder(self) -> None:
        shared = self.base.keys() & self.mine.keys() & self.theirs.keys()
        orders = [{"order": [id for id in steps if id in shared]} for steps in (self.base, self.mine, self.theirs)]
        for _, order in self._their_changes("the steps'", *orders):
            others = iter(order)
            for place, id in enumerate([next(others) if id in shared else id for id in self.mine]):
                self.draft.move(self._ids().index(id), place)

    def _add(self, place: int, step: Step) -> None:
        self.draft.add(place, step.task, step.id)
        self._merge_step(Step(step.task), Step(step.task), step)

    def _merge_step(self, base: Step, mine: Step, theirs: Step) -> None:
        place = self._ids().index(theirs.id)
        for _, task in self._their_changes(f"{theirs.id}'s", *({"task": step.task} for step in (base, mine, theirs))):
            self.draft.set_task(place, task)
        for name, texts in self._their_changes(f"{theirs.id}'s option", base.options, mine.options, theirs.options):
            self.draft.set_option(place, name, texts or [])
        for outcome, wire in self._their_changes(f"{theirs.id}'s wire", base.wires, mine.wires, theirs.wires):
            self.draft.set_wire(place, outcome, wire)
