from hypothesis import given
from hypothesis import strategies as st

from pipelines.builder.merging import merge
from pipelines.formats.pipeline_file import parse
from tests.support import pipeline_xml, step

A, B, C = step("repository-selector"), step("matches", uri="a"), step("store")


def merged(mine, theirs, base=(A, B, C)):
    source, conflicts = merge(*(pipeline_xml("Test", *steps) for steps in (base, mine, theirs)))
    return parse(source).steps, conflicts


def test_changes_to_different_steps_are_both_kept():
    mine, theirs = step("repository-selector", uri="x"), step("matches", uri="b", on={"no": "bin:odd"})
    assert merged([mine, B, C], [A, theirs, step("tidy", "clean"), C]) == ([mine, theirs, step("tidy", "clean"), C], [])


def test_a_step_that_one_renamed_gets_the_others_change():
    renamed, changed = [A, step("matches", "is-news", uri="a"), C], [A, step("matches", uri="b"), C]
    assert merged(renamed, changed) == merged(changed, renamed) == ([A, step("matches", "is-news", uri="b"), C], [])


def test_where_both_have_changed_one_thing_mine_is_kept_and_that_is_said():
    mine = [A, step("matches", uri="mine"), C]
    assert merged(mine, [A, step("matches", uri="theirs")]) == (mine[:2], ["matches's option uri"])
    assert merged(mine, [A, C]) == (mine, ["the step matches, which they removed"])


steps = st.builds(
    lambda task, id, uri, bin: step(task, id, **uri, on=bin),
    st.sampled_from(["echo", "tidy"]),
    st.sampled_from(["a", "b", "c", "echo"]),
    st.sampled_from([{}, {"uri": "1"}, {"uri": "2"}]),
    st.sampled_from([{}, {"next": "bin:odd"}, {"next": "a"}]),
)
pipelines = st.lists(steps, max_size=4, unique_by=lambda each: each.id)


@given(pipelines, pipelines)
def test_when_only_one_has_changed_anything_that_is_the_result(base, edited):
    assert merged(base, edited, base) == merged(edited, base, base) == (edited, [])


@given(pipelines, pipelines, pipelines)
def test_any_two_edits_give_steps_with_ids_of_their_own(base, mine, theirs):
    ids = [each.id for each in merged(mine, theirs, base)[0]]
    assert len(ids) == len(set(ids))
