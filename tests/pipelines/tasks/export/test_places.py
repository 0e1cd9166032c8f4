"""No two projects share a folder under exports/."""

import pytest

from pipelines.grants import Actor
from projects.accounts.members import save_member
from projects.models import Project
from tests.support import step


@pytest.mark.parametrize("default_first", [True, False])
def test_a_default_folder_is_never_another_projects_own(default_first, project, put, run, user_in, settings, tmp_path):
    settings.CPF_HOME = tmp_path
    (exports := tmp_path / "exports").mkdir()
    put("/ours.txt", "Ours", "text/plain")
    if default_first:
        run(step("export-folder"))
    namesake = Project.objects.create(name="Test project documents")
    save_member(namesake, user_in("nobody").username, "designer")
    put("/theirs.txt", "Theirs", "text/plain", into=namesake)
    for _ in range(2):
        assert not run(step("export-file", path="theirs.jsonl"), into=namesake, actor=Actor("nobody")).error
        assert not run(step("export-folder")).error
    ours, theirs = ("", ".2") if default_first else ("-2", "")
    assert {str(path.relative_to(exports)) for path in exports.rglob("[!.]*") if path.is_file()} == {
        f"test-project-documents{ours}/ours.txt",
        f"test-project-documents{theirs}/theirs.jsonl",
    }
