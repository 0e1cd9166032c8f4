import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from projects.roles import Role, role_of
from tests.support.console import Console

PASSWORD = "lock-keeper-7"


@pytest.fixture
def admin(user_in):
    return Console(user_in("superuser"))


def log_in(name, password=PASSWORD):
    return Client().post("/admin/login/", {"username": name, "password": password})


def test_the_groups_exist_after_migrating(transactional_db):
    assert set(Group.objects.values_list("name", flat=True)) == {"Viewer", "Operator", "Designer"}


def test_a_new_user_logs_in_with_a_role_and_no_staff_flag(admin):
    admin.submit("/users/new/", {"username": "night-shift", "new_password": PASSWORD, "role": "Operator"})
    user = User.objects.get(username="night-shift")
    assert (role_of(user), user.is_staff) == (Role.OPERATOR, False)
    assert log_in("night-shift").url == "/"


def test_a_user_with_no_role_is_told_so(user_in):
    user_in("nobody")
    assert b"no role yet" in log_in("nobody", "password").content


def test_a_lower_role_replaces_the_higher_and_keeps_the_password(admin, user_in):
    user = user_in("Designer")
    admin.submit(f"/users/{user.pk}/", {"role": "Viewer"})
    assert role_of(User.objects.get(pk=user.pk)) == Role.VIEWER
    assert log_in("designer", "password").url == "/"


def test_a_weak_password_is_refused(admin):
    assert "too common" in admin.submit("/users/new/", {"username": "guest", "new_password": "password"}).text


def test_a_superuser_can_delete_others_but_cannot_lock_themselves_out(admin, user_in):
    me, other = User.objects.get(), user_in("Viewer")
    admin.submit(f"/users/{me.pk}/", {"role": "Viewer", "is_active": None, "new_password": PASSWORD})
    assert "cannot delete your own" in admin.post(f"/users/{me.pk}/delete/").text
    admin.post(f"/users/{other.pk}/delete/")
    assert role_of(User.objects.get()) == Role.SUPERUSER


def test_anyone_changes_their_own_password_and_stays_logged_in(user_in):
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "has been changed" in Console(user_in("Viewer")).post("/password/", old_password="password", **new).text
    assert log_in("viewer").url == "/"
