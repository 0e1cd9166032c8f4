from hypothesis import given
from hypothesis import strategies as st

from projects.diffs import MAX_LINES, Line, text_diff

texts = st.lists(st.sampled_from("abc"), max_size=30)


@given(texts, texts, st.integers(0, 3))
def test_a_diff_turns_the_old_text_into_the_new(old, new, context):
    diff = text_diff("\n".join(old), "\n".join(new), context)
    removed = {line.old for line in diff if line.kind == "removed"}
    patched = [text for number, text in enumerate(old, 1) if number not in removed]
    for line in diff:
        if line.kind == "added":
            patched.insert(line.new - 1, line.text)
    assert patched == new


def test_a_change_deep_in_a_long_text_is_found():
    lines = [str(number) for number in range(1, 50_000)]
    diff = text_diff("\n".join(lines), "\n".join([*lines[:29_999], "new", *lines[30_000:]]), context=0)
    assert diff == [Line("removed", "30000", old=30_000), Line("added", "new", new=30_000)]


def test_a_diff_that_is_cut_short_says_so():
    assert "Only 2,000 lines" in text_diff("a\n" * (MAX_LINES + 1), "b")[-1].text


def test_the_part_of_a_line_that_changed_is_marked():
    removed, added = text_diff("<p>The canal.</p>", "<p>The waterway.</p>")
    assert (removed.parts, added.parts) == (("<p>The ", "canal", ".</p>"), ("<p>The ", "waterway", ".</p>"))
