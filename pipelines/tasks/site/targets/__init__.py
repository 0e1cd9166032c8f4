"""The kinds of site that a migration can write. They differ only in these writers."""

from pipelines.tasks.site.targets.base import Target
from pipelines.tasks.site.targets.html import Html
from pipelines.tasks.site.targets.hugo import Hugo
from pipelines.tasks.site.targets.wordpress import WordPress

TARGETS: dict[str, type[Target]] = {"html": Html, "hugo": Hugo, "wordpress": WordPress}

__all__ = ["TARGETS", "Target"]
