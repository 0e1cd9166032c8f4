"""Working options for every built-in task that needs some. The contract suite and the benchmark both use them."""

XSL = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
RESOURCES = {
    "copy.xsl": f"""<xsl:stylesheet version="1.0" {XSL}>
        <xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>
        <xsl:template match="code"><tt><xsl:apply-templates/></tt></xsl:template></xsl:stylesheet>""".encode(),
    "any.xsd": b"""<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="http://www.w3.org/1999/xhtml">
        <element name="html"/></schema>""",
    "layout.html": b"<title>{{title|}}</title><main>{{content}}</main>",
    "authors.csv": b"from,to\nstaff,editors\n",
    "words.csv": b"form,value\ntable,keyword\n",
}


def options_for(name, origin="http://service.invalid"):
    """`origin` is a server with a feed at /feed.xml. Paths are relative to imports/ and exports/."""
    records = {"uri": "/{{id}}", "content": "body"}
    return {
        "matches": {"uri": r"\.html$"},
        "set-metadata": {"name": "section", "value": "news"},
        "include": {"pipeline": "Included"},
        "web-selector": {"start_url": f"{origin}/"},
        "export-selector": {"folder": "site", "into": f"{origin}/", "username": "admin", "password": "${secret.key}"},
        "verify-site": {"against": f"{origin}/"},
        "feed-selector": {"url": f"{origin}/feed.xml"},
        "folder-selector": {"path": "pages"},
        "table-selector": {"path": "pages.csv", **records},
        "xml-selector": {"path": "pages.xml", **records},
        "json-selector": {"path": "pages.json", **records},
        "sql-selector": {"file": "pages.db", "query": "SELECT * FROM pages", **records},
        "import-resources": {"path": "pages"},
        "set-properties": {"set": "section=news"},
        "set-up-projects": {"path": "projects.csv"},
        "remove-elements": {"select": "div code, .navheader"},
        "unwrap-elements": {"select": "span, a"},
        "rename-elements": {"select": "code", "to": "tt"},
        "insert-element": {"select": "p", "markup": "<time>{{now}}</time>", "existing": "replace"},
        "replace-text": {"pattern": r"\b(table)s\b", "replacement": r"\1"},
        "xslt": {"stylesheet": "copy.xsl"},
        "validate-xml": {"schema": "any.xsd"},
        "apply-layout": {"template": "layout.html"},
        "extract-fragment": {"name": "links", "select": "div a", "all": True},
        "rename-metadata": {"name": "author", "to": "by"},
        "remove-metadata": {"name": "auth*"},
        "map-metadata": {"name": "author", "table": "authors.csv"},
        "add-to-collection": {"collection": "news"},
        "call-service": {"url": f"{origin}/classify", "name": "topic"},
        "find-duplicates": {"compare": "text"},
        "has-media-type": {"media_type": "page"},
        "has-metadata": {"name": "author"},
        "has-element": {"select": "table a"},
        "has-text": {"pattern": "(?i)out of print"},
        "has-size": {"at_least": "10 kB"},
        "route-by-metadata": {"name": "author", "value": "staff"},
        "chunk-tokens": {"rule": "name = <capitalised>+"},
        "look-up-form": {"table": "words.csv"},
        "test-form": {"pattern": "^[A-Z]"},
        "has-flag": {"flag": "number"},
        "map-fields": {"field": "key = id"},
        "set-headers": {"header": "key = id"},
        "add-triples": {"predicate": "urn:has", "object": "id"},
        "export-file": {"path": "all.xml"},
        "export-folder": {"path": "all"},
        "export-database": {"file": "all.db"},
    }.get(name, {})
