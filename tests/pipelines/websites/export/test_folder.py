from itertools import count
from pathlib import Path

import pytest

from pipelines.websites.export.folder import ExportFolder, ExportRecord
from projects.errors import CpfError

SITE = "http://old.example/"


def stage(root, job, files):
    folder = ExportFolder(root)
    folder.begin(job, folder.check(SITE, "html") or ExportRecord("old", SITE, "html"))
    staging = folder.staging(job)
    for name, text in files.items():
        staging.write(name, [text])
    staging.seal(staging.record())
    return folder


def export(root, job, files):
    return stage(root, job, files).publish(job)


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".cpf" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


def test_a_rerun_removes_only_the_files_that_it_wrote(tmp_path):
    export(tmp_path, 1, {"site/a/index.html": "a", "site/b/index.html": "b", "site/c/index.html": "c"})
    (tmp_path / "site/b/notes.txt").write_text("mine")
    export(tmp_path, 2, {"site/c/index.html": "new"})
    assert contents(tmp_path) == {"site/b/notes.txt": "mine", "site/c/index.html": "new"}
    assert not (tmp_path / "site/a").exists()


def test_a_file_that_has_not_changed_is_not_touched(tmp_path):
    export(tmp_path, 1, {"a": "same"})
    before = (tmp_path / "a").stat().st_ino
    export(tmp_path, 2, {"a": "same"})
    assert (tmp_path / "a").stat().st_ino == before


def test_changes_made_by_hand_are_kept_or_set_aside_but_never_lost(tmp_path):
    export(tmp_path, 1, {"style.css": "plain", "page": "old", "stale": "old"})
    for name in ("style.css", "page", "stale", "wanted"):
        (tmp_path / name).write_text("mine")
    assert sorted(export(tmp_path, 2, {"style.css": "plain", "page": "new", "wanted": "new"})) == [
        "page",
        "stale",
        "wanted",
    ]
    aside = {f"set-aside/job-2/{name}": "mine" for name in ("page", "stale", "wanted")}
    assert contents(tmp_path) == {"style.css": "mine", "page": "new", "wanted": "new", **aside}


def test_the_earlier_export_is_whole_until_the_new_one_is_published(tmp_path):
    export(tmp_path, 1, {"a": "1"})
    stage(tmp_path, 2, {"a": "2", "b": "2"})
    assert contents(tmp_path) == {"a": "1"}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("resumed", [True, False])
def test_a_kill_at_any_moment_of_publishing_is_mended_by_a_resume_or_a_rerun(tmp_path, monkeypatch, resumed):
    first, second, third = {"a": "1", "b": "1", "c": "1"}, {"a": "2", "c": "1", "d/e": "2"}, {"a": "1", "f": "3"}
    rename = Path.replace
    for moment in count():
        root, moves = tmp_path / str(moment), count(-moment)
        export(root, 1, first)
        folder = stage(root, 2, second)

        def mortal(source, to, moves=moves):
            if next(moves) == 0:
                raise Killed
            return rename(source, to)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", mortal)
            try:
                folder.publish(2)
                break
            except Killed:
                pass
        assert (folder.publish(2) if resumed else export(root, 3, third)) == []
        assert contents(root) == (second if resumed else third)
        assert [path.name for path in (root / ".cpf").iterdir()] == ["export.json"]
    assert moment >= 4


def test_a_folder_that_holds_anything_else_is_refused(tmp_path):
    export(tmp_path / "export", 1, {"a": "1"})
    with pytest.raises(CpfError, match="neither empty nor an earlier export"):
        ExportFolder(tmp_path).check(SITE, "html")
    for site, target in ((SITE, "hugo"), ("http://other.example/", "html")):
        with pytest.raises(CpfError, match=f"holds an export of {SITE} to html"):
            ExportFolder(tmp_path / "export").check(site, target)


def test_a_record_that_names_files_outside_its_folder_is_refused(tmp_path):
    ExportRecord("old", SITE, "html", files={"../precious": "0"}).write(ExportFolder(tmp_path).record_path)
    with pytest.raises(CpfError, match="outside its folder"):
        ExportFolder(tmp_path).record()


def test_amending_writes_some_files_again_and_leaves_the_others(tmp_path):
    export(tmp_path, 1, {"a": "1", "b": "1", "c": "1", "d/e": "1"})
    (tmp_path / "b").write_text("mine")
    (tmp_path / "c").unlink()
    assert ExportFolder(tmp_path).amend(2, [("a", ["2"]), ("b", ["2"])]) == ["b"]
    assert contents(tmp_path) == {"a": "2", "b": "2", "d/e": "1", "set-aside/job-2/b": "mine"}
    assert export(tmp_path, 3, {"a": "3"}) == [] and not (tmp_path / "d").exists()
