import secrets
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.db import models


class Token(models.Model):
    """A user's key to the API. Only its hash is kept; it is random enough that the hash needs no salt."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="What it is for, so that you know which one to revoke.")
    prefix = models.CharField(max_length=10, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @staticmethod
    def digest_of(key: bytes) -> str:
        return sha256(key).hexdigest()

    @classmethod
    def issue(cls, user: Any, name: str, **fields: Any) -> str:
        """Save a new token and return its key, which cannot be had again."""
        key = f"cpf_{secrets.token_hex(24)}"
        cls.objects.create(user=user, name=name, prefix=key[:10], digest=cls.digest_of(key.encode()), **fields)
        return key
