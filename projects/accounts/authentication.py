"""A token is sent as a bearer, or as the password of Basic. A user's real password never opens the API."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import OperationalError
from django.utils import timezone
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from projects.accounts.models import Token
from projects.roles import access_of

USE_PRECISION = timedelta(hours=1)  # A read should seldom have to wait for the database's writers.


class BearerToken(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Token] | None:
        scheme, _, key = authentication.get_authorization_header(request).partition(b" ")
        return _holder(key.strip()) if scheme.lower() == b"bearer" else None

    def authenticate_header(self, request: Request) -> str:
        # Some Basic clients send nothing until they are asked to.
        return 'Bearer realm="CPF", Basic realm="CPF"'


class BasicToken(authentication.BasicAuthentication):
    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return _holder(password.encode(), userid)


def _holder(key: bytes, username: str | None = None) -> tuple[Any, Token]:
    token = Token.objects.select_related("user").filter(digest=Token.digest_of(key), user__is_active=True).first()
    if not token or username not in (None, token.user.get_username()):
        raise AuthenticationFailed("The token is not valid. Make one in the console, or with `cpf token`.")
    now = timezone.now()
    if token.expires_at and token.expires_at <= now:
        raise AuthenticationFailed(f"The token expired on {token.expires_at:%Y-%m-%d}.")
    if not token.used_at or now - token.used_at > USE_PRECISION:
        with suppress(OperationalError):  # With the disk full, reading still works.
            Token.objects.filter(pk=token.pk).update(used_at=now)
    user: Any = token.user
    user.access = token.limit(access_of(user))
    return user, token
