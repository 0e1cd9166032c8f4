"""A migration that passes over what has not changed gives what one that does everything gives."""

import random
import re
import shutil
from contextlib import contextmanager
from itertools import count

import orjson
import pytest

from pipelines import retention
from pipelines.catalogue import save_library
from pipelines.engine import receipts
from pipelines.exports import folder
from pipelines.grants import COMMAND_LINE
from pipelines.models import Receipt
from pipelines.websites import migrating
from pipelines.websites.export.targets import hugo
from pipelines.websites.export.targets.html import target as html
from pipelines.websites.models import PageTemplate, Site, SiteMigration
from pipelines.websites.readers.base import Record
from pipelines.websites.readers.records import save_records
from pipelines.websites.tasks import survey
from pipelines.websites.tasks.write import PublishExport, WritePage
from projects import repository, resources
from projects.db.bulk import chunks
from projects.models import Project, Version
from projects.repository import Write
from tests.support import documents, step, work
from tests.support.loopback import Reply
from tests.support.samples.changing_town import Page, Town
from tests.support.samples.sites import WORDS, prose

pytestmark = pytest.mark.databases
LIBRARY = """
from cpfsite.sdk import ObjectTask

class Mark(ObjectTask):
    "Set a field."
    name, pure = "mark", {pure}

    def process(self, item):
        item.metadata["mark"] = {value}
"""


class Migration:
    """One project's migrations of the town, into one folder."""

    def __init__(self, name, town, root, target="html"):
        self.project, self.town, self.out = Project.objects.create(name=name), town, root / name
        self.planning, self.own_steps = {"folder": self.out, "target": target}, {}

    def start(self, *, offline=False, decisions=""):
        pipeline, planning = migrating.stock_migration(), dict(self.planning)
        for before, own in self.own_steps.items():
            pipeline.steps.insert([each.task for each in pipeline.steps].index(before), own)
        if decisions:
            resources.save_resource(
                self.project, "decisions.csv", f"source_url,status,target_url\n{decisions}".encode()
            )
            planning["decisions"] = "decisions.csv"
        by_task = {
            "web-selector": {"start_url": self.town.url, "retries": 0, "concurrency": 1},
            "plan-addresses": planning,
        }
        options = migrating.options_for(pipeline, by_task)
        self.project.refresh_from_db()
        return migrating.start_migration(
            self.project, pipeline, COMMAND_LINE, self.town.url, options, offline=offline, allow_removal=True
        )

    def run(self, **how):
        job = self.start(**how)
        work()
        job.refresh_from_db()
        return job

    def redone(self, **how):
        """Migrate, and return the paths that were extracted and those that were written."""
        job = self.run(**how)
        assert job.status == "finished", job.error
        uris = (job.items.filter(stage=stage).values_list("uri", flat=True) for stage in (3, 5))
        return [{uri.removeprefix(self.town.origin) for uri in each} for each in uris]

    def result(self):
        files = {
            re.sub(r"job-\d+", "job", str(path.relative_to(self.out))): path.read_bytes()
            for path in sorted(self.out.rglob("*"), key=lambda path: (len(str(path)), path))
            if path.is_file() and path.name != "export.json"
        }
        plan = SiteMigration.objects.get(site__project=self.project, target=self.planning["target"])
        rows = [row[2:] for row in plan.addresses.order_by("id").values_list()]
        stored = {uri: (each.content, each.metadata) for uri, each in documents(self.project).items()}
        return {**files, "the account": plan.account, "the rows": rows, "the documents": stored}


@pytest.fixture
def town(request):
    town = Town(random.Random(getattr(request, "param", 0)))
    yield town
    town.stop()


@pytest.fixture
def migration(transactional_db, town, tmp_path):
    migration = Migration("town", town, tmp_path)
    migration.redone()
    return migration


