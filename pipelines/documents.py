"""A document as commands and the API show it."""

from collections.abc import Sequence
from typing import Any

from pipelines.models.triggers import states_of
from projects.models import Version


def describe_versions(versions: Sequence[Version]) -> list[dict[str, Any]]:
    states = states_of([version.document_id for version in versions])
    return [
        {
            "uri": version.document.uri,
            "media_type": version.media_type,
            "version": version.number,
            "size": version.size,
            "metadata": version.metadata,
            "collections": version.collections,
            "states": states.get(version.document_id, {}),
            "origin": version.document.origin,
        }
        for version in versions
    ]
