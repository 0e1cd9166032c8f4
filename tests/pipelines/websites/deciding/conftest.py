import pytest

from pipelines.websites.deciding.selection import crawled_site
from tests.support.migration import Migrated
from tests.support.samples.old_town import old_town


@pytest.fixture
def town():
    site = old_town()
    yield site
    site.stop()


@pytest.fixture
def export(project, town, settings, tmp_path):
    """Migrates the town, and returns each old path's status and new URL."""
    settings.CPF_HOME = tmp_path

    def export(offline=True, **options):
        export.done = Migrated(project, town.url, tmp_path / "out", offline=offline, **options)
        return {path: f"{row['status']} {row['target_url']}".strip() for path, row in export.done.rows.items()}

    export.first = export(offline=False)
    return export


@pytest.fixture
def site(project, export):
    return crawled_site(project)