class Changes:
    """Each method changes something for both migrations, and may return how the next ones are to be run."""

    def __init__(self, town, both, monkeypatch):
        self.town, self.dice, self.both, self.patch = town, town.dice, both, monkeypatch.setattr
        self.sites = Site.objects.all()

    def _page(self, **kind):
        return self.town.pages[self.town.some_path(**kind)]

    def _word(self):
        return f"{self.dice.choice(WORDS)}{self.dice.randrange(100)}"

    def _url(self, **kind):
        return self.town.origin + self.town.some_path(**kind)

    def _some_file(self):
        record = orjson.loads((self.both[0].out / ".cpf/export.json").read_bytes())
        name = self.dice.choice([name for name in record["files"] if re.search("[-_]\\d|png|wordpress|json", name)])
        return [each.out / name for each in self.both if (each.out / name).exists()]

    def nothing(self):
        pass

    def text(self):
        self._page().text = prose(self._word())

    def title(self):
        self._page().title = self._word().title()

    def section_title(self):
        self.town.pages[self.dice.choice(["/", "/harbour/", "/school/"])].title = self._word().title()

    def anchors(self):
        for page in self.dice.sample(list(self.town.pages.values()), 4):
            page.anchor = "less" if page.anchor == "more" else "more"

    def post_date(self):
        self._page(posts=True).date = self.town.some_date()

    def tag_and_author(self):
        page = self._page(posts=True)
        page.tag, page.author = self.dice.choice(WORDS[:4]).title(), self._word()

    def new_page(self):
        self.town.add(is_post=False)

    def new_post(self):
        self.town.add(is_post=True)

    def dead_link_comes_alive(self):
        if not self.town.pages.pop("/harbour/soon.html", None):
            self.town.pages["/harbour/soon.html"] = Page("Soon", prose("soon"))

    def page_gone(self):
        del self.town.pages[self.town.some_path(posts=False)]

    def page_renamed(self):
        old = self.town.some_path()
        new = self.town.renamed[old] = old.replace(".html", "-1.html")
        self.town.pages[new] = self.town.pages.pop(old)

    def page_gone_and_back(self):
        page = self.town.pages.pop(path := self.town.some_path())
        self.town.put_up()
        for each in self.both:
            each.redone()
        self.town.pages[path] = page

    def comment(self):
        self._page(posts=True).comment = self.town.some_path()

    def picture_gone_or_back(self):
        if not self.town.files.pop("/quay.png", None):
            self.town.files["/quay.png"] = "quay"

    def footer(self):
        self.town.footer = f"Written by the {self._word()}"

    def picture(self):
        self.town.files["/pier.png"] = self._word()

    def old_menu(self):
        self.town.menu = ["/", *self.dice.sample(["/harbour/", "/school/", "/news/"], 2)]

    def own_menu(self):
        self.sites.update(own_menu=[{"title": self._word(), "url": self._url()}])
        return {"offline": True}

    def template(self):
        removed = self.dice.choice([".lead", "h2", "img"])
        PageTemplate.objects.update(own_rules={"content": ["main"], "remove": [removed]})
        return {"offline": True}

    def kept_block(self):
        self.sites.update(kept_blocks=[self.dice.choice(["#foot", "#next"])])
        return {"offline": True}

    def drop(self):
        return {"offline": True, "decisions": f"{self._url()},drop,"}

    def drop_picture(self):
        return {"offline": True, "decisions": f"{self.town.url}quay.png,{self.dice.choice(['drop', 'keep'])},"}

    def move(self):
        return {"offline": True, "decisions": f"{self._url()},keep,/{self._word()}/{self._word()}/"}

    def merge(self):
        return {"offline": True, "decisions": f"{self._url()},merge,{self.town.url}school/"}

    def dropped_and_restored(self):
        url = self._url()
        for each in self.both:
            each.redone(decisions=f"{url},drop,\n/school/,keep,")
        return {"offline": True, "decisions": f"{url},keep,"}

    def another_target_saw_the_change_first(self):
        self.title()
        self.town.put_up()
        for each in self.both:
            usual = each.planning
            each.planning = {"folder": f"{each.out}-other", "target": "hugo" if usual["target"] == "html" else "html"}
            each.redone()
            each.planning = usual
        return {"offline": True}

    def _planning(self, **options):
        for each in self.both:
            each.planning |= options

    def site_name(self):
        self._planning(site_name=self._word())

    def site_url(self):
        self._planning(site_url=f"https://new.example/{self._word()}/")

    def media_url(self):
        self._planning(media_url=f"https://media.example/{self._word()}/")

    def layout(self):
        layout = f"<title>{self._word()}</title>{{{{ neighbours }}}}{{{{ menu }}}}{{{{ trail }}}}{{{{ content }}}}"
        for each in self.both:
            resources.save_resource(each.project, "layout.html", layout.encode())
        self._planning(layout="layout.html")

    def _own_step(self, before, own):
        for each in self.both:
            each.own_steps[before] = own

    def step_in_extraction(self):
        self._own_step("survey-page", step("set-metadata", id="early", name="ward", value=self._word()))

    def step_in_writing(self):
        self._own_step("write-page", step("replace-text", id="late", text="harbour", replacement=self._word()))

    def library(self):
        save_library("marks", LIBRARY.format(pure=True, value=repr(self._word())), "test")
        self._own_step("classify", step("mark"))

    def document_edited(self):
        url, author = self._url(), self._word()
        for each in self.both:
            if old := Version.objects.current(each.project).at(url).first():
                old.metadata |= {"description": author}
                repository.commit(each.project.pk, [Write.restoring(old)])
        return {"offline": True}

    def upgrade(self):
        version = self._word()
        self.patch(receipts, "code_digest", lambda: version)
        self.patch(html, "_FROM_DISK", version)
        self.patch(hugo, "_front_matter", lambda values: f"{version} {values}")
        self.patch(survey, "MAX_SUMMARY", self.dice.randrange(30, 200))

    def file_edited(self):
        for path in self._some_file():
            path.write_text("By hand")

    def file_deleted(self):
        for path in self._some_file():
            path.unlink()

    def folder_deleted(self):
        for each in self.both:
            shutil.rmtree(each.out)

    def killed_and_taken_back(self):
        """A run dies before it publishes or on the way, and the change that it was writing is then taken back."""
        page, moves = self.town.pages["/school/"], self.dice.choice([0, 2, 4])
        title, page.title = page.title, self._word()
        self.town.put_up()
        for each in self.both:
            with _dying_after(moves):
                each.run()
        page.title = title


