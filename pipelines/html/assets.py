"""A project's stored stylesheets and images, for showing a page in a frame that can fetch nothing."""

import re
from base64 import b64encode
from functools import cache

from pipelines.http.urls import resolve
from pipelines.sdk import Item, Project

IMPORT = re.compile(r"""@import\s+(?:url\(\s*)?["']?([^"')\s;]+)[^;]*;?""", re.IGNORECASE)


class Assets:
    """Hands them out until `room` bytes or `most` files have gone into the page."""

    def __init__(self, project: Project, room: int, most: int) -> None:
        self._stored = cache(lambda url: next(project.load([url]), None))
        self.room, self.most = room, most

    def sheet(self, base: str, reference: str) -> Item | None:
        return self._take(base, reference, "text/css")

    def image(self, base: str, reference: str) -> str | None:
        """As a data URL."""
        if reference.startswith("data:image/"):
            return reference
        image = self._take(base, reference, r"image/[\w.+-]+")
        return f"data:{image.media_type};base64,{b64encode(image.content).decode()}" if image else None

    def _take(self, base: str, reference: str, media_types: str) -> Item | None:
        url = resolve(base, reference.strip()) if self.most else None
        item = self._stored(url) if url else None
        if not (item and re.fullmatch(media_types, item.media_type)):
            return None
        self.most -= 1
        if len(item.content) > self.room:
            return None
        self.room -= len(item.content)
        return item
