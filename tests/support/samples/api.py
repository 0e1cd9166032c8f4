"""One of everything that the API has routes for, and a sound value for each field that those require."""

from tests.support import work

STATES = """<pipeline xmlns="http://marklogic.com/cpf/pipelines"><pipeline-name>States</pipeline-name>
  <success-action><module>/MarkLogic/cpf/actions/success-action.xqy</module></success-action>
  <failure-action><module>/MarkLogic/cpf/actions/failure-action.xqy</module></failure-action>
  <state-transition><state>http://marklogic.com/states/initial</state><on-success>done</on-success></state-transition>
</pipeline>"""
STEPS = [
    {"task": "counting"},
    {"task": "misbehave", "options": {"uri": "/3"}},
    {"task": "store"},
    {"task": "pieces", "on": {"next": {"bin": "words"}}},
]
FIELDS = {
    "name": "Count", "slug": "seed", "project": "seed", "pipeline": "Count", "pipelines": ["States"], "steps": STEPS,
    "uri": "/1", "version": 1, "value": "1", "host": "example.org", "task": "stamp", "bin": "words", "change": "added",
    "entity": "Order", "source": "seed", "target": "other", "module": "/a.xqy", "scope": "document",
    "decision": "drop", "source_url": "/1", "user": "designer", "role": "viewer", "url": "https://example.org/ended",
    "key": "planted, and long enough", "decisions": [{"source_url": "/1", "decision": "drop"}],
    "items": [], "into": "no address", "username": "admin", "against": "no address",
}  # fmt: skip


def populate(api):
    """Needs the sample tasks. Returns an id by the first part of its route."""
    for name in ("seed", "other"):
        api.post("projects/", name=name)
    api.post("pipelines/", name="Count", steps=STEPS)
    api.post("pipelines/", source=STATES)
    api.put("projects/seed/properties/Count/", value="1")
    api.put("projects/seed/secrets/Count/", value="planted", host="example.org")
    api.put("projects/seed/resources/Count/")
    api.put("projects/seed/attachments/Count/")
    made = {}
    for _ in range(2):
        made["jobs"] = api.post("projects/seed/jobs/", pipeline="Count")
        work()
    made |= {
        "domains": api.post("domains/", name="One", project="seed", scope="document", uri="/1", pipelines=["States"]),
        "analyses": api.post("projects/seed/analyses/", uri="/1", task="stamp"),
        "listeners": api.post("listeners/", project="other", task="stamp"),
        "flows": api.post("flows/", entity="Order", name="One", pipeline="Count", source="seed", target="other"),
        "schedules": api.post("schedules/", name="One", project="seed", pipeline="Count", enabled=False),
    }
    work()
    return {route: reply["id"] for route, reply in made.items()}
