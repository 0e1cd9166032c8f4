import pytest

from pipelines.builder.edits import NO_STEP, Edit, apply
from pipelines.catalogue import Catalogue
from pipelines.formats.pipeline_file import parse
from pipelines.sdk.definition import Wire
from projects.errors import CpfError

FILE = """<?xml version="1.0"?>
<!-- Kept above. -->
<pipeline name="News">
    <step task="web-selector">
        <option name="start_url">https://example.org/</option>
    </step>

    <!-- Only news is marked. -->
    <step task="matches">
        <option name="uri"><![CDATA[<news>]]></option>
        <on outcome="no" step="tidy"/>
    </step>
    <step task="echo"/>
    <step task="tidy"/>
    <step task="store"/>
</pipeline>
"""


def edited(action, place, *values, name="", source=FILE):
    return apply(source, Edit(action, place, name, values), Catalogue({}))[0]


def test_an_edit_changes_only_its_own_lines_and_follows_the_indent():
    option = '<step task="echo">\n        <option name="message">Hi</option>\n    </step>'
    assert edited("option", 2, "Hi", name="message") == FILE.replace('<step task="echo"/>', option)
    assert edited("add", 4, name="tidy") == FILE.replace("</pipe", '    <step task="tidy" id="tidy-2"/>\n</pipe')


def test_windows_line_ends_stay():
    source = edited("remove", 2, source=FILE.replace("\n", "\r\n"))
    assert source == FILE.replace('    <step task="echo"/>\n', "").replace("\n", "\r\n")


def test_a_comment_moves_with_the_step_below_it():
    assert '<step task="echo"/>\n    <!-- Only news is marked. -->\n    <step task="matches">' in edited("move", 1, "2")


def test_wires_follow_a_step_that_is_renamed():
    assert parse(edited("id", 3, "clean")).steps[1].wires == {"no": Wire("step", "clean")}


def test_wires_to_a_removed_step_lead_to_where_it_led():
    assert parse(edited("remove", 3)).steps[1].wires == {"no": Wire("step", "store")}


def test_a_duplicate_has_its_own_id_and_the_same_options_and_wires():
    _, original, twin, again, *_ = parse(edited("duplicate", 2, source=edited("duplicate", 1))).steps
    assert (twin.id, again.id, twin.options, twin.wires) == ("matches-2", "matches-3", original.options, original.wires)


@pytest.mark.parametrize(
    ("name", "entered", "written"),
    [
        ("concurrency", "4", None),
        ("concurrency", "${project.speed}", ["${project.speed}"]),
        ("concurrency", "", [""]),
        ("sitemaps", "false", ["false"]),
        ("sitemaps", "true", None),
        ("exclude", "/a/\n\n /b/\n", ["/a/", " /b/"]),
        ("start_url", "", None),
    ],
)
def test_an_option_is_written_only_where_it_is_not_the_default(name, entered, written):
    assert parse(edited("option", 0, entered, name=name)).steps[0].options.get(name) == written


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("id", 2, "store"), "Another step has the id 'store'"),
        (("id", 2, "x" * 201), "1 to 200 characters"),
        (("name", NO_STEP, " "), "1 to 200 characters"),
        (("description", NO_STEP, "a\x00b"), "control characters"),
        (("remove", 5), "no longer there"),
        (("remove", NO_STEP), "Choose a step"),
        (("move", 1, "up"), "cannot be edited in that way"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(edit, message):
    with pytest.raises(CpfError, match=message):
        edited(*edit)
