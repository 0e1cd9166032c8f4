"""The WordPress that a job publishes to, and what it has so far."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path
from typing import Any, Self

from pipelines.http.urls import origin_of
from pipelines.sdk import ItemError, JobContext, JobError
from pipelines.websites.export.publishing.client import Json, WordPressClient
from pipelines.websites.export.publishing.contents import replace_addresses
from pipelines.websites.export.publishing.published import Published
from pipelines.websites.models import Site


@dataclass
class SiteFacts:
    home: str
    identity: str  # It differs for a new installation at the same address.
    hours_ahead: float  # Of UTC.
    types: dict[str, str]  # Like `taxonomies`, the route of each.
    taxonomies: dict[str, str]

    @classmethod
    def of(cls, client: WordPressClient) -> Self:
        site = client.examine()
        types, taxonomies = (
            {slug: f"{each.get('rest_namespace') or 'wp/v2'}/{each['rest_base']}" for slug, each in found.items()}
            for found in (client.get("wp/v2/types"), client.get("wp/v2/taxonomies"))
        )
        home, identity = f"{site['home'].rstrip('/')}/", f"{client.address.partition('//')[2]} {site['installed']}"
        return cls(home, identity, float(site["gmt_offset"] or 0), types, taxonomies)


class Destination:
    """`options` are those of `export-selector`, and `known` is `site` as an earlier step learnt it."""

    def __init__(self, options: Mapping[str, Any], job: JobContext, known: Json | None) -> None:
        if not (old_site := Site.objects.filter(project=job.project.id).first()):
            raise JobError(f"The project {job.project.name!r} has migrated no site, so it has nothing to publish.")
        self.old_site = old_site
        self.folder: Path = options["folder"]
        self.client = WordPressClient(options, job)
        self.site = SiteFacts(**known) if known else SiteFacts.of(self.client)
        self.published = Published(old_site.pk, self.site.identity, self.client, overwrite=options["overwrite"])

    def close(self) -> None:
        self.client.close()

    def required_id(self, name: str) -> int:
        """Return the id of the page that something belongs to, or 0 if it names none."""
        id = self.published.id_of(name)
        if name and not id:
            raise ItemError("The page that it belongs to is not in WordPress.")
        return id

    def address_of(self, name: str) -> str:
        """Return the address that WordPress gave, less its host if that is the site's own. Empty if it has none."""
        url, origin = row.url if (row := self.published.get(name)) else "", origin_of(self.site.home)
        return url.removeprefix(origin) if url.startswith(f"{origin}/") else url

    def relinked(self, content: str, links: Mapping[str, str]) -> str:
        """Return content with the real address of each link. `links` names what is at each planned one."""
        real = {written: self.address_of(name) for written, name in links.items()}
        return replace_addresses(content, lambda written: escape(real.get(written) or "") or written)

    def local_time(self, values: Json, name: str) -> datetime:
        """Return the old site's local time, which dated addresses are made of, unless WordPress would wait for it."""
        ahead, local = timedelta(hours=self.site.hours_ahead), datetime.fromisoformat(values[name])
        is_past = local < datetime.now(UTC).replace(tzinfo=None) + ahead
        return local if is_past else datetime.fromisoformat(values[f"{name}_gmt"]) + ahead
