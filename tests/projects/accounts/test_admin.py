import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from projects.accounts.models import Token
from projects.roles import Role, role_of
from tests.support.console import Console, admin_url

PASSWORD = "lock-keeper-7"


@pytest.fixture
def admin(user_in):
    return Console(user_in("superuser"))


def log_in(name, password=PASSWORD):
    return Client().post("/admin/login/", {"username": name, "password": password})


def test_the_groups_exist_after_migrating(transactional_db):
    assert set(Group.objects.values_list("name", flat=True)) == {"Viewer", "Operator", "Designer"}


def test_a_new_user_logs_in_with_a_role_and_no_staff_flag(admin):
    admin.submit(admin_url("add", User), {"username": "night-shift", "new_password": PASSWORD, "role": "Operator"})
    user = User.objects.get(username="night-shift")
    assert (role_of(user), user.is_staff) == (Role.OPERATOR, False)
    assert log_in("night-shift").url == "/"


def test_a_user_with_no_role_is_told_so(user_in):
    user_in("nobody")
    assert b"no role yet" in log_in("nobody", "password").content


def test_a_lower_role_replaces_the_higher_and_keeps_the_password(admin, user_in):
    user = user_in("Designer")
    admin.submit(admin_url("change", user), {"role": "Viewer"})
    assert role_of(User.objects.get(pk=user.pk)) == Role.VIEWER
    assert log_in("designer", "password").url == "/"


def test_a_weak_password_is_refused(admin):
    assert "too common" in admin.submit(admin_url("add", User), {"username": "guest", "new_password": "password"}).text


def test_a_superuser_can_delete_others_but_cannot_lock_themselves_out(admin, user_in):
    me, other = User.objects.get(), user_in("Viewer")
    admin.submit(admin_url("change", me), {"role": "Viewer", "is_active": None, "new_password": PASSWORD})
    assert "cannot delete your own" in admin.post(admin_url("delete", me)).text
    admin.post(admin_url("delete", other))
    assert role_of(User.objects.get()) == Role.SUPERUSER


def test_anyone_changes_their_own_password_and_stays_logged_in(user_in):
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "has been changed" in Console(user_in("Viewer")).post("/password/", old_password="password", **new).text
    assert log_in("viewer").url == "/"


@pytest.mark.parametrize(("taken", "name"), [("editor", "Editor"), ("élise", "ÉLISE"), ("editor", "ｅditor")])
def test_a_name_that_differs_only_in_case_or_width_is_taken(admin, taken, name):
    User.objects.create_user(taken)
    shown = admin.submit(admin_url("add", User), {"username": name, "new_password": PASSWORD})
    assert f"already a user named {taken}" in shown.text


def test_two_such_names_from_before_can_still_be_edited(admin):
    User.objects.create_user("editor")
    admin.submit(admin_url("change", User.objects.create_user("Editor")), {"role": "Operator"})
    assert role_of(User.objects.get(username="Editor")) == Role.OPERATOR


def test_a_password_may_not_be_the_users_name(admin):
    given = {"username": "lock-keeper", "new_password": "lock-keeper"}
    assert "too similar" in admin.submit(admin_url("add", User), given).text
    new = dict.fromkeys(("new_password1", "new_password2"), "superuser1")
    assert "too similar" in admin.post("/password/", old_password="password", **new).text


@pytest.mark.parametrize("remedy", ["reset", "unlock"])
def test_a_lockout_is_shown_and_is_lifted_by_a_reset_or_a_button(admin, user_in, remedy):
    user = user_in("Viewer")
    log_in("viewer", "wrong")
    assert "Locked out" not in admin.get("/users/").text
    assert [log_in("viewer", "wrong").status_code for _ in range(4)][-1] == 429
    assert "Locked out" in admin.get("/users/").text
    if remedy == "reset":
        admin.submit(admin_url("change", user), {"new_password": PASSWORD})
    else:
        admin.post(f"/users/{user.pk}/unlock/")
    assert "Locked out" not in admin.get("/users/").text
    assert log_in("viewer", PASSWORD if remedy == "reset" else "password").url == "/"


def test_joining_a_group_replaces_the_role_that_a_user_had(admin, user_in):
    user = user_in("Designer")
    admin.submit(admin_url("change", Group.objects.get(name="Viewer")), {"members": [user.pk]})
    assert role_of(User.objects.get(pk=user.pk)) == Role.VIEWER
    assert admin.get("/users/", role="Viewer").all("tbody td:first-child") == ["designer"]
    assert "Gave the role Viewer" in admin.get(admin_url("history", user)).text


def test_a_token_is_shown_once_and_its_form_makes_no_second(user_in):
    console, path = Console(user_in("Viewer")), admin_url("add", Token)
    form = console.get(path).form({"name": "Backup", "days": 7})
    key = console.post(path, **form).tree.get_element_by_id("key").value
    assert Token.objects.get().digest == Token.digest_of(key.encode()) and Token.objects.get().expires_at
    again = console.post(path, **form).text
    assert "has been made already" in again and key not in again and Token.objects.count() == 1
