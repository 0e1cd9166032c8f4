"""The demo's domain, analysis listener and harmonize flow."""

from collections.abc import Mapping

import orjson

from pipelines.formats import pipeline_file
from pipelines.formats.marklogic import Call, Rule, StatePipeline, Transition
from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.models.triggers import STATES, Domain, Flow, Listener
from pipelines.revisions import save_pipeline
from pipelines.sdk.building import pipeline, step
from pipelines.triggers.analyses.listeners import save_listener
from pipelines.triggers.domains import marklogic_modules
from pipelines.triggers.domains.domains import save_domain
from pipelines.triggers.domains.modules import save_state_pipeline
from pipelines.triggers.flows.running import save_flow
from projects import repository
from projects.models import Project
from projects.repository import Write

DEMO = Actor("demo")
BOOKS = {
    "/books/locks.xml": "<book><title>Locks and How to Work Them</title><year>1998</year></book>",
    "/books/tunnels.xml": "<book><title>Tunnels of the Summit Pound</title><year>2001</year></book>",
    "/books/walks/towpath.xml": "<book><title>Twelve Towpath Walks</title><year>2003</year></book>",
    "/books/leaflet.xml": "<leaflet><title>Opening Hours</title></leaflet>",
    "/books/torn.xml": "<book><title>The Last Page Is Missing</title>",
}
BOOKINGS = {
    "/web/1041.json": {"ref": "W-1041", "boat": {"name": "Kingfisher", "feet": 57}, "nights": 3, "locks": [4, 5]},
    "/web/1042.json": {"ref": "W-1042", "boat": {"name": "Heron", "feet": 40}, "nights": 7, "locks": [1]},
    "/office/77.xml": '<booking no="O-77"><vessel length="62">Moorhen</vessel><nights>2</nights></booking>',
    "/office/78.xml": '<booking no="O-78"><vessel length="35">Teal</vessel><nights>a week</nights></booking>',
}


def install(demo: Project) -> None:
    """Add the demo's listener, domain and flow.

    One book and one booking are faulty, to show a failure. Names that are taken are left alone.
    """
    save_listener(Listener(project=demo, task="extract-metadata"))
    projects, pipelines = ["Demo library", "Demo staging", "Demo final"], ["Catalogue books", "Harmonize bookings"]
    if not (Project.objects.filter(name__in=projects).exists() or Pipeline.objects.filter(name__in=pipelines).exists()):
        _install_domain()
        _install_flow()


def _project(name: str, description: str, documents: Mapping[str, object]) -> Project:
    project = Project.objects.create(name=name, description=description)
    writes = [
        Write(uri, content.encode(), "application/xml")
        if isinstance(content, str)
        else Write(uri, orjson.dumps(content), "application/json")
        for uri, content in documents.items()
    ]
    repository.commit(project.pk, writes)
    return project


def _install_domain() -> None:
    library = _project("Demo library", "Books that a domain catalogues whenever they change.", BOOKS)
    is_book = Call.of(
        f"{marklogic_modules.FOLDER}namespace-condition.xqy", {"root-element": ["book"], "namespace": [""]}
    )
    stamp = Call.of(
        "task:insert-element", {"markup": ["<last-updated>{{now}}</last-updated>"], "existing": ["replace"]}
    )
    shelve = Call.of("task:set-metadata", {"name": ["shelf"], "value": ["Waterways"]})
    initial, stamped, aside, done, error = (
        STATES + each for each in ("initial", "stamped", "set-aside", "done", "error")
    )
    transitions = [
        Transition("state", initial, stamped, error, 9000, rules=[Rule(is_book, stamp)]),
        Transition("state", initial, aside, error, 100, default_action=Call(marklogic_modules.SUCCESS)),
        Transition("state", stamped, done, error, default_action=shelve),
    ]
    about = "Stamps each book with the time, shelves it, and sets anything else aside."
    definition = StatePipeline(
        "Catalogue books", about, Call(marklogic_modules.SUCCESS), Call(marklogic_modules.FAILURE), transitions
    )
    save_domain(Domain(project=library, name="Books", uri="/books/"), [save_state_pipeline(definition, DEMO).pipeline])


def _install_flow() -> None:
    staging = _project("Demo staging", "Mooring bookings, as JSON from the web and as XML from the office.", BOOKINGS)
    final = _project("Demo final", "The bookings in one shape, once their flow has run.", {})
    from_web = ["id = ref", "boat = boat.name", "feet:number = boat.feet", "nights:number = nights"]
    from_office = ["id = @no", "boat = vessel", "feet:number = vessel/@length", "nights:number = nights"]
    definition = pipeline(
        "Harmonize bookings",
        step("repository-selector"),
        step("matches", "is-from-web", {"no": "map-office"}, uri="^/web/"),
        step("map-fields", "map-web", {"next": "set-headers"}, field=from_web),
        step("map-fields", "map-office", field=from_office, format="json"),
        step("set-headers", header=["source = $uri", "flow = $options.flow"]),
        step("add-triples", subject="urn:booking:{{id}}", predicate="urn:canal:boat", object="boat"),
        step("envelope"),
        step("store"),
        description="Gives bookings from the web and from the office one shape.",
    )
    saved = save_pipeline(pipeline_file.write(definition), DEMO).pipeline
    save_flow(Flow(entity="Booking", name="Harmonize", pipeline=saved, source=staging, target=final))
