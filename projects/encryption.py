"""Encryption with the secret key, for what a copy of the database must not give away."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from projects.errors import CpfError


def encrypt(value: str) -> str:
    return _cipher().encrypt(value.encode(errors="replace")).decode()


def decrypt(sealed: str, what: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        raise CpfError(f"{what} was saved under another CPF_SECRET_KEY. Restore that key, or save it again.") from None


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("cpf.sealing", "", algorithm="sha256").digest()))
