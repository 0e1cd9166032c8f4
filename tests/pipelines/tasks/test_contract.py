"""What every built-in task promises. One that has required options needs an entry in tests/samples/tasks.py."""

import logging
import re

import pytest
from django import forms

from pipelines.catalogue import Catalogue, built_in
from pipelines.engine.project import StoredProject
from pipelines.sdk import AddressField, Item, JobContext, PathField, Reach, Secret, SecretField, Source
from pipelines.sdk.options import clean_options, member_field
from pipelines.sdk.testing import MemoryProject
from projects.db.storable import storable_json
from projects.errors import CpfError
from projects.models import Project
from tests.support import step
from tests.support.samples.tasks import RESOURCES, options_for
from tests.support.tasks import serving

TASKS = {name: Catalogue({})[name] for name in built_in()}
# `include` stands for other steps, `write-page` needs a planned migration, and `publish-item` a WordPress.
ON_ITEMS = [name for name, task in TASKS.items() if task.kind in ("object", "condition", "splitter")]
ON_ITEMS = [name for name in ON_ITEMS if name not in ("include", "write-page", "publish-item")]
# These are about an item's metadata or its place, whatever its content is.
FOR_ANY_MEDIA = {"set-metadata", "rename-metadata", "remove-metadata", "map-metadata", "add-to-collection"}
FOR_ANY_MEDIA |= {"mark-for-deletion", "survey-page"}

PAGE = '<title>T</title><div><p>Two <a href="/b">tables</a> at www.example.org, <code>1</code></p></div>'
FOREIGN = [
    (b"\x89PNG\r\n\x1a\n\0\xff<p>tables</p>", "image/png"),
    (b"<p>tables\xff", "application/octet-stream"),
    (b"", ""),
]
AWKWARD = [
    (PAGE.encode(), "text/html"),
    (PAGE.encode("utf-16"), "text/html; charset=no-such"),
    (b"", "text/html"),
    (b"<frameset><frame src=a></frameset>", "text/html"),
    (b"<o:p a:b=1 \"=2>\0\x0b\xff<svg><a xlink:href=x><p><!-- -- --><?pi?>&#xD800;<table><a>", "text/html"),
    (b"<div>" * 3000 + b"deep", "text/html"),
    (b'<html xmlns="http://www.w3.org/1999/xhtml"><title/><p>a&nbsp;b</p></html>', "application/xhtml+xml"),
    (b'<?pi?><!--c--><a xmlns="urn:a" id="1"><p>tables<![CDATA[<]]><!--c--></p></a>', "application/xml"),
    (b"<a><p></a>", "application/xml"),
    (b'{"id": 1}', "application/json"),
    (b"{", "application/json"),
    (b"Caf\xe9 \0 tables", "text/plain"),
    (b"%PDF-1.4", "application/pdf"),
]  # fmt: skip


@pytest.fixture(scope="module")
def service():
    with serving(lambda _: (200, "application/json", b'"sport"')) as server:
        yield server


@pytest.fixture
def act(db, name, service, tmp_path):
    """The opened task's work on one item. It gives the outcome, or a splitter's children."""
    record = Project.objects.create(name="Contract")
    project = StoredProject(record)
    project.resource, project.resource_names = RESOURCES.__getitem__, RESOURCES.keys
    job = JobContext(project, reach=Reach([service.host]), home=tmp_path)
    given = step(name, **options_for(name, service.url))
    task = TASKS[name](clean_options(TASKS[name], given, job)[0], job, logging.getLogger(name))

    def act(item):
        item.source = Source(item.content, item.content_type)
        if task.kind == "splitter":
            return list(task.split(item))
        outcome = task.process(item) or "next" if task.kind == "object" else task.route(item)
        assert outcome in task.outcomes_for(given.options)
        return outcome

    task.open()
    yield act
    task.close()


def item_of(content, media_type):
    return Item("https://example.org/a.html", content, media_type, {"author": "staff"})


def state(item):
    return item.uri, item.content, item.content_type, storable_json(item.metadata), set(item.collections)


@pytest.mark.parametrize("name", TASKS)
def test_it_has_its_name_and_a_description(name):
    task = TASKS[name]
    assert task.name == name and re.fullmatch(r"[a-z]+(-[a-z]+)*", name)
    assert re.fullmatch(r"[A-Z].{10,}[.?]", (vars(task)["__doc__"] or "").partition("\n")[0])


@pytest.mark.parametrize("name", TASKS)
def test_every_option_has_help_and_can_be_shown(name):
    form = TASKS[name].Options()
    assert [option for option, field in form.fields.items() if not field.help_text] == []
    assert all(f'name="{option}"' in str(form[option]) for option in form.fields)


@pytest.mark.parametrize("name", TASKS)
def test_addresses_paths_and_passwords_use_the_fields_that_guard_them(name):
    guards = {
        "url": AddressField,
        "database": AddressField,
        "path": PathField,
        "file": PathField,
        "password": SecretField,
    }
    for option, field in TASKS[name].Options.base_fields.items():
        assert isinstance(member_field(field), guards.get(option, forms.Field)), option


@pytest.mark.parametrize("name", TASKS)
def test_good_options_pass_and_an_unknown_one_is_named(name, tmp_path):
    job = JobContext(MemoryProject(resources=RESOURCES), home=tmp_path)
    job.secret = lambda name: Secret(name, "service.invalid", "value")
    options = options_for(name)
    assert clean_options(TASKS[name], step(name, **options), job)[1] == []
    [problem] = clean_options(TASKS[name], step(name, **options, nonesuch=1), job)[1]
    assert problem.option == "nonesuch"


@pytest.mark.parametrize("name", TASKS)
def test_any_text_in_an_option_is_taken_or_refused_with_a_message(name, tmp_path):
    job = JobContext(MemoryProject(resources=RESOURCES), home=tmp_path)
    for option in TASKS[name].Options.base_fields:
        for text in ("", "(", "-1", "é \0", "http://[", "<a", "${project.absent}", "nan", "a" * 5000):
            given = step(name)
            given.options = step(name, **options_for(name)).options | {option: [text]}
            for context in (job, None):
                assert all(problem.message for problem in clean_options(TASKS[name], given, context)[1])


@pytest.mark.parametrize("name", [name for name in ON_ITEMS if name not in FOR_ANY_MEDIA])
def test_media_that_it_does_not_handle_pass_untouched(name, act):
    # A converter fails a file of an unknown type, so that it does not pass as converted.
    for content, media_type in FOREIGN[:1] if name.startswith("convert-") else FOREIGN:
        item = item_of(content, media_type)
        before = state(item)
        children = act(item)
        assert state(item) == before
        assert TASKS[name].kind != "splitter" or children == []


@pytest.mark.parametrize("name", sorted(FOR_ANY_MEDIA))
def test_one_that_is_for_any_media_leaves_the_content_alone(name, act):
    for content, media_type in FOREIGN:
        act(item := item_of(content, media_type))
        assert (item.content, item.media_type) == (content, media_type)


@pytest.mark.parametrize("name", [name for name in ON_ITEMS if name != "rewrite-links"])
def test_awkward_content_gives_a_storable_item_or_a_message(name, act):
    for content, media_type in AWKWARD:
        item = item_of(content, media_type)
        before = state(item)
        try:
            act(item)
        except CpfError as error:
            assert str(error)
            assert content != PAGE.encode(), "an ordinary page must not fail"
        else:
            assert state(item) == before or TASKS[name].changes, "it must declare that it changes items"
