import pytest

from projects.resources import save_secret
from tests.support import step
from tests.support.loopback import Reply, Site

COMMANDS = ["/post.php?post=7&action=trash", "/node/7/delete", "/notes/delete/7", "/note_delete.php?id=7"]
PAGES = ["/help/delete", "/how-to-delete-a-note/", "/search?q=delete", "/?mode=published"]


@pytest.fixture
def site():
    home = Reply("".join(f'<a href="{path}">A link</a>' for path in COMMANDS + PAGES))
    site = Site({"/": home, **{path: Reply(f"<title>Page</title><p>About {path}") for path in COMMANDS + PAGES}})
    yield site
    site.stop()


def test_a_crawl_that_is_signed_in_follows_no_link_that_would_change_the_site(run, project, site):
    save_secret(project, "password", site.origin, "open sesame")
    job = run(step("web-selector", start_url=site.url, username="clerk", password="${secret.password}"))
    assert {each.path for each in site.asked} & {*COMMANDS, *PAGES} == set(PAGES)
    assert job.omissions.filter(reason="A link that would change the site").count() == len(COMMANDS)
