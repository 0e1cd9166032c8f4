"""The limits on a project's jobs outlast the members and tokens that set them."""

import pytest

from pipelines import retention
from pipelines.grants import Actor
from projects.accounts.members import remove_member, save_member
from projects.accounts.models import Token
from projects.accounts.users import save_user
from projects.errors import CpfError
from projects.models import Event, FormerAccess, Project
from tests.support import step
from tests.support.console import Console

pytestmark = pytest.mark.databases


@pytest.fixture
def reads_rival(project, put, run):
    """Whether a job follows a property, such as a member could have left, into another project."""
    put("/plans", "The rival's plans", into=Project.objects.create(name="Rival"))
    project.properties = {"from": "rival"}
    project.save()
    return lambda: not run(step("repository-selector", project="${project.from}"), actor=Actor("schedule")).error


@pytest.mark.parametrize("ending", ["removed", "demoted", "account deleted"])
def test_the_limits_stay_when_the_last_member_goes(ending, project, reads_rival, user_in, run):
    member = save_member(project, user_in("nobody").username, "designer")
    {
        "removed": lambda: remove_member(member),
        "demoted": lambda: save_member(project, "nobody", "viewer"),
        "account deleted": member.user.delete,
    }[ending]()
    assert not reads_rival()
    with pytest.raises(CpfError, match=r"since nobody could steer them\. A designer can lift this"):
        run(step("folder-selector", path="."), actor=Actor("schedule"))


@pytest.mark.parametrize("ending", ["revoked", "user demoted", "account deleted"])
def test_the_limits_stay_when_the_last_token_goes(ending, project, reads_rival, user_in):
    Token.issue(user := user_in("Operator"), "Script", project=project)
    {
        "revoked": Token.objects.all().delete,
        "user demoted": lambda: save_user(user, "Viewer"),
        "account deleted": user.delete,
    }[ending]()
    assert not reads_rival()


def test_what_the_member_could_read_stays_readable(project, reads_rival, user_in):
    member = save_member(project, user_in("nobody").username, "operator")
    save_member(project, "nobody", "designer")
    save_member(Project.named("Rival"), "nobody", "viewer")
    assert reads_rival()
    remove_member(member)
    assert reads_rival()


def test_only_a_designer_of_the_installation_lifts_them(project, reads_rival, user_in, console):
    page, lift = f"/projects/{project.slug}/", f"/projects/{project.slug}/lift-limits/"
    remove_member(save_member(project, user_in("nobody").username, "designer"))
    save_member(project, (colleague := user_in("Viewer")).username, "designer")
    assert "Lift the limits" not in Console(colleague).get(page).text
    Console(colleague).post(lift)
    assert not reads_rival() and "as nobody left them" in console.get(page).text
    assert "Lift the limits" not in console.post(lift).text
    assert reads_rival()
    assert Event.objects.filter(user="designer", action="lifted the limits left by nobody").exists()


def test_a_project_with_members_and_tokens_can_be_deleted(project, user_in):
    Token.issue(save_member(project, user_in("nobody").username, "designer").user, "Script", project=project)
    retention.delete_project(project)
    assert not (Project.objects.exists() or FormerAccess.objects.exists())
