"""Any valid pipeline survives file → builder → file."""

from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelines.builder.edits import Edit, apply
from pipelines.catalogue import Catalogue
from pipelines.formats.pipeline_file import parse, write
from pipelines.models import Pipeline
from pipelines.sdk.definition import Definition, Step, Wire

letters = st.sampled_from("<>&\"' /:-]é") | st.characters(exclude_categories=["Cs", "Cc", "Cn"])
names = st.text(letters, min_size=1, max_size=12).filter(lambda name: name == name.strip())
lines = st.text(letters, min_size=1, max_size=12).filter(lambda text: text.strip() and "${" not in text)
texts = st.lists(lines, min_size=1, max_size=3).map("\n".join)


def one(values):
    return values.map(lambda value: [value])


OPTIONS = {
    "repository-selector": st.fixed_dictionaries(
        {}, optional={"collection": st.lists(lines, min_size=1, max_size=3), "from_source": st.just(["true"])}
    ),
    "set-metadata": st.fixed_dictionaries({"name": one(lines)}, optional={"value": one(texts)}),
    "matches": st.fixed_dictionaries({"uri": one(st.sampled_from([r"^/a\.b$", " <x> ", "${project.pattern}"]))}),
    "store": st.just({}),
    "clear-project": st.just({}),
}
OUTCOMES = {"matches": ["yes", "no", "failed"], "clear-project": []}


@st.composite
def pipelines(draw):
    stream = st.lists(st.sampled_from(["set-metadata", "matches", "store"]), max_size=3)
    kinds = st.just(["clear-project"]) | stream.map(lambda tasks: ["repository-selector", *tasks])
    stages = draw(st.lists(kinds, min_size=1, max_size=2))
    count = sum(map(len, stages))
    ids = iter(draw(st.lists(names, min_size=count, max_size=count, unique=True)))
    steps = []
    for tasks in stages:
        stage = [Step(task, next(ids), draw(OPTIONS[task])) for task in tasks]
        targets = st.one_of(names.map(lambda bin: Wire("bin", bin)), *(st.just(Wire("step", s.id)) for s in stage[1:]))
        for step in stage:
            outcomes = OUTCOMES.get(step.task, ["next", "failed"])
            step.wires = draw(st.fixed_dictionaries({}, optional=dict.fromkeys(outcomes, targets)))
        steps += stage
    return Definition(draw(names), steps, draw(st.just("") | texts).strip())


@st.composite
def files(draw):
    """As people and programs write them."""
    text = write(draw(pipelines()))
    text = text.replace("  <step ", draw(st.sampled_from(["  <step ", "<step  ", "\n\t<!-- A note. -->\n\t<step "])))
    text = draw(st.sampled_from(["", '<?xml version="1.0" encoding="UTF-8"?>\n', "<!-- Ours. -->\n"])) + text
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@given(files(), st.data())
def test_edits_that_cancel_out_leave_the_pipeline_and_its_comments_as_they_were(file, data):
    definition, source = parse(file), file
    here, there = (data.draw(st.integers(0, len(definition.steps) - 1)) for _ in range(2))
    for edit in [
        Edit("move", here, values=[str(there)]),
        Edit("id", there, values=["an id that is longer than any other"]),
        Edit("duplicate", there),
        Edit("add", there, "echo"),
        Edit("option", there + 1, "message", [data.draw(texts)]),
        Edit("wire", there + 1, "failed", ["bin:troubles"]),
        Edit("remove", there + 1),
        Edit("remove", there + 1),
        Edit("id", there, values=[definition.steps[here].id]),
        Edit("move", there, values=[str(here)]),
    ]:
        source = apply(source, edit, Catalogue({}))[0]
    assert parse(source) == definition
    assert source.count("<!-- A note. -->") == file.count("<!-- A note. -->")


def what_the_form_holds(builder):
    """As the edits that a browser would send for its controls."""
    for holder in builder.page.cssselect("[data-edit]:not(.new-bin)"):
        control = holder if holder.tag != "div" else holder.cssselect("input, textarea, select")[0]
        if control.tag == "textarea":
            value = control.text.removeprefix("\n") if control.text else ""
        else:
            value = str(control.checked).lower() if control.get("type") == "checkbox" else control.value
        yield {"action": holder.get("data-edit"), "name": holder.get("data-name"), "value": value}


few = settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


@few
@given(files())
def test_a_file_is_exported_as_it_was_imported_even_after_every_control_is_entered_again(designer, open_builder, file):
    Pipeline.objects.all().delete()
    designer.post("/pipelines/import/", {"uploads": SimpleUploadedFile("a.xml", file.encode())})
    builder = open_builder(pipeline := Pipeline.objects.get())
    for place in range(-1, len(parse(file).steps)):
        for edit in list(what_the_form_holds(builder.send(place=place))):
            assert not builder.send(**edit).screen["refused"]
    builder.send("save")
    assert designer.get(f"/pipelines/{pipeline.pk}/export/").content == file.encode()


@few
@given(files())
def test_what_the_forms_show_is_enough_to_build_the_pipeline_again(designer, open_builder, file):
    Pipeline.objects.all().delete()
    original, copy, definition = open_builder(), open_builder(), parse(file)
    for step in reversed(definition.steps):
        copy.send(action="add", place=-1, name=step.task).send(action="id", value=step.id)
    for place in range(-1, len(definition.steps)):
        for edit in what_the_form_holds(original.send(source=file, place=place)):
            copy.send(place=place, **edit)
    copy.send("save")
    assert parse(designer.get(f"/pipelines/{Pipeline.objects.get().pk}/export/").content) == definition
