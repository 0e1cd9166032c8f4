"""Mapping fields, headers, triples and the envelope."""

import json

import pytest

from tests.support import documents, step

ORDER = {"ref": "A-1", "buyer": {"name": "Zoë"}, "paid": "Yes", "lines": [{"sku": "x", "n": "2"}, {"sku": "y"}]}
ORDER_XML = '<order ref="A-1"><buyer><name>Zoë</name></buyer><line sku="x">2.5</line><line sku="y">1</line></order>'
ES = "{http://marklogic.com/entity-services}"


@pytest.fixture
def harmonize(project, put, run):
    """The document after the steps, or else its error."""

    def harmonize(record, *steps):
        text = record if isinstance(record, str) else json.dumps(record)
        put("/a", text, "application/xml" if text.startswith("<") else "application/json", metadata={"by": "web"})
        job = run(
            step("repository-selector"), *steps, step("store"), parameters={"entity": "Order", "tax": {"rate": 20}}
        )
        return job.items.get().error or documents(project)["/a"]

    return harmonize


@pytest.mark.parametrize(
    ("record", "fields", "instance"),
    [
        (ORDER, ["who.name = buyer.name", "who.also = buyer/name"], {"who": {"name": "Zoë", "also": "Zoë"}}),
        (
            ORDER,
            ["a = lines.*.sku", "b = lines[1].sku", "c:number = lines[*].n"],
            {"a": ["x", "y"], "b": "y", "c": [2]},
        ),
        (
            ORDER,
            ["paid:boolean = paid", "refs:list = ref", "none:list = x"],
            {"paid": True, "refs": ["A-1"], "none": []},
        ),
        (ORDER, ["id = ref", "id = missing", "gone = missing.too"], {"id": "A-1"}),
        (
            ORDER,
            ["a = $options.tax.rate", "b = $metadata.by", 'c = "{{$uri}}#{{x|no}}"'],
            {"a": 20, "b": "web", "c": "/a#no"},
        ),
        ({"envelope": {"headers": {}, "instance": ORDER}}, ["id = ref"], {"id": "A-1"}),
        (
            ORDER_XML,
            ["id = @ref", "who = buyer", "skus = line/@sku"],
            {"id": "A-1", "who": {"name": "Zoë"}, "skus": ["x", "y"]},
        ),
        (ORDER_XML, ["total = sum(line)", "lines = count(line)", "gone = x/y"], {"total": 3.5, "lines": 2}),
        ('<o xmlns="urn:o"><id>7</id></o>', ["id:number = default:id"], {"id": 7}),
    ],
)
def test_fields_are_mapped_into_the_instance(harmonize, record, fields, instance):
    assert json.loads(harmonize(record, step("map-fields", field=fields, format="json")).content) == instance


def test_an_xml_instance_is_named_after_the_entity_and_its_text_stays_text(harmonize):
    mapped = harmonize({"a": ["<b>", "&"]}, step("map-fields", field="x.y = a", format="xml"))
    assert mapped.text == "<Order><x><y>&lt;b&gt;</y><y>&amp;</y></x></Order>"


@pytest.mark.parametrize(
    ("record", "field", "cause"),
    [
        ({"n": "1,5"}, "n:number = n", "n must be a number such as 1234.5, and is '1,5'."),
        ({"n": 1}, ["a = n", "a.b = n"], "a holds a value of its own"),
        ({}, "a = $option.x", "There is no $option.x"),
        ('{"n": NaN}', "a = n", "not valid JSON"),
        (ORDER_XML, "two words = @ref", "XML does not allow"),
    ],
)
def test_a_record_that_does_not_fit_fails_with_the_cause(harmonize, record, field, cause):
    assert cause in harmonize(record, step("map-fields", field=field))


def test_numbers_keep_every_digit(harmonize):
    record = '{"id":123456789012345678901234567890,"price":0.10000000000000000001}'
    assert record in harmonize(record, step("envelope")).text


PARTS = (
    step("set-headers", header="source.by = $metadata.by"),
    step("add-triples", "literal", predicate="urn:name", object="buyer/name"),
    step("add-triples", "link", subject="urn:{{$options.entity}}", predicate="urn:is", object="$uri", datatype="iri"),
    step("add-triples", "nothing", predicate="urn:none", object="missing"),
)


def test_a_json_envelope_has_the_headers_triples_and_source(harmonize):
    stored = harmonize(ORDER, *PARTS, step("map-fields", field="id = ref"), step("envelope", attach_source=True))
    name = {"datatype": "http://www.w3.org/2001/XMLSchema#string", "value": "Zoë"}
    assert json.loads(stored.content)["envelope"] == {
        "headers": {"source": {"by": "web"}},
        "triples": [
            {"triple": {"subject": "/a", "predicate": "urn:name", "object": name}},
            {"triple": {"subject": "urn:Order", "predicate": "urn:is", "object": "/a"}},
        ],
        "instance": {"id": "A-1"},
        "attachments": ORDER,
    }
    assert stored.metadata == {"by": "web"}


def test_an_xml_envelope_has_them_too_and_is_not_wrapped_twice(harmonize):
    once = harmonize(ORDER_XML, *PARTS, step("envelope", attach_source=True))
    assert once.tree.findtext(f"{ES}headers/source/by") == "web"
    assert [each.text for each in once.tree.iter("{http://marklogic.com/semantics}object")] == ["Zoë", "/a"]
    assert once.tree.find(f"{ES}attachments/order").get("ref") == "A-1"
    twice = harmonize(once.text, step("set-headers", header="id = @ref"), step("envelope")).tree
    assert (twice.findtext(f"{ES}headers/id"), twice.findtext(f"{ES}instance/order/buyer/name")) == ("A-1", "Zoë")


def test_headers_after_the_envelope_are_refused_rather_than_lost(harmonize):
    assert "Put set-headers before it" in harmonize(ORDER, step("envelope"), PARTS[0])
