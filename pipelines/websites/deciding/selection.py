"""The URLs that a person has chosen, by name, by section, by pattern or by a filter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet
from django.utils.encoding import uri_to_iri

from pipelines.http.urls import folder_of, is_index, origin_of, resolve
from pipelines.websites.crawler.routes import as_crawled, as_shown
from pipelines.websites.deciding.matching import decided_by
from pipelines.websites.models import MappedUrl, Reason, Site, SiteUrl
from pipelines.websites.planning.patterns import Patterns, as_pattern, lower_escapes
from projects.db.storable import storable_text, uri_key
from projects.errors import CpfError, NotFoundError
from projects.models import Project
from projects.search import among
from projects.wording import counted

_NO_CONTENT = frozenset({Reason.MACHINERY, Reason.UNWRITTEN})


def crawled_site(project: Project) -> Site:
    sites = Site.objects.filter(project=project, crawled_at__isnull=False).select_related("project")
    if not (site := sites.defer("reading").first()):
        raise NotFoundError(f"The project {project.name!r} has no crawl yet. Audit or migrate a site first.")
    return site


def latest_rows(site: Site) -> QuerySet[MappedUrl]:
    """Return the rows of the site's latest plan. Before the first export there are none."""
    return MappedUrl.objects.filter(migration=site.migrations.values_list("pk", flat=True).first() or 0)


def migrated_rows(site: Site) -> QuerySet[MappedUrl]:
    """Return the rows of the old URLs that the latest plan gives a page or a file of their own."""
    return latest_rows(site).filter(status=MappedUrl.Status.MIGRATED).exclude(source_url="")


def shown_path(site: Site, url: str) -> str:
    """Return the URL as a browser shows it, less the site's own host."""
    home = origin_of(site.start_url)
    return uri_to_iri(as_shown(url[len(home) :] if url.startswith(f"{home}/") else url))


def old_url(site: Site, written: str) -> str:
    """Return the URL of the site that a typed address or path names, or nothing.

    A path is tried on the host to which the start redirects too, and with a slash at its end. One that is stored wins.
    """
    text = as_crawled(storable_text(written.strip()))
    moved = site.urls.filter(key=uri_key(site.start_url)).values_list("location", flat=True).first()
    spelled = [url for base in filter(None, (site.start_url, moved)) if text and (url := resolve(base, text))]
    spelled += [*map(lower_escapes, spelled)]
    spelled += [f"{url}/" for url in spelled]
    known = dict(site.urls.filter(key__in=map(uri_key, spelled)).values_list("url", "location"))
    return text if text in known else min(filter(known.__contains__, spelled), key=lambda u: bool(known[u]), default="")


@dataclass
class Section:
    """A page with all that lies below it. `pattern` covers its folder on the old site, if that has anything."""

    url: str  # Empty for a folder that has no page of its own.
    pattern: str
    # What lies below it only on the new site, as pages that a query chooses do, with their folders from its own.
    others: dict[str, str] = field(default_factory=dict)


class Selection:
    """`named` has typed or ticked URLs and patterns, and `found` a filter's result.

    With `children`, each named URL stands for its section.
    """

    def __init__(self, site: Site, named: Sequence[str] = (), found: Sequence[str] = (), *, children: bool = False):
        self.site, self.found = site, list(found)
        self.urls, self.patterns, self.sections = list[str](), list[str](), list[Section]()
        named = [text for each in dict.fromkeys(named) if (text := storable_text(each.strip()))]
        known = set(among(site.urls.all(), "key", [*map(uri_key, named)]).values_list("url", flat=True))
        if rest := [each for each in named if each not in known]:
            known.update(among(latest_rows(site), "source_url", rest).values_list("source_url", flat=True))
            known.update(among(site.decisions.all(), "source", rest).values_list("source", flat=True))
        for written in named:
            self._add(written, written if written in known and "://" in written else old_url(site, written), children)
        if not (named or self.found):
            raise CpfError("No URL is chosen.")
        if children and self.found:
            raise CpfError("Children go with URLs that are named or ticked, and not with a filter's result.")

    def _add(self, written: str, url: str, children: bool) -> None:
        if "*" in written and not url:
            self.patterns.append(as_pattern(self.site.start_url, written))
        elif children and (section := self._section(url or resolve(self.site.start_url, written) or "", url)):
            self.sections.append(section)
        elif url:
            self.urls.append(url)
        else:
            raise CpfError(f"The site has no {written[:200]}. Give an old URL, its path, or a pattern such as /tag/*.")

    def _section(self, place: str, url: str) -> Section | None:
        pattern = ""
        if place and "?" not in place and "*" not in place:
            folder = folder_of(place) if is_index(place) else re.sub(r"\.\w+$", "", place) + "/"
            pattern = as_pattern(self.site.start_url, f"{folder}*")
            pattern = pattern if self.matching([pattern]).exists() else ""
        pages = migrated_rows(self.site)
        new = pages.filter(source_url=url).values_list("target_url", flat=True).first() or "" if url else ""
        below = pages.filter(target_url__startswith=new).exclude(source_url=url) if new.endswith("/") else pages.none()
        covers = Patterns([pattern]).find
        others = {
            source: re.sub("[^/]*/?$", "", target.removeprefix(new), count=1)
            for source, target in below.values_list("source_url", "target_url")
            if not covers(source)
        }
        return Section("" if covers(url) else url, pattern, others) if pattern or others else None

    def matching(self, patterns: Sequence[str]) -> QuerySet[SiteUrl]:
        """Return the URLs that the patterns decide. Those that redirect follow the page that they lead to."""
        urls = self.site.urls.filter(decided_by(self.site, "url", patterns), location="")
        return urls.exclude(reason__in=(Reason.PROBE, Reason.OTHER_HOST))

    @property
    def all_patterns(self) -> list[str]:
        return [*self.patterns, *(each.pattern for each in self.sections if each.pattern)]

    @property
    def single_urls(self) -> list[str]:
        """The URLs that no pattern of the selection stands for."""
        return [*self.urls, *self.found, *(url for each in self.sections for url in (each.url, *each.others) if url)]

    @cached_property
    def _matched(self) -> dict[str, str]:
        """The URLs that the patterns decide, each with its `Reason`, if it has one."""
        return dict(self.matching(self.all_patterns).values_list("url", "reason"))

    @cached_property
    def every_url(self) -> list[str]:
        return list(dict.fromkeys([*self.single_urls, *self._matched]))

    def worth_counting(self, urls: list[str]) -> list[str]:
        """Return the URLs without those that a pattern matches but that have no content, such as a wiki's edit pages.

        If there are no others, the pattern is about these, and all are returned.
        """
        return [url for url in urls if self._matched.get(url) not in _NO_CONTENT] or urls

    def __str__(self) -> str:
        return self.described(self.every_url)

    def described(self, urls: list[str]) -> str:
        """Return the selection's name, for a sentence about these of its URLs."""
        chosen = [*self.all_patterns, *self.single_urls]
        if len(chosen) == 1 and not self.all_patterns:
            return shown_path(self.site, chosen[0])
        count = counted(len(self.worth_counting(urls)), "URL")
        is_one_section = len(self.sections) == 1 and not (self.urls or self.patterns) and len(chosen) == 2
        if len(self.all_patterns) == 1 and (len(chosen) == 1 or is_one_section):
            return f"{shown_path(self.site, chosen[0])} ({count})"
        return count
