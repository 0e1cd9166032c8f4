import pytest

from tests.support.loopback import Site
from tests.support.migration import Migrated


@pytest.fixture
def site():
    """A site on loopback, whose routes the test fills in."""
    site = Site({})
    yield site
    site.stop()


@pytest.fixture
def migrate(project, site, tmp_path):
    return lambda path="/", **options: Migrated(project, site.origin + path, tmp_path / "out", **options)
