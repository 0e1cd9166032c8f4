"""The kinds of site that a migration can write. They differ only in these writers."""

from pipelines.websites.export.targets.base import Target
from pipelines.websites.export.targets.html import Html
from pipelines.websites.export.targets.hugo import Hugo
from pipelines.websites.export.targets.wordpress import WordPress

TARGETS: dict[str, type[Target]] = {"html": Html, "hugo": Hugo, "wordpress": WordPress}

__all__ = ["TARGETS", "Target"]
