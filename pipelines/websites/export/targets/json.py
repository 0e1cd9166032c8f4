"""The model of the site as one JSON file, with its files beside it, for loading into any other system."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from urllib.parse import unquote, urlsplit

import orjson

from pipelines.websites.export.comments import flattened, threads_of
from pipelines.websites.export.folder import Staging
from pipelines.websites.export.menu import MenuLink, menu_of
from pipelines.websites.export.targets.base import File, Kind, Target, summary_of
from pipelines.websites.models import MappedUrl, Media
from pipelines.websites.planning.topics import AUTHOR, Topic

FORMAT = 1  # It changes only when a key goes, or changes its meaning.
Record = dict[str, object]


class Json(Target):
    label = "JSON"
    files_folder = "files"
    one_file = "site.json"

    def link(self, page: MappedUrl, to: MappedUrl) -> str:
        return urlsplit(self.migration.site_url).path + to.target_url[1:]

    def frame(self) -> object:
        return self.migration.site_url

    def page(self, page: MappedUrl, content: str) -> str:
        return content

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield self.one_file, self._document(staging)

    def _document(self, staging: Staging) -> Iterator[str]:
        """Yield the file with one record to a line, so that it is written in little memory and compares well."""
        migration, pages = self.migration, [each for each in self.tree.walk() if each.kind != Kind.LISTING]
        posts = self.listings.get(self.topics.posts)
        site: Record = {"name": self.name, "language": self.language, "url": migration.site_url}
        site |= {
            "source_url": migration.site.start_url,
            "posts_url": self._url(posts),
            "feed_url": self._url(self.feed),
        }
        menus = {name: list(map(self._menu_item, menu_of(self, name))) for name in ["main", *migration.site.menus]}
        yield f'{{"format": {FORMAT},\n"site": {_dumped(site)}'
        used = {above for page in pages for each in self.topics.terms_of(page) for above in each.lineage()}
        used |= {author for page in pages if (author := self.topics.author_of(page))}
        topics = [each for each in self.topics if each in used]
        yield from _array("authors", (self._topic(each) for each in topics if each.taxonomy == AUTHOR))
        yield from _array("terms", (self._topic(each) for each in topics if each.is_term))
        yield from _array("media", (self._file(each) for each in self.by_target.values() if each.kind == Kind.FILE))
        yield from _array("entries", (self._entry(each, staging) for each in pages))
        yield f',\n"menus": {_dumped(menus)}}}\n'

    def _url(self, address: MappedUrl | None) -> str | None:
        return self.link(address, address) if address else None

    def _topic(self, topic: Topic) -> Record:
        listing = self.listings.get(topic)
        record: Record = {"id": _id(topic), "name": topic.name, "slug": topic.slug, "url": self._url(listing)}
        if topic.is_term:
            record |= {"taxonomy": topic.taxonomy, "parent": topic.parent and _id(topic.parent)}
        return record | {"description": listing.entry.description if listing else ""}

    def _file(self, file: MappedUrl) -> Record:
        media = file.entry.image or Media("")
        place = {"url": self._url(file), "path": file.target_path, "source_url": file.source_url}
        return {**place, "title": file.entry.title, "alt": media.alt, "caption": media.caption}

    def _entry(self, page: MappedUrl, staging: Staging) -> Record:
        entry, author, image = page.entry, self.topics.author_of(page), self.image_of(page)
        named = self.by_source.get(entry.parent) if entry.parent else None
        above = [] if page.is_post else [each for each in self.tree.ancestors(page)[1:] if each.kind != Kind.LISTING]
        parent = (named and self.tree.pages.get(named.target_url)) or (above[-1] if above else None)
        return {
            "url": self._url(page),
            "source_url": page.source_url or None,
            "type": "post" if page.is_post else "section" if page.kind == Kind.SECTION else "page",
            "post_type": entry.post_type or None,
            "title": page.title,
            "slug": unquote(page.target_url.rstrip("/").removesuffix(".html").rpartition("/")[2]),
            "parent": self._url(parent if parent and parent.kind != Kind.LISTING else None),
            "order": self.tree.place(page),
            "date": entry.date or None,
            "modified": entry.modified or None,
            "author": author and _id(author),
            "description": summary_of(page),
            "language": entry.language,
            "private": entry.private,
            "noindex": entry.noindex,
            "terms": list(map(_id, self.topics.terms_of(page))),
            "image": entry.image and image and asdict(entry.image) | {"url": self._url(image)},
            "content": staging.read(self.staged_name(page)) if page.is_carried_over else "",
            "comments": [
                asdict(each.comment) | {"id": each.anchor, "parent": answered and answered.anchor}
                for each, answered in flattened(threads_of(self, page))
            ],
            "fields": entry.fields,
        }

    def _menu_item(self, link: MenuLink) -> Record:
        url = (self._url(link.to) or "") + link.url
        return {"title": link.title, "url": url or None, "children": list(map(self._menu_item, link.children))}


def _id(topic: Topic) -> str:
    return f"{topic.taxonomy}/{topic.slug}"


def _dumped(value: object) -> str:
    return orjson.dumps(value).decode()


def _array(name: str, records: Iterable[Record]) -> Iterator[str]:
    yield f',\n"{name}": ['
    yield from (f"{',' if number else ''}\n{_dumped(record)}" for number, record in enumerate(records))
    yield "\n]"
