"""What a written page follows from in the plan, so that it is only written again if one of these has changed."""

from operator import attrgetter
from typing import Any
from uuid import uuid4

from pipelines.engine.receipts import digest_of
from pipelines.websites.export.targets import Target
from pipelines.websites.models import MappedUrl

# No written page shows these columns. Any other counts, also one that is added later.
_UNSHOWN = {"id", "migration_id", "change", "links", "position", "referrers", "review", "version"}
_OWN = [field.attname for field in MappedUrl._meta.fields if field.attname not in _UNSHOWN]
_to_itself = attrgetter(*_OWN)
_to_others = attrgetter(*(name for name in _OWN if name not in ("digest", "measures")))


class _Watched(dict[str, MappedUrl]):
    """Rows by URL, which notes each URL that it is asked for, whether or not it has it."""

    def __init__(self, rows: dict[str, MappedUrl], asked: set[str]) -> None:
        super().__init__(rows)
        self.note = asked.add

    def get(self, url: str, default: Any = None) -> Any:
        self.note(url)
        return dict.get(self, url, default)

    def __getitem__(self, url: str) -> MappedUrl:
        self.note(url)
        return dict.__getitem__(self, url)

    def __contains__(self, url: Any) -> bool:
        self.note(url)
        return dict.__contains__(self, url)


class _Answers(dict[str, str]):
    """A digest of what the plan has under each URL, old or new."""

    def __init__(self, site: Target) -> None:
        self.by_source, self.by_target = site.by_source, site.by_target

    def __missing__(self, url: str) -> str:
        old, new = self.by_source.get(url), self.by_target.get(url)
        if new and not old and self.by_source[new.source_url] is new:
            self[url] = answer = self[new.source_url]
        else:
            self[url] = answer = digest_of((old and _to_others(old), new and _to_others(new)))[:16]
        return answer


class PageInputs:
    """Watches which URLs the steps look up in a planned site. The target itself says what else its pages show."""

    def __init__(self, site: Target) -> None:
        self.site, self._answers, self._asked = site, _Answers(site), set[str]()
        site.by_source, site.by_target = _Watched(site.by_source, self._asked), _Watched(site.by_target, self._asked)

    def take_asked(self) -> str:
        """Return the URLs that have been looked up since the last call, one to a line."""
        asked = "\n".join(self._asked)
        self._asked.clear()
        return asked

    def unwatched(self) -> Target:
        """Stop watching, and return the site."""
        self.site.by_source, self.site.by_target = self._answers.by_source, self._answers.by_target
        return self.site

    def shared(self) -> object:
        """Return, as JSON, what every page follows from."""
        return self.site.frame() if "frame" in vars(type(self.site)) else uuid4().hex

    def of(self, url: str, asked: str) -> object:
        """Return, as JSON, a page's row, its surroundings, and the present answer for each URL that it looked up."""
        if not (row := self._answers.by_source.get(url)):
            return None
        around = self.site.surroundings(row) if row.is_page and row.is_written else None
        return _to_itself(row), around, "".join(map(self._answers.__getitem__, asked.split("\n")))
