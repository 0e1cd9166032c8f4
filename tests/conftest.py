import gc
import os
import re
import shutil
from urllib.parse import quote

import pytest
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import TransactionTestCase
from hypothesis import settings as hypothesis_settings

from cpfsite.supervisor import Supervisor
from pipelines.catalogue import save_library
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from pipelines.sdk.definition import Definition
from projects import repository
from projects.models import Project
from projects.repository import Write
from tests.support import SAMPLE_TASKS, Cpf, pipeline_xml, work
from tests.support.api import Api
from tests.support.console import Console
from tests.support.database import empty_database

DATABASE_URL = os.environ.get("DATABASE_URL", "")
SLOW_FIXTURES = {"browser", "cluster", "cpf"}

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
hypothesis_settings.load_profile("seeded")
os.environ.pop("DJANGO_SETTINGS_MODULE", None)  # The processes that tests start choose their own.
gc.set_threshold(50_000)  # As the command does.
TransactionTestCase._fixture_teardown = lambda _: empty_database()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark as slow each test whose fixtures start processes or a browser."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def project(transactional_db):
    return Project.objects.create(name="Test project")


@pytest.fixture
def sample_tasks(transactional_db):
    return save_library("samples", SAMPLE_TASKS.read_text(), "test")


@pytest.fixture
def saved(sample_tasks):
    """Save a pipeline of these steps."""
    return lambda name, *steps: save_pipeline(pipeline_xml(name, *steps), COMMAND_LINE).pipeline


@pytest.fixture
def put(project):
    """Store a document."""

    def put(uri, content, media_type="text/html", into=None, **fields):
        write = Write(uri, content.encode() if isinstance(content, str) else content, media_type, **fields)
        repository.commit((into or project).pk, [write])
        return write

    return put


@pytest.fixture
def run(project):
    """Run steps to their end in this process, as the command line would, and return the job."""

    def run(*steps, actor=COMMAND_LINE, into=None, **fields):
        job = jobs.start(into or project, Definition("Test", list(steps)), actor, **fields)
        work()
        job.refresh_from_db()
        return job

    return run


@pytest.fixture
def database_url(transactional_db):
    """The test's own database, for other processes."""
    given = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{quote(str(given['NAME']))}"
    return re.sub(r"/[^/?]*(\?|$)(?!.*//)", rf"/{given['NAME']}\1", DATABASE_URL, count=1)


@pytest.fixture
def cpf(database_url, tmp_path):
    """The command, on the test's database, so that the test can also use the ORM."""
    command = Cpf(tmp_path, DATABASE_URL=database_url, CPF_HOME=settings.CPF_HOME)
    yield command
    command.close()


@pytest.fixture
def cluster(database_url, monkeypatch):
    """A real django-q2 cluster of two workers, on the test's database."""
    monkeypatch.setenv("DATABASE_URL", database_url)
    with Supervisor(2) as supervisor:
        supervisor.tend()
        yield supervisor


@pytest.fixture
def user_in(transactional_db):
    """A user in the group Viewer, Operator or Designer, or else "superuser" or "nobody". The password is "password"."""

    def user_in(role):
        user = User.objects.create_user(role.lower(), password="password", is_superuser=role == "superuser")
        if role not in ("superuser", "nobody"):
            user.groups.add(Group.objects.get_or_create(name=role)[0])
        return user

    return user_in


@pytest.fixture
def api(user_in):
    """The REST API, with a designer's token."""
    return Api(user_in("Designer"))


@pytest.fixture(scope="session")
def program():
    """The path of a program. Without it the test is skipped, except in CI."""

    def program(name):
        path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return program


@pytest.fixture
def console(user_in, sample_tasks):
    """The console, as a designer."""
    return Console(user_in("Designer"))
