import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpfsite.sdk import Item, bin_values
from pipelines.formats.pipeline_file import parse
from pipelines.sdk import JobContext
from pipelines.stock import stock_pipelines
from pipelines.tasks.text.chunker import ChunkRule
from pipelines.tasks.text.splitters import SplitBlocks, SplitStreams, SplitTokens
from pipelines.tasks.text.transformers import flags_of
from projects.errors import CpfError
from projects.resources import save_resource
from tests.support import documents, step

TO_TOKENS = step("repository-selector"), step("split-blocks"), step("split-streams")


class Repository:
    name = "Repository"


def split(task, *items):
    children = []
    for item in items:
        for child in task({}, JobContext(Repository()), None).split(item):
            child.parent = item
            children.append(child)
    return children


def tokens_of(content, media_type="text/plain"):
    page = Item("https://example.org/a/b", content, media_type)
    return split(SplitTokens, *split(SplitStreams, *split(SplitBlocks, page)))


@given(st.text() | st.text(" \n.!?aB1-'@é́東京ですสวัสดี।"))
def test_every_tokens_offsets_give_back_its_text_and_no_character_is_lost(text):
    tokens = tokens_of(text)
    for token in tokens:
        stream, block = token.parent, token.parent.parent
        assert stream.text[token.start : token.end] == token.text
        assert text[block.start + stream.start + token.start :].startswith(token.text)
    assert "".join("".join(token.text for token in tokens).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Don't pay £1,240.50 to a.b@example.org, see https://example.org/x.",
            "Don't|pay|£|1,240.50|to|a.b@example.org|,|see|https://example.org/x|.",
        ),
        ("नमस्ते दुनिया।", "नमस्ते|दुनिया|।"),
        ("東京のホテル", "東|京|の|ホテル"),
        ("A4 well-made 👩‍🔧", "A4|well-made|👩‍🔧"),
    ],
)
def test_tokens_are_found_in_any_script(text, expected):
    assert "|".join(token.text for token in tokens_of(text)) == expected


def test_sentences_end_at_stops_but_not_at_initials_or_line_wraps():
    page = Item("/", "Dr. A. Example paid 3.5, etc. and\nleft. Why? 好。是", "text/plain")
    streams = split(SplitStreams, *split(SplitBlocks, page))
    assert [stream.text for stream in streams] == ["Dr. A. Example paid 3.5, etc. and\nleft.", "Why?", "好。", "是"]


def test_a_token_knows_its_heading_its_link_and_its_ancestors():
    markup = (
        "<title>No</title><h2>Boat <i>trips</i></h2><div>Go. See <a href=/f>the <b>fares</b></a> now<p>In</p>out</div>"
    )
    tokens = {token.text: token for token in tokens_of(markup, "text/html")}
    assert " ".join(tokens) == "Boat trips Go . See the fares now In out"
    assert (tokens["fares"].heading, tokens["fares"].link, tokens["now"].link) == ("Boat trips", "/f", None)
    assert (tokens["trips"].flags, tokens["the"].flags) == ({"in-heading"}, {"in-link"})
    assert [tokens["out"].ancestor(level).uri for level in ("site", "repository")] == [
        "https://example.org/",
        "Repository",
    ]
    assert tokens["out"].ancestor("block").flags == {"div"}


def test_tokens_are_flagged_by_kind_and_case():
    forms = "Word WORD word iPod I 3.5 A4 ; € a@b.org 東"
    assert [" ".join(flags_of(form)) for form in forms.split()] == [
        "word capitalised", "word upper", "word lower", "word mixed-case", "word capitalised", "number",
        "alphanumeric upper", "punctuation", "symbol", "email", "word",
    ]  # fmt: skip


def test_a_lookup_replaces_the_form_and_a_stored_token_keeps_its_first(run, put, project):
    put("/p", "Grey COLOUR", "text/plain")
    save_resource(project, "spelling.csv", b"Spellings\n\nForm;Value\ncolour;color\n")
    replace = step("look-up-form", table="spelling.csv", action="replace")
    run(
        step("repository-selector"),
        step("split-tokens"),
        replace,
        step("test-form", pattern="^col", flag="hit"),
        step("store"),
    )
    token = documents(project)["/p#token=5-11"]
    assert (token.text, token.metadata["first"], token.metadata["flags"]) == ("color", "COLOUR", ["hit"])


def test_chunks_group_tagged_tokens_and_later_rules_see_earlier_chunks(run, put, project):
    put("/p", "It is 3 miles 20 yards to Osier Lock, or 4 of them.", "text/plain")
    save_resource(project, "units.csv", b"form,value\nmiles,unit\nyards,unit\n")
    rules = ['way = <length>+ <"to"> <capitalised>+', "length = <number> <unit & !upper>"]
    job = run(
        *TO_TOKENS,
        step("split-tokens", on={"parent": "chunk-tokens"}),
        step("flag-tokens"),
        step("look-up-form", table="units.csv", on={"next": "route-by-level"}),
        step("chunk-tokens", rule=rules),
        step("route-by-level", on={"chunk": "bin:phrases"}),
    )
    assert set(bin_values(job, "phrases")) == {"3 miles", "20 yards", "3 miles 20 yards to Osier Lock"}
    assert job.tallies["children"]["trash"] == {"token": 15}


@pytest.mark.parametrize("rule", ["<a>", "x = a+", "x = <a> b", "x = <a b>", "x = (<a>"])
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(CpfError):
        ChunkRule(rule)


@pytest.mark.databases
def test_the_stock_pipeline_collects_contacts_and_terms_which_the_command_counts(run, put, cpf, project):
    put("/a", "<p>Ring 01632 960 114 or +44 (20) 7946-0018 in 2009, or mail Office@Example.org about moorings.")
    put("/b", "<p>Moorings at Osier Lock cost 1,200. <a href=/>Homepage</a>")
    job = run(*parse(stock_pipelines()["contacts-and-terms"]).steps)
    assert {name: bin_values(job, name) for name in ("emails", "phones", "names", "terms")} == {
        "emails": {"office@example.org": 1},
        "phones": {"01632 960 114": 1, "+44 (20) 7946-0018": 1},
        "names": {"Osier Lock": 1},
        "terms": {"moorings": 2},
    }
    assert cpf.lines("bins", "terms", "--project", project.slug) == [{"value": "moorings", "total": 2, "items": 2}]
    assert "'+44 (20) 7946-0018,1,1" in cpf("bins", "phones", "--project", project.slug, "--csv").stdout
    assert "It has: emails, names" in cpf("bins", "nothing", "--project", project.slug, status=2).stderr
