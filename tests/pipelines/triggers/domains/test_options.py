"""A task's options go from text to controls and back."""

import pytest
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from pipelines.catalogue import Catalogue
from pipelines.triggers import callables
from pipelines.triggers.domains import options
from tests.support import step

pytestmark = pytest.mark.django_db


def entered(module, text, **changes):
    """Return the text that the form gets once a browser has posted the editor. A change to None removes a control."""
    form = html.fromstring(f"<form>{options.render_editor('field', 'Options', module, text)}</form>")
    data = QueryDict(mutable=True)
    for name, value in form.form_values():
        is_textarea = form.xpath("//textarea[@name=$name]", name=name)
        data.appendlist(name, value.removeprefix("\n") if is_textarea else value)
    for name, value in changes.items():
        data.setlist(f"{data['editor']}.{name}", [] if value is None else [value])
    return options.read_controls(data)["field"]


def test_untouched_controls_of_any_task_set_nothing():
    names = callables.choices()
    for name in names["tasks"] + names["conditions"]:
        drawn = options.render_editor("field", "Options", f"task:{name}", "")
        assert f'data-task="{name}"' in drawn
        assert all(f'.{option}"' in drawn for option in Catalogue.current()[name].Options.base_fields)
        assert entered(name, "") == "", name


@pytest.mark.parametrize("module", ["task:insert-element", "/app/mine.xqy", "pipeline:Mine"])
@pytest.mark.parametrize(
    "text", ['<options a="b"><markup><stamp/></markup></options>', "markup = <a/>\nodd = 1\nodd = 2", "no equals", "<a"]
)
def test_untouched_options_keep_their_text(module, text):
    assert entered(module, text) == text


def test_a_change_keeps_the_other_options_even_if_the_task_does_not_know_them():
    text = "name = shelf\nvalue = 4\nodd = 1"
    assert options.parse(entered("set-metadata", text, value=" a\r\nb")) == {
        "name": ["shelf"],
        "value": [" a\nb"],
        "odd": ["1"],
    }
    assert entered("set-metadata", text, value="", odd=None) == "name = shelf"


@given(st.dictionaries(st.text("a.=<{ ", min_size=1), st.lists(st.text('a=<{" \r\n'))))
def test_text_holds_any_options(values):
    assert options.parse(options.as_text(values)) == values


def test_changing_one_option_of_an_element_keeps_the_attributes_of_all():
    text = '<options xmlns="urn:a" v="2"><name xml:lang="en">a</name><value kind="x">b</value><odd n="1"/></options>'
    assert entered("set-metadata", text, value="c") == text.replace(">b<", ">c<")
    added = entered("set-metadata", text.replace('<value kind="x">b</value>', ""), value="c")
    assert added.endswith('<name xml:lang="en">a</name><odd n="1"/><value>c</value></options>')


def test_a_pipelines_options_have_the_same_controls(saved):
    saved("Label", step("set-metadata", name="kind", value="book"))
    drawn = options.render_editor("field", "Options", "pipeline:Label", "set-metadata.value = film\ngone.x = 1")
    assert "set-metadata: Value" in drawn and "The pipeline says <code>book" in drawn and "gone.x = 1" in drawn
    assert entered("pipeline:Label", "", **{"set-metadata.value": "film"}) == "set-metadata.value = film"
    assert entered("pipeline:Label", "set-metadata.value = film", **{"set-metadata.value": "book"}) == ""
