from collections.abc import Callable
from itertools import count
from typing import Any, Self

from django.core.validators import RegexValidator
from django.db import connection, models
from django.utils.text import slugify

from projects.db.bulk import query
from projects.encryption import decrypt
from projects.errors import CpfError, ForbiddenError, NotFoundError
from projects.scope import ScopedManager, current_scope

valid_name = RegexValidator(r"^[\w.-]+\Z", "Use only letters, digits, dots, hyphens and underscores.")


def free_name(stem: str, is_taken: Callable[[str], bool], separator: str = " ") -> str:
    """Return the stem, or else the first free one of `stem 2`, `stem 3` and so on.

    A long stem is cut, to fit 200 letters.
    """
    names = (stem if number == 1 else f"{stem[:190]}{separator}{number}" for number in count(1))
    return next(name for name in names if not is_taken(name))


class Project(models.Model):
    """A body of content."""

    name = models.CharField(max_length=200, unique=True)
    slug = models.SlugField(max_length=80, unique=True, editable=False)
    description = models.TextField(blank=True)
    properties = models.JSONField(default=dict, blank=True, help_text="Values that options use as ${project.NAME}.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ScopedManager["Project"]()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.slug:
            stem = slugify(self.name.replace(".", "-"))[:70] or "project"
            self.slug = free_name(stem, lambda slug: Project.objects.filter(slug=slug).exists(), "-")
        super().save(*args, **kwargs)

    @classmethod
    def named(cls, name: str, *, create: bool = False) -> Self:
        """Return the project with this name, or else with this slug."""
        if found := cls.objects.filter(name=name).first() or cls.objects.filter(slug=name).first():
            return found
        if not create:
            raise NotFoundError(f"There is no project named {name!r}.")
        if (scope := current_scope()) and scope.projects is not None:
            raise ForbiddenError(f"You design no project named {name!r}, and cannot create one. Name one of yours.")
        if not 0 < len(name.strip()) <= 200:
            raise CpfError("A project's name has 1 to 200 characters.")
        return cls.objects.get_or_create(name=name)[0]


def lock_project_row(project_id: int) -> None:
    """Make other writers of the project wait for this transaction.

    Whatever changes a project's documents, jobs or items calls this first. With one lock there is no deadlock.
    SQLite's immediate transactions already exclude each other.
    """
    if connection.vendor == "postgresql":
        query("SELECT 1 FROM projects_project WHERE id = %s FOR NO KEY UPDATE", [project_id])


class Secret(models.Model):
    """A credential, encrypted with the secret key, and the one host that it may be sent to."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="secrets")
    name = models.CharField(max_length=100, validators=[valid_name])
    host = models.CharField(max_length=260, help_text="Such as example.org, or example.org:8443 for another port.")
    sealed = models.TextField(editable=False)

    objects = ScopedManager["Secret"]()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="secret_name")]

    def __str__(self) -> str:
        return self.name

    def decrypt(self) -> str:
        return decrypt(self.sealed, f"The secret {self.name!r}")


class Resource(models.Model):
    """A file that steps use, such as a stylesheet or a lookup table. Its bytes are the blob with its digest."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="resources")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, editable=False)
    size = models.BigIntegerField(editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    objects = ScopedManager["Resource"]()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="resource_name")]

    def __str__(self) -> str:
        return self.name
