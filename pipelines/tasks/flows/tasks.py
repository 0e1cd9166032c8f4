"""The steps of a harmonize flow: content, headers, triples, and the envelope around them."""

from copy import deepcopy
from typing import Any

from django import forms
from lxml import etree

from pipelines.formats.values import as_text
from pipelines.sdk import Item, ItemError, ListField, ObjectTask
from pipelines.tasks.flows.assignments import VALUES_HELP, AssignmentField, assign
from pipelines.tasks.flows.instance import (
    ENTITY_SERVICES,
    HEADERS,
    TRIPLES,
    Instance,
    add_xml,
    format_of,
    from_json,
    to_json,
)

SEMANTICS, SCHEMA = "http://marklogic.com/semantics", "http://www.w3.org/2001/XMLSchema#"


class _RecordTask(ObjectTask):
    """Works on JSON and XML, and lets anything else pass."""

    def process(self, item: Item) -> None:
        if not format_of(item):
            return
        if getattr(item, "is_enveloped", False):
            raise ItemError(f"The envelope is closed already. Put {self.name} before it.")
        self.work(item, Instance(item, self.job.parameters))

    def work(self, item: Item, instance: Instance) -> None:
        raise NotImplementedError


class MapFields(_RecordTask):
    """Replace a JSON or XML record by an instance made of its fields."""

    name = "map-fields"

    class Options(forms.Form):
        field = ListField(
            AssignmentField(),
            required=True,
            help_text=f"NAME = VALUE, or NAME:TYPE = VALUE with text, number, boolean or list. {VALUES_HELP}",
        )
        format = forms.ChoiceField(
            choices=[(each, each) for each in ("same", "json", "xml")],
            initial="same",
            help_text="The format of the result.",
        )
        root = forms.CharField(required=False, help_text="The root element of XML. By default the entity's name.")

    def work(self, item: Item, instance: Instance) -> None:
        record: dict[str, Any] = {}
        assign(record, self.options["field"], instance)
        if self.options["format"].replace("same", instance.format) == "json":
            item.replace(to_json(record), "application/json")
        else:
            entity = "".join(self.job.parameters.get("entity", "instance").split())
            add_xml(holder := etree.Element("holder"), self.options["root"] or entity, record)
            item.replace(etree.tostring(holder[0], encoding="utf-8"), "application/xml")


class SetHeaders(_RecordTask):
    """Set headers of the envelope that a later step makes."""

    name = "set-headers"

    class Options(forms.Form):
        header = ListField(AssignmentField(), required=True, help_text=f"NAME = VALUE. {VALUES_HELP}")

    def work(self, item: Item, instance: Instance) -> None:
        assign(item.metadata.setdefault(HEADERS, {}), self.options["header"], instance)


class AddTriples(_RecordTask):
    """Add a triple for each value of a field to the envelope that a later step makes."""

    name = "add-triples"

    class Options(forms.Form):
        subject = forms.CharField(initial="{{$uri}}", help_text="An IRI, which may have {{VALUE}} in it.")
        predicate = forms.CharField(help_text="An IRI, which may have {{VALUE}} in it.")
        object = forms.CharField(help_text=f"With no value, no triple is added. {VALUES_HELP}")
        datatype = forms.CharField(
            initial="string", help_text="iri, a type of XML Schema such as string, decimal or date, or a type's IRI."
        )

    def work(self, item: Item, instance: Instance) -> None:
        found, datatype = instance.get(self.options["object"]), self.options["datatype"]
        for text in filter(None, map(as_text, found if isinstance(found, list) else [found])):
            triple: dict[str, Any] = {name: instance.fill(self.options[name]) for name in ("subject", "predicate")}
            literal = {"datatype": datatype if ":" in datatype else SCHEMA + datatype, "value": text}
            item.metadata.setdefault(TRIPLES, []).append(triple | {"object": text if datatype == "iri" else literal})


class Envelope(_RecordTask):
    """Wrap a JSON or XML record in Data Hub's envelope, with the headers and triples that earlier steps set."""

    name = "envelope"

    class Options(forms.Form):
        attach_source = forms.BooleanField(initial=False, help_text="Keep the document as it was read, as attachments.")

    def work(self, item: Item, instance: Instance) -> None:
        headers, triples = item.metadata.pop(HEADERS, {}), item.metadata.pop(TRIPLES, [])
        source = Item(item.uri, *item.source) if self.options["attach_source"] and item.source else None
        # A source in the other format is attached as text.
        attached = source and (source.text if format_of(source) != instance.format else _whole(source))
        if instance.format == "json":
            parts = {"headers": headers, "triples": [{"triple": each} for each in triples], "instance": instance.value}
            item.replace(to_json({"envelope": parts | {"attachments": attached}}), item.media_type)
        else:
            item.replace(_xml_envelope(headers, triples, instance, attached), item.media_type)
        vars(item)["is_enveloped"] = True


def _whole(source: Item) -> Any:
    return from_json(source.text) if format_of(source) == "json" else source.tree


def _xml_envelope(headers: dict[str, Any], triples: list[dict[str, Any]], instance: Instance, attached: Any) -> bytes:
    # With a prefix, an instance that has no namespace stays without one.
    root = etree.Element(f"{{{ENTITY_SERVICES}}}envelope", nsmap={"es": ENTITY_SERVICES})
    parts = {
        name: etree.SubElement(root, f"{{{ENTITY_SERVICES}}}{name}")
        for name in ("headers", "triples", "instance", "attachments")
    }
    for name, value in headers.items():
        add_xml(parts["headers"], name, value)
    for triple in triples:
        element = etree.SubElement(parts["triples"], f"{{{SEMANTICS}}}triple", nsmap={"sem": SEMANTICS})
        for name in ("subject", "predicate", "object"):
            literal = isinstance(term := triple[name], dict)
            add_xml(element, f"{{{SEMANTICS}}}{name}", term["value"] if literal else term)
            element[-1].attrib.update({"datatype": term["datatype"]} if literal else {})
    parts["instance"].extend(map(deepcopy, [instance.value] if instance.holder is None else instance.holder))
    if isinstance(attached, str):
        parts["attachments"].text = attached
    elif attached is not None:
        parts["attachments"].append(attached)
    return etree.tostring(root, encoding="utf-8")
