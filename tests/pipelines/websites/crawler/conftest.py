import pytest

from pipelines.engine.context import StoredContext
from pipelines.engine.plan import Plan
from pipelines.grants import COMMAND_LINE, Actor
from projects.models import Project
from projects.resources import save_resource, save_secret
from tests.support import documents, step
from tests.support.loopback import Site


@pytest.fixture
def serve():
    sites = []

    def start(routes, certificate=None):
        sites.append(Site(routes, certificate))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


class Crawled:
    """A job's report and its project's documents, by path for the site's own and by URL for the rest."""

    def __init__(self, job, site):
        def short(uri):
            return uri.removeprefix(site.origin) if uri.startswith(site.url) else uri

        self.job, self.error = job, job.error
        self.rows = {short(row.uri): row for row in StoredContext(job, Plan(**job.plan)).report()}
        self.documents = {short(uri): item for uri, item in documents(job.project).items()}
        self.versions = {path: item.stored[2] for path, item in self.documents.items()}

    def omitted(self, path):
        assert self.rows[path].status == "omitted"
        return self.rows[path].note


@pytest.fixture
def crawl(run):
    """Crawl a site and store it. `secrets` are saved for the site's host; other arguments are the step's options."""

    def crawl(site, path="/", *, project="town", steps=("store",), trusted=True, secrets={}, resources={}, **options):  # noqa: B006
        into = Project.named(project, create=True)
        for name, value in secrets.items():
            save_secret(into, name, site.origin, value)
        for name, content in resources.items():
            save_resource(into, name, content)
        selector = step("web-selector", **{"start_url": site.origin + path} | options)
        actor = COMMAND_LINE if trusted else Actor("designer")
        return Crawled(run(selector, *map(step, steps), into=into, actor=actor), site)

    return crawl
