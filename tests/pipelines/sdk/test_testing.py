import pytest
from django import forms

from cpfsite.sdk import CpfError, Item, ObjectTask, Secret, SecretField, Selector, Skip, try_task
from pipelines.tasks.core.basics import SetMetadata
from pipelines.tasks.core.repository import ClearProject, Delete, RepositorySelector, Store


class Sign(ObjectTask):
    name = "sign"

    class Options(forms.Form):
        key = SecretField()

    def process(self, item):
        return self.options["key"].reveal(item.uri)

    def close(self):
        self.log.debug("Closed")


class Endless(Selector):
    def select(self):
        yield "/0"

    def load(self, item):
        item.found.append(Item(f"/{int(item.uri[1:]) + 1}"))
        if item.uri == "/1":
            raise Skip("Not this one")


def test_options_are_substituted_and_refused_as_in_a_pipeline():
    try_task(SetMetadata, item := Item("/a"), options={"name": "${project.key}", "value": 1}, properties={"key": "k"})
    assert item.metadata == {"k": "1"}
    with pytest.raises(CpfError, match="Did you mean 'name'"):
        try_task(SetMetadata, item, options={"nme": "k"})


def test_a_secret_is_revealed_to_its_host_and_an_undeclared_outcome_is_an_error():
    def sign(uri, value):
        return try_task(
            Sign, Item(uri), options={"key": "${secret.key}"}, secrets=[Secret("key", "example.org", value)]
        )

    assert sign("https://example.org/", "next").log == ["Closed"]
    with pytest.raises(CpfError, match="may not be sent"):
        sign("https://example.com/", "next")
    with pytest.raises(CpfError, match="does not declare"):
        sign("https://example.org/", "sideways")


def test_the_repositorys_own_tasks_work_on_the_project_in_memory():
    held = [Item("/a", "A", "text/plain"), Item("/b", "<p>B", "text/html")]
    selected = try_task(RepositorySelector, documents=held, options={"media_type": ["text/html"]}).items
    assert [item.text for item in selected] == ["<p>B"]
    assert list(try_task(Store, Item("/c", "C"), documents=held).project.items) == ["/a", "/b", "/c"]
    assert list(try_task(Delete, held[0], documents=held).project.items) == ["/b"]
    assert not try_task(ClearProject, documents=held).project.items


def test_a_selector_that_never_ends_is_cut_off_and_what_it_skips_is_left_out():
    items = try_task(Endless).items
    assert (len(items), items[1].uri) == (10_000, "/2")


def test_a_per_object_task_needs_an_item():
    with pytest.raises(TypeError, match="works on an item"):
        try_task(Store)