@contextmanager
def _dying_after(moves):
    move, numbers = folder._move, count()

    def dying(source, to):
        if next(numbers) >= moves:
            raise OSError(5, "Input/output error")
        move(source, to)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "_move", dying)
        yield


CHANGES = [name for name in vars(Changes) if not name.startswith("_")]
# Each of these makes every page be done again, and so would hide a fault in a change that came with it.
SWEEPING = ("own_menu", "template", "kept_block", "site_name", "site_url", "layout", "library", "upgrade")
SWEEPING += (
    "old_menu",
    "section_title",
    "step_in_extraction",
    "step_in_writing",
    "folder_deleted",
    "footer",
    "media_url",
)


def rounds(dice):
    """Return every change, in groups that one migration follows."""
    small = dice.sample(sorted({*CHANGES} - {*SWEEPING}), len(CHANGES) - len(SWEEPING))
    groups = [*chunks(small, 3), *([name] for name in SWEEPING)]
    return dice.sample(groups, len(groups))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "town", "most"),
    [("html", 1, None), ("hugo", 2, 5), ("wordpress", 3, 4), ("json", 4, 3)],
    indirect=["town"],
)
def test_after_any_change_the_result_is_that_of_doing_everything(
    town, tmp_path, monkeypatch, transactional_db, target, most
):
    quick, thorough = both = [Migration(name, town, tmp_path, target) for name in ("quick", "thorough")]
    for each in both:
        Site.objects.create(project=each.project, start_url=town.url, created_at="2024-05-06T07:08:09Z")
        each.redone()
    changes, spared = Changes(town, both, monkeypatch), 0
    for names in rounds(town.dice)[:most]:
        ways = [getattr(changes, name)() or {} for name in names]
        how = {"offline": all(each.get("offline") for each in ways)}
        # A file whose every row is about a URL that the crawl has not met would be refused.
        how["decisions"] = next((f"{each['decisions']}\n/school/,keep," for each in ways if "decisions" in each), "")
        town.put_up()
        Receipt.objects.filter(project=thorough.project).delete()
        (_, some), (_, everything) = quick.redone(**how), thorough.redone(**how)
        ours, theirs = quick.result(), thorough.result()
        for key in sorted({*ours, *theirs}):
            assert ours.get(key) == theirs.get(key), f"{key} differs after {names}"
        spared += some < everything
    assert spared


def test_only_what_a_change_touches_is_done_again(migration, town):
    assert migration.redone() == [set(), set()]

    path = town.some_path(posts=False)
    town.pages[path].text = prose("new")
    town.put_up()
    assert migration.redone()[1] == {path}

    (migration.out / "site/school/index.html").unlink()
    assert migration.redone(offline=True) == [set(), {"/school/"}]

    extracted, written = migration.redone(offline=True, decisions=f"{town.origin}{path},drop,")
    linking = {other for other, page in town.pages.items() if path in {*(each.split("#")[0] for each in page.links)}}
    assert not extracted and linking - {path} < written < town.pages.keys() - {path}

    retention.purge(migration.project, keep_versions=1)
    assert migration.redone(offline=True) == [set(), set()]
    receipts.void_receipts(migration.project.pk)
    assert migration.redone(offline=True)[0] >= town.pages.keys()


