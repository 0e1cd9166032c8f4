"""XSLT and schemas. They are resources, and can refer only to other resources."""

import posixpath
from typing import Any
from urllib.parse import quote, unquote

from django import forms
from django.core.validators import RegexValidator
from lxml import etree
from lxml.etree import _Element

from pipelines.formats.values import PLACEHOLDERS_HELP, facts_of, fill
from pipelines.html.trees import local_name, xml_text
from pipelines.sdk import Item, ItemError, JobError, ListField, ObjectTask, Project, ResourceField
from pipelines.sdk.content_types import HTML, XHTML, is_xml
from pipelines.sdk.markup import XHTML_NAMESPACE, parse_xml, serialise
from projects.wording import counted

_BASE = "resource:/"
_XSL = "{http://www.w3.org/1999/XSL/Transform}"


class _Resources(etree.Resolver):
    """Answers or refuses every reference, since one that it passed over would be looked for on disk."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project, self.refused = project, ""

    def resolve(self, url: str, public_id: str | None, context: Any, /) -> Any:  # type: ignore[override]
        name = posixpath.normpath(unquote(url.removeprefix(_BASE)))
        if url.startswith(("http://", "https://")):
            name = posixpath.basename(name)  # Schemas often import a standard one by its address.
        if name not in self.project.resource_names():
            self.refused = f"It refers to {url.removeprefix(_BASE)}, which is not one of the project's resources."
            raise JobError(self.refused)
        # Parsing it here keeps the rule on entities, whichever parser reads the result.
        markup = etree.tostring(parse_xml(self.project.resource(name)))
        return self.resolve_string(markup, context, base_url=url)

    def parse(self, name: str) -> _Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        parser.resolvers.add(self)
        try:
            markup = etree.tostring(parse_xml(self.project.resource(name)))
        except ItemError as error:
            raise JobError(f"{name}: {error}") from None
        return etree.fromstring(markup, parser, base_url=_BASE + quote(name))


def _with_namespaces(item: Item) -> _Element:
    return parse_xml(serialise(item.tree, XHTML)) if item.is_page else item.tree


class ApplyXslt(ObjectTask):
    """Transform a page or an XML document with an XSLT 1.0 stylesheet.

    A page's elements have no namespace, unless the stylesheet gives XHTML's a prefix. `xsl:include` and `xsl:import`
    name other resources. A stylesheet cannot read or write files, use the network, or call `document()`.
    """

    name = "xslt"

    class Options(forms.Form):
        stylesheet = ResourceField(help_text="The resource that holds it.")
        parameters = ListField(
            forms.CharField(validators=[RegexValidator(r"^[^\W\d][\w.-]*\s*=", "Write NAME=VALUE.")]),
            help_text=f"Values for its xsl:param elements, as NAME=VALUE. {PLACEHOLDERS_HELP}",
        )
        media_type = forms.CharField(required=False, help_text="The result's type. By default, xsl:output decides.")

    def open(self) -> None:
        resources, name = _Resources(self.project), self.options["stylesheet"]
        sheet = resources.parse(name)
        self.namespaced = any(prefix and uri == XHTML_NAMESPACE for prefix, uri in sheet.nsmap.items())
        self.output = {key: value for each in sheet.iterfind(f"{_XSL}output") for key, value in each.items()}
        if str(sheet.tag).startswith(_XSL):
            for each in sheet.iterfind(f"{_XSL}output"):
                each.attrib.pop("encoding", None)
            etree.SubElement(sheet, f"{_XSL}output", encoding="UTF-8")
        try:
            self.transform = etree.XSLT(sheet, regexp=False, access_control=etree.XSLTAccessControl.DENY_ALL)
        except (etree.XSLTParseError, JobError) as error:
            raise JobError(f"{name} is not an XSLT 1.0 stylesheet that can be used. {error}") from None

    def process(self, item: Item) -> None:
        if not item.is_markup:
            return
        facts, pairs = facts_of(item), (line.partition("=") for line in self.options["parameters"])
        values: Any = {
            name.strip(): etree.XSLT.strparam(xml_text(fill(text.strip(), facts))) for name, _, text in pairs
        }
        try:
            result: Any = self.transform(_with_namespaces(item) if self.namespaced else item.tree, **values)
        except etree.XSLTApplyError as error:
            cause = str(error).replace("unknown error", "It failed. Do its templates call each other without end?")
            raise ItemError(f"{self.options['stylesheet']}: {cause}") from None
        for entry in self.transform.error_log:
            self.log.info("%s", entry.message)
        if not (content := bytes(result)):
            raise ItemError(f"{self.options['stylesheet']} gave nothing. Do its templates match this document?")
        item.replace(content, f"{self.options['media_type'] or self._media_type(result.getroot())}; charset=utf-8")

    def _media_type(self, root: _Element | None) -> str:
        method = self.output.get("method")
        if "media-type" in self.output:
            return self.output["media-type"]
        if method == "text":
            return "text/plain"
        if root is None:
            raise ItemError(f"{self.options['stylesheet']} gave text and no element. Do its templates match?")
        if method == "html" or (not method and root.tag == "html"):
            return HTML
        return XHTML if local_name(root) == "html" else "application/xml"


class ValidateXml(ObjectTask):
    """Fail an XML document that an XML Schema (XSD 1.0) does not accept.

    The error gives the first faults, with their lines. Wire `failed` to go on with such documents. A schema's imports
    and includes name other resources.
    """

    name = "validate-xml"
    changes = False

    class Options(forms.Form):
        schema = ResourceField(help_text="The resource that holds the schema.")

    def open(self) -> None:
        resources, name = _Resources(self.project), self.options["schema"]
        root = resources.parse(name)
        try:
            self.schema = etree.XMLSchema(root)
        except (etree.LxmlError, JobError) as error:
            raise JobError(f"{name} is not a schema that can be used. {resources.refused or error}") from None

    def process(self, item: Item) -> None:
        if is_xml(item.media_type) and not self.schema.validate(_with_namespaces(item)):
            faults = list(self.schema.error_log)
            first = " ".join(f"Line {fault.line}: {fault.message}" for fault in faults[:3])
            raise ItemError(first + (f" And {counted(len(faults) - 3, 'more fault')}." if len(faults) > 3 else ""))
