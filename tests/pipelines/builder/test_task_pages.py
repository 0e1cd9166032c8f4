import pytest
from lxml import html

from pipelines.catalogue import Catalogue, installed, save_library
from pipelines.forms.libraries import STARTERS
from pipelines.grants import COMMAND_LINE
from pipelines.importing import import_file
from pipelines.models import LibraryVersion, TaskLibrary
from pipelines.reference import KINDS
from tests.pipelines.builder.test_pipeline_pages import STATES
from tests.support import step
from tests.support.console import admin_url

NEW = "/admin/pipelines/tasklibrary/add/"


@pytest.fixture
def superuser(client_of, settings):
    settings.CPF_SCRIPTED_TASKS = True
    return client_of("superuser")


def starter(client, kind="object"):
    return client.get(NEW, {"kind": kind}).context["form"]["source"].value()


def sheet(client, task):
    [found] = html.fromstring(client.get("/tasks/").content).cssselect(f"[data-task={task}]")
    return " ".join(found.text_content().split())


def test_a_task_is_shown_with_its_kind_options_outcomes_and_users(designer, save):
    save(step("repository-selector"), step("matches", uri="a"), step("tidy"), name="Mine")
    import_file(STATES, COMMAND_LINE)
    shown = sheet(designer, "matches")
    assert "Does the URI match a regular expression?Condition" in shown
    assert "Outcomesyes no failed Used inMine" in shown
    assert "uri regular expression required Searched for anywhere" in shown
    assert "Used inMine, Review" in sheet(designer, "tidy")


@pytest.mark.parametrize("kind", KINDS)
def test_each_starter_saves_and_runs_as_it_is(superuser, run, put, kind):
    put("/a", "<h1>A draft</h1>")
    superuser.post(NEW, {"name": "mine", "source": starter(superuser, kind)})
    [name] = TaskLibrary.objects.get().tasks
    assert Catalogue.current()[name].kind == kind
    job = run(step("repository-selector"), step(name))
    assert (job.status, job.failed, name in job.tallies["steps"]) == ("finished", 0, True)


def test_a_library_with_an_error_is_refused_and_the_last_good_one_stays(superuser):
    library = save_library("mine", good := starter(superuser), "test")
    page = superuser.post(admin_url("change", library), {"source": f"{good}\n1 / 0"})
    assert "line 18: ZeroDivisionError" in page.text
    assert "1 / 0" in page.text
    assert TaskLibrary.objects.get().version.source == good


def test_a_library_that_another_has_saved_meanwhile_is_replaced_only_on_a_second_save(superuser):
    opened = save_library("mine", source := starter(superuser), "test")
    seen = superuser.get(admin_url("change", opened)).context["form"].seen
    save_library("mine", f"{source}# Theirs", "another")
    address = admin_url("change", opened)
    page = superuser.post(address, {"source": f"{source}# Mine", "seen": seen})
    assert "while you were editing. Save again" in page.text
    assert TaskLibrary.objects.get().version.source.endswith("# Theirs")
    superuser.post(address, {"source": f"{source}# Mine", "seen": page.context["form"].seen})
    assert TaskLibrary.objects.get().version.source.endswith("# Mine")


def test_a_new_library_does_not_replace_one_of_its_name(superuser, sample_tasks):
    assert (
        "Another library has this name" in superuser.post(NEW, {"name": "samples", "source": starter(superuser)}).text
    )


def test_with_editing_off_the_page_says_why_and_how_and_no_source_is_run(superuser, settings, tmp_path):
    settings.CPF_SCRIPTED_TASKS = False
    page = superuser.get("/tasks/").text
    assert "CPF_SCRIPTED_TASKS=1" in page
    assert "with all the server's rights" in page
    source = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    assert superuser.post(NEW, {"name": "mine", "source": source}).status_code == 403
    assert not list(tmp_path.iterdir())


def test_only_a_superuser_reads_or_writes_libraries(designer, superuser, sample_tasks):
    assert designer.get(admin_url("change", sample_tasks)).status_code == 403
    assert designer.post(NEW, {"name": "mine", "source": starter(superuser)}).status_code == 403


