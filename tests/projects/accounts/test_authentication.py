from base64 import b64encode
from datetime import timedelta

import pytest
from django.utils import timezone

from projects.accounts.models import Token

pytestmark = pytest.mark.databases


def status_with(client, authorization):
    return client.get("/api/v1/projects/", headers={"Authorization": authorization}).status_code


def basic(name, password):
    return f"Basic {b64encode(f'{name}:{password}'.encode()).decode()}"


def test_a_token_opens_the_api_as_a_bearer_or_with_its_users_name(api, client):
    assert status_with(client, f"Bearer {api.token}") == status_with(client, basic("designer", api.token)) == 200
    assert Token.objects.get().used_at


def test_nothing_else_does(api, client, user_in):
    user_in("Viewer")
    wrong = [basic("viewer", api.token), basic("designer", "password"), basic("\0", "\0"), "Basic ?", "Bearer"]
    for authorization in [*wrong, f"Bearer {api.token}0", f"Bearer {Token.objects.get().digest}", "Bearer é"]:
        assert status_with(client, authorization) == 401, authorization


def test_a_token_is_kept_only_as_a_hash(api):
    assert api.token[10:] not in str(list(Token.objects.values()))


def test_a_token_ends_at_its_expiry_and_with_its_user(api):
    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "expired" in api.get("projects/", 401)["error"]["message"]
    Token.objects.update(expires_at=None)
    user = Token.objects.get().user
    user.is_active = False
    user.save()
    api.get("projects/", 401)


def test_the_command_prints_a_token_alone_on_a_line(cpf, user_in, client):
    user_in("Viewer")
    (token,) = cpf("token", "viewer", "--days", 2).stdout.splitlines()
    assert status_with(client, f"Bearer {token}") == 200
    assert Token.objects.get().expires_at > timezone.now() + timedelta(days=1)
    assert "no active user named 'nobody'" in cpf("token", "nobody", status=2).stderr


def test_only_its_user_or_a_superuser_sees_and_revokes_a_token(api, client, user_in):
    token = Token.objects.get()
    client.force_login(user_in("Operator"))
    assert token.prefix not in client.get("/tokens/").text
    assert client.post(f"/admin/api/token/{token.pk}/delete/").status_code == 404
    client.force_login(user_in("superuser"))
    assert token.prefix in client.get("/tokens/").text
    client.post(f"/admin/api/token/{token.pk}/delete/")
    api.get("projects/", 401)


def test_a_console_session_writes_only_with_its_csrf_token(user_in, client):
    client.handler.enforce_csrf_checks = True
    client.force_login(user_in("Designer"))
    assert client.get("/api/v1/projects/").status_code == 200
    assert client.post("/api/v1/projects/", {"name": "Forged"}, "application/json").status_code == 403


def log_in(client, name, password, address="192.0.2.1"):
    return client.post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=address)


def test_five_wrong_passwords_block_that_name_from_that_address(client, user_in):
    user_in("Viewer"), user_in("Operator")
    assert [log_in(client, "viewer", "wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    refused = log_in(client, "viewer", "password")
    assert (refused.status_code, refused["Retry-After"]) == (429, "300")
    assert "blocked for 5 minutes" in refused.text
    assert log_in(client, "operator", "password").status_code == 302
    client.logout()
    assert log_in(client, "viewer", "password", "192.0.2.2").status_code == 302


def test_another_browsers_name_does_not_start_the_count_again(client, user_in):
    user_in("Viewer")
    for attempt in range(5):
        client.defaults["HTTP_USER_AGENT"] = f"Browser {attempt}"
        client.defaults["HTTP_X_FORWARDED_FOR"] = f"198.51.100.{attempt}"
        log_in(client, "viewer", "wrong")
    assert log_in(client, "viewer", "password").status_code == 429


@pytest.mark.parametrize("field", ["username", "password", "next"])
@pytest.mark.parametrize("text", ["a\0b", "x" * 5000], ids=["nul", "long"])
def test_odd_text_at_the_login_is_only_a_failed_login(client, transactional_db, field, text):
    assert client.post("/admin/login/", {"username": "a", "password": "b", field: text}).status_code == 200
