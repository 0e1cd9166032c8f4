import secrets
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.db import models

from projects.models import Project
from projects.roles import Access
from projects.scope import ScopedManager


class Member(models.Model):
    """A user's role in one project."""

    class Role(models.TextChoices):
        VIEWER = "viewer"
        OPERATOR = "operator"
        DESIGNER = "designer"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)

    objects = ScopedManager["Member"]()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_user")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


class Token(models.Model):
    """A user's key to the API. Only its hash is kept; it is random enough that the hash needs no salt."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="What it is for, so that you know which one to revoke.")
    prefix = models.CharField(max_length=10, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    used_at = models.DateTimeField(null=True, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="tokens")
    read_only = models.BooleanField("only for reading", default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    def limit(self, access: Access) -> Access:
        """Return what is left of its user's access."""
        access = access.only_in(self.project_id) if self.project_id else access
        return access.only_reading() if self.read_only else access

    @staticmethod
    def digest_of(key: bytes) -> str:
        return sha256(key).hexdigest()

    @classmethod
    def issue(cls, user: Any, name: str, **fields: Any) -> str:
        """Save a new token and return its key, which cannot be had again."""
        key = f"cpf_{secrets.token_hex(24)}"
        cls.objects.create(user=user, name=name, prefix=key[:10], digest=cls.digest_of(key.encode()), **fields)
        return key