@pytest.mark.parametrize("pure", [True, False])
def test_a_users_step_sees_every_page_again_unless_it_says_that_it_is_pure(transactional_db, town, tmp_path, pure):
    save_library("marks", LIBRARY.format(pure=pure, value=1), "test")
    migration = Migration("town", town, tmp_path)
    migration.own_steps["classify"] = step("mark")
    first = migration.redone()[0]
    assert migration.redone(offline=True) == [set() if pure else first, set()]


def test_a_page_is_extracted_again_when_its_record_in_the_cms_changes(migration, town):
    site = Site.objects.get()
    save_records(site.pk, [Record(f"{town.url}school/", {}, "<p>As the CMS has it</p>")])
    assert migration.redone(offline=True)[0] == {"/school/"}


def test_a_lookup_table_is_read_again_when_the_region_changes(transactional_db, town, tmp_path, settings):
    migration = Migration("town", town, tmp_path)
    resources.save_resource(migration.project, "wards.csv", "from,to\nen,Łeba\n".encode("cp1250"))
    migration.own_steps["survey-page"] = step("map-metadata", name="language", to="ward", table="wards.csv")
    wards = []
    for settings.CPF_REGION in ("uk", "pl"):
        migration.redone()
        wards.append(documents(migration.project)[town.url].metadata["ward"])
    assert wards[0] != wards[1] == "Łeba"


def test_a_page_that_shows_another_is_always_done_again(transactional_db, town, tmp_path):
    town.pages["/"].links.append("/frames.html")
    town.put_up()
    town.routes["/frames.html"] = Reply('<title>Frames</title><frameset><frame name="main" src="/school/"></frameset>')
    migration = Migration("town", town, tmp_path)
    migration.redone()
    assert migration.redone(offline=True)[0] == {"/frames.html"}


def test_a_page_that_comes_out_as_it_was_is_not_written_again(migration, town, monkeypatch):
    before, staged, run = migration.result(), [], PublishExport.run

    def listing(task, project):
        staged.extend(path.read_text() for path in migration.out.glob(".cpf/staging-*/files/**/*.*"))
        run(task, project)

    monkeypatch.setattr(PublishExport, "run", listing)
    receipts.void_receipts(migration.project.pk)
    assert migration.redone(offline=True)[1] >= town.pages.keys() and not staged
    assert migration.result()["site/school/index.html"] == before["site/school/index.html"]
    migration.planning["site_name"] = "Another name"
    migration.redone(offline=True)
    assert len(staged) >= len(town.pages)


@pytest.mark.parametrize("is_redone", [False, True])
def test_a_file_that_goes_while_the_job_runs_fails_the_job(migration, monkeypatch, is_redone):
    run = PublishExport.run
    if is_redone:
        receipts.void_receipts(migration.project.pk)

    def deleting(task, project):
        (migration.out / "site/school/index.html").unlink(missing_ok=True)
        run(task, project)

    monkeypatch.setattr(PublishExport, "run", deleting)
    assert "site/school/index.html was deleted while the job was under way" in migration.run(offline=True).error


def test_a_file_that_a_killed_run_put_in_place_is_not_taken_for_the_one_that_it_replaced(migration):
    page = migration.out / "site/harbour/index.html"
    before = page.read_bytes()
    for name, moves in (("Another name", 9), ("Ottermouth", 0)):
        migration.planning["site_name"] = name
        with _dying_after(moves):
            assert migration.run(offline=True).status == "failed"
    assert page.read_bytes() != before
    migration.redone(offline=True)
    assert page.read_bytes() == before


def test_pages_that_an_earlier_version_staged_are_published_with_their_accounts(migration, monkeypatch):
    before, process = migration.result(), WritePage.process

    def with_no_receipt(task, item):
        process(task, item)
        item.origin |= {"account": account} if (account := task.job.kept.note.get("account")) else {}
        task.job.kept.note.clear()

    monkeypatch.setattr(WritePage, "process", with_no_receipt)
    shutil.rmtree(migration.out)
    migration.redone(offline=True)
    assert migration.result() == before


def test_a_run_that_lacks_an_option_of_the_last_one_says_so(migration):
    def notices(**how):
        migration.redone(offline=True, **how)
        return SiteMigration.objects.get().notices

    migration.planning["include_private"] = True
    assert notices(decisions=f"{migration.town.url},keep,") == []
    del migration.planning["include_private"]
    assert notices() == [
        "The last run had options that this one lacks: plan-addresses.include_private. Repeat those that should hold."
    ]
