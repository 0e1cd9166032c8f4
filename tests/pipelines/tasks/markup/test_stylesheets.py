import pytest

from projects.errors import CpfError
from tests.support.tasks import after, attempt, page, serving, xml

XSL = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


def sheet(inside, more=""):
    return f'<xsl:stylesheet version="1.0" {XSL} {more}>{inside}</xsl:stylesheet>'.encode()


def rule(inside):
    return f'<xsl:template match="/">{inside}</xsl:template>'


def transform(item, source, others=None, **options):
    return after(
        "xslt", item, resources={"xsl/main.xsl": source, **(others or {})}, stylesheet="xsl/main.xsl", **options
    )


@pytest.mark.parametrize("prefix", ["", "h:"])
def test_a_page_is_matched_with_or_without_the_xhtml_namespace(prefix):
    namespace = 'xmlns:h="http://www.w3.org/1999/xhtml" exclude-result-prefixes="h"' if prefix else ""
    item = transform(page("<h1>Café</h1>"), sheet(rule(f'<t><xsl:value-of select="//{prefix}h1"/></t>'), namespace))
    assert (item.media_type, item.tree.text) == ("application/xml", "Café")


@pytest.mark.parametrize(
    ("method", "media_type"), [("text", "text/plain"), ("html", "text/html"), ("xml", "application/xml")]
)
def test_the_output_method_gives_the_type_and_the_result_is_utf8(method, media_type):
    source = sheet(f'<xsl:output method="{method}" encoding="KOI8-R"/>' + rule("<p>Привет</p>"))
    item = transform(xml("<a/>"), source)
    assert item.media_type == media_type and "Привет" in item.content.decode()


def test_parameters_stay_text_and_includes_are_resources():
    shared = sheet('<xsl:param name="by"/>' + rule('<t><xsl:value-of select="$by"/></t>'))
    source = sheet('<xsl:include href="../my%20parts/a.xsl"/>')
    item = transform(
        xml("<a/>", author='O\'Neil "//a"'), source, {"my parts/a.xsl": shared}, parameters="by={{author}}"
    )
    assert item.tree.text == 'O\'Neil "//a"'


@pytest.mark.parametrize(
    "inside",
    [
        '<xsl:include href="{file}"/>',
        '<xsl:import href="{path}"/>',
        '<xsl:import href="{url}"/>',
        rule("""<t><xsl:copy-of select="document('{file}')"/></t>"""),
        rule("""<t><xsl:copy-of select="document('{url}')"/></t>"""),
        rule('<t><e:document href="{file}.written" method="text">x</e:document></t>'),
    ],
    ids=range(6),
)
def test_a_stylesheet_reaches_no_file_and_no_host(tmp_path, inside):
    (path := tmp_path / "private.xsl").write_bytes(sheet(rule("<private/>")))
    with serving(lambda _: (200, "text/xml", path.read_bytes())) as server:
        inside = inside.format(file=path.as_uri(), path=path, url=server.url)
        with pytest.raises(CpfError, match=r"not one of the project's resources|denied"):
            transform(xml("<a/>"), sheet(inside, 'xmlns:e="http://exslt.org/common" extension-element-prefixes="e"'))
    assert not server.requests and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"<a", "xsl/main.xsl: This is not well-formed"),
        (b"<a/>", "not an XSLT 1.0 stylesheet"),
        (sheet(rule("")), "gave nothing"),
        (sheet(""), "no element"),
        (sheet(rule('<xsl:message terminate="yes">No title</xsl:message>')), "No title"),
        (sheet(rule('<xsl:apply-templates select="/"/>')), "without end"),
    ],
    ids=range(6),
)
def test_a_stylesheet_that_fails_says_why(source, cause):
    with pytest.raises(CpfError, match=cause):
        transform(xml("<a>text</a>"), source)


SCHEMAS = {
    "main.xsd": f'<xs:schema {XS}><xs:include schemaLocation="year.xsd"/></xs:schema>'.encode(),
    "year.xsd": f'<xs:schema {XS}><xs:element name="year" type="xs:integer"/></xs:schema>'.encode(),
}


def test_an_invalid_document_fails_with_its_line():
    assert attempt("validate-xml", xml("<year>2026</year>"), resources=SCHEMAS, schema="main.xsd").outcome == "next"
    with pytest.raises(CpfError, match=r"Line 2: .*'soon'"):
        attempt("validate-xml", xml("\n<year>soon</year>"), resources=SCHEMAS, schema="main.xsd")


def including(place, **others):
    return {"s": f'<xs:schema {XS}><xs:include schemaLocation="{place}"/></xs:schema>'.encode(), **others}


def test_a_schema_reaches_no_file(tmp_path):
    (path := tmp_path / "year.xsd").write_bytes(SCHEMAS["year.xsd"])
    with pytest.raises(CpfError, match="not one of the project's resources"):
        attempt("validate-xml", xml("<year>2026</year>"), resources=including(path.as_uri()), schema="s")


def test_a_web_address_in_a_schema_means_the_resource_of_that_name():
    with serving(lambda _: (404, "text/plain", b"")) as server:
        resources = including(f"{server.url}/2001/year.xsd", **SCHEMAS)
        assert attempt("validate-xml", xml("<year>2026</year>"), resources=resources, schema="s").outcome == "next"
    assert not server.requests