def test_deleting_a_library_names_the_pipelines_that_need_it(superuser, sample_tasks, save):
    save(step("counting"), name="Mine")
    address = admin_url("delete", sample_tasks)
    assert "counting is used by Mine." in superuser.get(address).text
    superuser.post(address)
    assert "counting" not in Catalogue.current()


def test_a_library_that_no_longer_loads_hides_no_other_task_and_its_pipelines_still_open(designer, save, open_builder):
    save_library("mine", (STARTERS / "selector.txt").read_text(), "test")
    pipeline = save(step("greetings"), step("store"))
    TaskLibrary.objects.update(version=LibraryVersion.objects.create(digest="0" * 64, source="import uninstalled"))
    assert "Save the item" in sheet(designer, "store")
    assert "No module named 'uninstalled'" in open_builder(pipeline).text("#problems")


def test_an_installed_packages_tasks_are_listed_and_run(designer, run, tmp_path, monkeypatch, request):
    (tmp_path / "extra_tasks.py").write_text((STARTERS / "selector.txt").read_text())
    (info := tmp_path / "extra_tasks-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extra-tasks\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cpf.tasks]\nextra = extra_tasks\n")
    monkeypatch.syspath_prepend(tmp_path)
    installed.cache_clear()
    request.addfinalizer(installed.cache_clear)
    subjects = designer.get("/tasks/").context["subjects"]
    assert [sheet.name for sheet, _ in subjects["Installed packages"]] == ["greetings"]
    assert run(step("greetings"), step("store")).stored == 1


FAULTY = """from django import forms
from cpfsite.sdk import ObjectTask
class Sound(ObjectTask):
    name = "sound"
    def process(self, item): pass
class Faulty(Sound):
    name = "faulty"{comma}
    class Options(forms.Form):
        def {method}(self, *args):
            1 / 0
"""
FAULTS = {"comma": (",", "other", 6), "init": ("", "__init__", 10), "clean": ("", "clean", 10)}


@pytest.mark.parametrize(("comma", "method", "line"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_task_is_refused_with_its_line(superuser, comma, method, line):
    page = superuser.post(NEW, {"name": "mine", "source": FAULTY.format(comma=comma, method=method)})
    assert f"line {line}: " in page.text and not TaskLibrary.objects.exists()


@pytest.mark.parametrize(("comma", "method", "line"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_task_that_was_saved_earlier_breaks_only_itself(
    superuser, project, save, open_builder, run, comma, method, line
):
    library = save_library("mine", FAULTY.format(comma="", method="other"), "test")
    pipeline = save(step("repository-selector"), step("faulty"))
    version = LibraryVersion.objects.create(digest=method * 3, source=FAULTY.format(comma=comma, method=method))
    TaskLibrary.objects.update(version=version, tasks=["sound", ["faulty"] if comma else "faulty"])
    play = f"/projects/{project.slug}/pipelines/{pipeline.pk}/play/"
    for path in ("/tasks/", play, admin_url("changelist", TaskLibrary), admin_url("delete", library)):
        assert superuser.get(path).status_code == 200
    assert ("no task 'faulty'" if comma else "ZeroDivisionError") in open_builder(pipeline).text("#problems")
    assert run(step("repository-selector"), step("sound")).status == "finished"


def test_an_installed_package_that_does_not_load_says_so_and_breaks_nothing(designer, tmp_path, monkeypatch, request):
    (info := tmp_path / "lost_tasks-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lost-tasks\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cpf.tasks]\nlost = lost_tasks\n")
    monkeypatch.syspath_prepend(tmp_path)
    installed.cache_clear()
    request.addfinalizer(installed.cache_clear)
    assert "No module named 'lost_tasks'" in sheet(designer, "lost")


def test_a_built_in_task_is_listed_under_the_subject_of_its_package():
    names = "map-fields", "tidy", "web-selector", "set-up-projects"
    assert [Catalogue({}).subject(name) for name in names] == ["flows", "core", "websites", "core"]
