"""Saving a project's resources, properties and secrets."""

import re
from collections.abc import Mapping

from django.db import transaction

from projects import blobs
from projects.credentials import has_password
from projects.db.storable import storable_text
from projects.encryption import encrypt
from projects.errors import CpfError
from projects.models import Project, Resource, Secret
from projects.models.project import lock_project_row, valid_name


@transaction.atomic
def save_resource(project: Project, name: str, content: bytes) -> Resource:
    if not 0 < len(name) <= 255:
        raise CpfError("A resource's name has 1 to 255 characters.")
    lock_project_row(project.pk)
    digest = blobs.digest_of(content)
    blobs.save(project.pk, {digest: content})
    fields = {"digest": digest, "size": len(content)}
    return Resource.objects.update_or_create(project=project, name=storable_text(name), defaults=fields)[0]


@transaction.atomic
def set_properties(project: Project, values: Mapping[str, str | None]) -> None:
    """Set some properties, and remove those given as None."""
    for name, value in values.items():
        check_name("property", name)
        if value != project.properties.get(name) and has_password(str(value)):
            raise CpfError(f"The property {name} has a password in its address. Save that as a secret instead.")
    lock_project_row(project.pk)
    project.refresh_from_db(fields=["properties"])
    merged = {**project.properties, **values}
    project.properties = {name: storable_text(str(value)) for name, value in merged.items() if value is not None}
    project.save(update_fields=["properties"])


def save_secret(project: Project, name: str, host: str, value: str) -> Secret:
    """Save a secret.

    The value must be given again with each host, so nobody can redirect a secret that they do not know.
    """
    check_name("secret", name)
    host = host.strip().lower().rpartition("://")[2].partition("/")[0]
    if not 0 < len(host) <= 260 or not value:
        raise CpfError("A secret needs a value, and the host that it may be sent to.")
    secret = Secret.objects.filter(project=project, name=name).first() or Secret(project=project, name=name)
    secret.host, secret.sealed = storable_text(host), encrypt(value)
    secret.save()
    return secret


def check_name(what: str, name: str) -> None:
    if len(name) > 100 or not re.match(valid_name.regex, name):
        raise CpfError(f"{name[:100]!r} cannot name a {what}. {valid_name.message}")
