from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pipelines.catalogue import Catalogue
from pipelines.formats import pipeline_file
from pipelines.revisions import as_text
from pipelines.sdk.definition import InvalidPipelineError
from pipelines.sdk.graph import Graph
from pipelines.stock import stock_pipelines
from tests.support import pipeline_xml, step

SAMPLE = pipeline_xml(
    "Sample é",
    step("repository-selector", media_type=["text/html", "text/plain"], from_source=True),
    step("matches", "is-news", uri="/news/", on={"no": "store"}),
    step("set-metadata", name="section", value="a < b"),
    step("store"),
)


def problems(source):
    try:
        return [str(problem) for problem in Graph(pipeline_file.parse(source).steps, Catalogue({})).problems()]
    except InvalidPipelineError as error:
        return [str(error)]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("</pipeline>", "</pipe>", "line 16: This is not well-formed XML"),
        ('task="store"', 'task="stoer" id="store"', "no task 'stoer'. Did you mean 'store'?"),
        ('name="uri"', 'name="url"', "line 7, step 'is-news', option 'url': matches has no such option"),
        ("/news/", "(", "not a regular expression"),
        (">true<", ">perhaps<", "Write true or false."),
        ('step="store"', 'step="nowhere"', "'nowhere', which is no step"),
        ('step="store"', 'step="repository-selector"', "never leave or restart a stage"),
        ('outcome="no"', 'outcome="maybe"', "no outcome 'maybe'"),
        ('id="is-news"', 'id="store"', "Another step has this id"),
        ('id="is-news"', 'ib="is-news"', "no attribute 'ib'"),
        ("a &lt; b", "<b>bold</b>", "CDATA"),
        ('<step task="store"/>', '<step task="echo" id="store"/>', "without being stored"),
        ('<step task="store"/>', '<step task="store"/><step task="census"/>', "no task 'census'"),
        (
            '<step task="store"/>',
            '<step task="store"/><step task="clear-project"/><step task="tidy"/>',
            "Nothing feeds",
        ),
        ('<on outcome="no" step="store"/>', '<on outcome="yes" step="store"/>', "No outcome leads to this step"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, said):
    assert problems(SAMPLE) == []
    assert any(said in problem for problem in problems(SAMPLE.replace(old, new))), problems(SAMPLE.replace(old, new))


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>{SAMPLE}'.encode("latin-1"),
    ],
)
def test_a_file_reads_the_same_however_an_editor_saved_it(saved):
    assert pipeline_file.parse(as_text(saved)) == pipeline_file.parse(SAMPLE)


def test_the_stock_pipelines_are_sound_and_fit_the_schema():
    schema = etree.XMLSchema(file=Path(pipeline_file.__file__).with_name("pipeline.xsd"))
    for source in [SAMPLE, *stock_pipelines().values()]:
        schema.assertValid(etree.fromstring(source.encode()))
        assert not [
            problem
            for problem in Graph(pipeline_file.parse(source).steps, Catalogue({})).problems()
            if not problem.warning
        ]


@given(
    st.lists(
        st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.text('<>/="&;# \0\ud800${}.a', max_size=5)),
        max_size=3,
    )
)
def test_a_damaged_file_gives_problems_and_never_a_crash(edits):
    source = SAMPLE
    for place, length, text in edits:
        source = source[:place] + text + source[place + length :]
    with suppress(InvalidPipelineError):
        definition = pipeline_file.parse(source)
        Graph(definition.steps, Catalogue({})).problems()
        assert pipeline_file.parse(pipeline_file.write(definition)) == definition
