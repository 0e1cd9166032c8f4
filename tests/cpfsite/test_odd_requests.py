"""Each parameter and field in the schema gets values that databases and parsers choke on. None may cause a fault."""

import json
from urllib.parse import quote

import pytest
from django.db import transaction
from jsonschema import Draft4Validator

from tests.support.loopback import Site, page
from tests.support.samples.api import FIELDS, populate

pytestmark = pytest.mark.databases

IN_A_URL = ["\0", "\ud800", "9" * 30, "-1", "nan", "(" * 17_000]
IN_A_BODY = [None, "", "\x01é\n%", "é" * 17_000, 2**63, -1e308, [[]], [None], {"": {"a": None}}]


@pytest.fixture(autouse=True)
def site(monkeypatch):
    """Some routes try the address that they are given, so it is one of our own."""
    site = Site({"/": page("Home")})
    monkeypatch.setitem(FIELDS, "start_url", site.url)
    yield
    site.stop()


def variations(operation, components):
    """The sound request's parameters and body, and then those with one odd value."""
    parameters = [each for each in operation.get("parameters", []) if each["in"] != "header"]
    sound = {each["name"]: FIELDS.get(each["name"]) for each in parameters if each.get("required")}
    reference = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    shape = components[reference["$ref"].rpartition("/")[2]] if "$ref" in reference else reference
    wanted = shape.get("required", ["name", "steps"] if "steps" in shape.get("properties", {}) else [])
    body = {name: FIELDS[name] for name in wanted}
    yield sound, body
    for name in {each["name"] for each in parameters} - {"slug", "cursor", "page_size"}:
        yield from ((sound | {name: value}, body) for value in IN_A_URL)
    for name in shape.get("properties", {}):
        yield from ((sound, body | {name: value}) for value in IN_A_BODY)


def url_of(path, parameters, id):
    texts = {name: quote(str(value or id), errors="surrogatepass") for name, value in parameters.items()}
    return f"{path.format_map(texts)}?" + "&".join(
        f"{name}={texts[name]}" for name in texts if f"{{{name}}}" not in path
    )


def with_nulls(schema):
    """OpenAPI's `nullable`, as JSON Schema spells it."""
    if not isinstance(schema, dict):
        return schema
    converted = {key: with_nulls(value) for key, value in schema.items()}
    return {"anyOf": [converted, {"type": "null"}]} if schema.get("nullable") else converted


def test_no_odd_value_causes_a_fault_and_each_reply_is_as_the_schema_says(api, sample_tasks):
    ids, schema = populate(api), api.get("schema/")
    api.client.raise_request_exception = False
    components, faults = with_nulls(schema["components"]), set()
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            for parameters, body in variations(operation, components["schemas"]):
                url = url_of(path, parameters, ids.get(path.split("/")[3]))
                with transaction.atomic():
                    reply = api.client.generic(method.upper(), url, json.dumps(body), "application/json")
                    transaction.set_rollback(True)
                status, request = reply.status_code, f"{method} {url[:100]} {str(body)[:200]}"
                described = operation["responses"].get("default" if status >= 400 else str(status))
                if status >= 500 or described is None or b"planted" in reply.content:
                    faults.add(f"{status} from {request}")
                elif shape := described.get("content", {}).get("application/json"):
                    errors = Draft4Validator(shape["schema"] | {"components": components}).iter_errors(reply.json())
                    faults.update(f"{method} {path}: {error.message[:200]}" for error in errors)
    assert not faults, "\n".join(sorted(faults))
