"""The dates of a WXR file."""

from datetime import UTC, datetime, time, timedelta
from zlib import crc32

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs

EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)


class Dates:
    """The importer knows an item by its title and date. So dates differ where titles agree, and never change."""

    def __init__(self, first_export: datetime) -> None:
        self.first_export = first_export
        # This is past in every time zone. A date in the future would leave a page unpublished.
        self.stand_in = first_export.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=2)
        self.used: set[tuple[str, datetime]] = set()

    def own(self, address: MappedUrl) -> datetime | None:
        """Return its own date, if that can be used. A page's may lie ahead, as an event's does, and a post's not."""
        date = _aware(address.entry.date)
        if address.is_post or date is None:
            return date
        return date if EARLIEST < date <= self.first_export else None

    def of(self, address: MappedUrl, title: str) -> dict[str, object]:
        date, name = self.own(address) or self.stand_in, slugs.slug(title)
        if date.time() == time.min:
            date += timedelta(seconds=crc32(address.target_url.encode()) % (1800 if address.is_post else 86_400))
        while (name, date.replace(tzinfo=None)) in self.used:
            date += timedelta(seconds=1)
        self.used.add((name, date.replace(tzinfo=None)))
        return self.spelled("wp:post_date", date)

    def of_comment(self, date: str, page: MappedUrl) -> dict[str, object]:
        return self.spelled("wp:comment_date", _aware(date) or self.own(page) or self.stand_in)

    def spelled(self, name: str, date: datetime) -> dict[str, object]:
        """Return the local date, which WordPress shows, and the universal one, by which it would schedule a post."""
        universal = date.astimezone(UTC) if EARLIEST < date < datetime.now(UTC) else self.stand_in
        return {name: date.isoformat(" ")[:19], f"{name}_gmt": universal.isoformat(" ")[:19]}


def _aware(text: str) -> datetime | None:
    date = datetime.fromisoformat(text) if text else None
    return date and date.replace(tzinfo=date.tzinfo or UTC)
