"""MarkLogic's pipelines and domains, in each of their forms."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.formats import marklogic, marklogic_domain
from pipelines.formats.marklogic import Call, Rule, StatePipeline, Transition
from pipelines.formats.marklogic_source import tree_of
from pipelines.grants import COMMAND_LINE
from pipelines.importing import import_file, import_files
from pipelines.models import Pipeline
from projects.errors import CpfError

BODY = """
  <pipeline-name> Shelve/Zoë </pipeline-name>
  <failure-action><module>/marklogic/cpf/actions/failure-action.xqy</module></failure-action>
  <state-transition>
    <state>initial</state> <on-success>
      done
    </on-success> <priority>0</priority> <always>true</always>
    <execute>
      <condition><module>app/is-book.sjs</module></condition>
      <action><module>/app/shelve.xqy</module>
        <options xmlns="/app/shelve.xqy"><row>1</row><row>2</row></options></action>
    </execute>
  </state-transition>"""
XML = f'<pipeline xmlns="{marklogic.NAMESPACE}"><!-- ours -->{BODY}</pipeline>'
RULE = {"condition": {"module": "app/is-book.sjs"}, "action": {"module": "/app/shelve.xqy", "options": {"row": [1, 2]}}}
JSON = {
    "pipeline-name": "Shelve/Zoë",
    "failure-action": {"module": "/marklogic/cpf/actions/failure-action.xqy"},
    "state-transition": [{"state": "initial", "on-success": "done", "priority": 0, "always": True, "execute": [RULE]}],
}
DOMAIN = {
    "domain-name": "Books",
    "scope": "directory",
    "uri": "/b/",
    "pipeline": ["Status Change Handling", "Shelve/Zoë"],
}
EXPECTED = StatePipeline(
    "Shelve/Zoë",
    failure_action=Call("/marklogic/cpf/actions/failure-action.xqy"),
    transitions=[
        Transition(
            "state", "initial", "done", "", 0, True,
            rules=[Rule(Call("app/is-book.sjs"), Call.of("/app/shelve.xqy", {"row": ["1", "2"]}))],
        )
    ],
)  # fmt: skip


@pytest.mark.parametrize(
    "content",
    [
        XML.encode(),
        XML.replace("\n", "\r\n").encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="UTF-16"?>{XML}'.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>{XML}'.encode(),
        f'<pipeline-properties xmlns="{marklogic.NAMESPACES[1]}">{BODY}</pipeline-properties>'.encode(),
        f"<pipeline>{BODY}</pipeline>".encode(),
        json.dumps(JSON).encode(),
        json.dumps({"pipeline-properties": JSON}, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps(JSON | {"pipeline-description": None}, ensure_ascii=False).encode("utf-8-sig"),
    ],
)
def test_every_form_imports_as_the_same_pipeline_and_lists_what_cannot_run(db, content):
    revision, warnings = import_file(content, COMMAND_LINE)
    assert marklogic.parse(revision.source) == EXPECTED
    assert tree_of(revision.source).tag.startswith("{http://marklogic.com/")
    assert [warning.split(" cannot")[0] for warning in warnings] == [
        "The condition /app/is-book.sjs",
        "The action /app/shelve.xqy",
    ]


def test_xml_is_kept_as_written(db):
    assert import_file(XML, COMMAND_LINE).saved.source == XML


def test_nested_options_in_other_namespaces_survive_being_rewritten():
    options = '<o:options xmlns:o="/a.xqy"><w:fork xmlns:w="urn:w" all="1"><w:to>x</w:to></w:fork></o:options>'
    written = marklogic.write(StatePipeline("A", success_action=Call("/a.xqy", options)))
    (fork,) = tree_of(written).iter("{urn:w}fork")
    assert (fork.getparent().tag, fork.get("all"), fork.findtext("{urn:w}to")) == ("{/a.xqy}options", "1", "x")


def test_what_is_ignored_is_said_with_its_line():
    (warning,) = marklogic.parse(XML.replace("priority>", "priorty>")).warnings
    assert str(warning) == "line 7: <priorty> means nothing in <state-transition>. Did you mean 'priority'?"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (XML.replace(">0<", ">high<"), "line 4: A priority is a whole number"),
        (XML.replace("Shelve/Zoë", ""), "needs a pipeline-name"),
        ('{"pipeline-name": "A"\n]', "line 2: This is not valid JSON"),
        ("[]", "as an object"),
        ('{"pipeline-name": "\\u0000"}', "XML forbids"),
        ('{"a":' * 5000, "not valid JSON"),
        ("{" + " " * 2**21, "at most 2 MB"),
        (json.dumps(DOMAIN), "belongs to a project"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_the_cause(db, content, cause):
    with pytest.raises(CpfError, match=cause):
        import_file(content, COMMAND_LINE)


def test_a_domain_is_imported_after_its_pipelines_and_again_in_place(project):
    import_files([("d", json.dumps(DOMAIN).encode()), ("p", XML.encode())], COMMAND_LINE, project)
    again = """<domain xmlns="http://marklogic.com/cpf/domains"><domain-name>Books</domain-name>
               <domain-scope><document-scope>collection</document-scope><uri>new</uri></domain-scope></domain>"""
    import_file(again, COMMAND_LINE, project)
    domain = project.domains.get()
    assert (domain.extent, [each.name for each in domain.pipelines]) == ("collection new", ["Shelve/Zoë"])


def test_one_bad_file_saves_none(project):
    files = [("good.xml", XML.encode()), ("bad.json", json.dumps(DOMAIN | {"pipeline": "Other"}).encode())]
    with pytest.raises(CpfError, match=r"bad\.json: There is no state pipeline named 'Other'"):
        import_files(files, COMMAND_LINE, project)
    assert not Pipeline.objects.exists()


words = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=12).map(str.strip)
calls = st.none() | st.builds(
    Call.of, words.filter(bool), st.dictionaries(st.sampled_from(["a", "b-c", "options"]), st.lists(words, max_size=2))
)
transitions = st.builds(
    Transition,
    st.sampled_from(list(marklogic.TRIGGERS)), words, words, words, st.none() | st.integers(-(10**9), 10**9),
    st.booleans(), calls, st.lists(st.builds(Rule, calls, calls, words), max_size=2), words,
)  # fmt: skip
names = st.sampled_from(sorted({*re.findall(r"<([a-z-]+)", BODY), *DOMAIN, "status-transition", "default-action"}))
trees = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("<a>"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names | st.text(max_size=3), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=40)
@given(st.builds(StatePipeline, words.filter(bool), words, calls, calls, st.lists(transitions, max_size=3)))
def test_any_pipeline_comes_back_from_its_xml(pipeline):
    assert marklogic.parse(marklogic.write(pipeline)) == pipeline


def read_or_refuse(content):
    with suppress(CpfError):
        marklogic_domain.parse(tree_of(content))
    try:
        pipeline = marklogic.parse(content)
    except CpfError:
        return
    again = marklogic.parse(marklogic.write(pipeline))
    assert [(role, call.path, call.values) for role, call in again.calls()] == [
        (role, call.path, call.values) for role, call in pipeline.calls()
    ]


@given(trees, st.sampled_from(["whole", "transition", "options"]))
def test_any_json_is_read_or_refused(tree, where):
    action = {"module": "/a.xqy", "options": tree}
    parts = {
        "whole": tree,
        "transition": JSON | {"state-transition": tree},
        "options": JSON | {"success-action": action},
    }
    read_or_refuse(json.dumps(parts[where]))


@given(
    st.sampled_from([XML, json.dumps(JSON), json.dumps(DOMAIN)]),
    st.integers(0, 600),
    st.integers(0, 40),
    st.binary(max_size=4),
)
def test_any_damaged_file_is_read_or_refused(text, start, length, noise):
    content = text.encode()
    read_or_refuse(content[:start] + noise + content[start + length :])
