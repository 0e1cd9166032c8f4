"""What a WXR file holds: authors, terms, pages and posts with their comments, attachments and the menu."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import chain, count
from typing import TYPE_CHECKING
from urllib.parse import unquote

import orjson

from pipelines.websites.export.comments import flattened, threads_of
from pipelines.websites.export.folder import Staging
from pipelines.websites.export.menu import MenuLink, menu_of
from pipelines.websites.export.targets.base import File, Kind
from pipelines.websites.export.targets.wordpress import wxr
from pipelines.websites.export.targets.wordpress.block_markup import shielded
from pipelines.websites.export.targets.wordpress.blocks import to_blocks
from pipelines.websites.export.targets.wordpress.dates import Dates
from pipelines.websites.export.targets.wordpress.permalinks import last_name, login_of, term_slug
from pipelines.websites.export.targets.wordpress.wxr import Item, as_html, elements, group
from pipelines.websites.models import MappedUrl, Media
from pipelines.websites.planning import slugs
from pipelines.websites.planning.topics import ALL, CATEGORY, Topic

if TYPE_CHECKING:
    from pipelines.websites.export.targets.wordpress.target import WordPress

NO_AUTHOR = "migration"  # The importer asks which user this is, and complains of every item that has none.
NOINDEX_FIELD = "_yoast_wpseo_meta-robots-noindex"  # WordPress itself has no such setting for a page.
FIRST_ID = 1001  # Above the sample content of a new installation.
MENU_SLUG, MENU_NAME = "main-menu", "Main menu"
THUMBNAIL = "_thumbnail_id"
PARTS_FOLDER = "wordpress-parts"
_MENU_TERM = group(
    "wp:term", {"wp:term_id": 1, "wp:term_taxonomy": "nav_menu", "wp:term_slug": MENU_SLUG, "wp:term_name": MENU_NAME}
)


class Channel:
    def __init__(self, site: "WordPress", staging: Staging) -> None:
        self.site, self.staging, self.dates = site, staging, Dates(staging.created)
        self.ids, self.comment_ids = count(FIRST_ID), count(FIRST_ID)
        self.size = 0  # Of the whole file, once it has been written.
        self.topic_of = {page.target_url: topic for topic, page in site.listings.items()}
        self.items: dict[str, Item] = {}  # By new URL.
        # Parents come first: a child that is attached later has its slug made unique among the top-level pages.
        self.pages = [page for page in site.tree.walk() if not self._is_native(page)]
        used = {above for page in self.pages for each in site.topics.terms_of(page) for above in each.lineage()}
        self.authors = {author for page in self.pages if (author := site.topics.author_of(page))}
        self.term_ids = {topic: next(self.ids) for topic in site.topics if topic in used}
        for page in self.pages:
            self.items[page.target_url] = self._page(page)
        self.attachments = list(self._attachments())
        self.menu = list(self._menu(menu_of(site), None, count(1)))

    def _is_native(self, page: MappedUrl) -> bool:
        """Return whether it is a listing that WordPress makes by itself."""
        if page.kind != Kind.LISTING or page.entry.part_of:
            return page.kind == Kind.LISTING
        topic = self.topic_of[page.target_url]
        return page.target_url == ("/" if topic.taxonomy == ALL else self.site.permalinks.listing_url(topic, ""))

    def files(self) -> Iterator[File]:
        """Yield the whole file and, if that is too large to upload, the same again in parts."""
        yield self.site.one_file, self._whole()
        if self.size > wxr.MAX_UPLOAD:
            for part in wxr.parts(self._head(), self._runs()):
                self.site.part_count += 1
                yield f"{PARTS_FOLDER}/{self.site.part_count:03}.xml", part

    def _whole(self) -> Iterator[str]:
        terms = [*map(self._term, self.term_ids), _MENU_TERM if self.menu else ""]
        pages = (self._in_full(page, self.items[page.target_url].meta) for page in self.pages)
        for chunk in chain([self._head()], terms, pages, (each.xml() for each in [*self.attachments, *self.menu])):
            self.size += len(chunk.encode())
            yield chunk
        yield wxr.FOOT

    def _runs(self) -> Iterator[Iterable[wxr.Chunk]]:
        """Yield the runs of chunks that no part mixes.

        The importer forgets ids between files, but learns that of an item which it is given again. Attachments follow
        the pages, since it points every page that it has by then at its own copy of the file.
        """
        yield chain((wxr.Chunk(self._term(topic)) for topic in self.term_ids), map(self._page_chunk, self.pages))
        yield (
            wxr.Chunk(file.xml() + "".join(each.xml(meta={THUMBNAIL: file.id}) for each in file.featured_by))
            for file in self.attachments
        )
        if self.menu:
            named = {item.meta["_menu_item_object_id"] for item in self.menu}
            terms = [self._term(topic) for topic, term_id in self.term_ids.items() if term_id in named]
            pages = dict.fromkeys(page.xml(meta={}) for item in self.menu for page in item.needs)
            yield [wxr.Chunk("".join([_MENU_TERM, *terms, *pages, *(item.xml() for item in self.menu)]))]

    def _page_chunk(self, page: MappedUrl) -> wxr.Chunk:
        item = self.items[page.target_url]
        meta = {name: value for name, value in item.meta.items() if name != THUMBNAIL}
        return wxr.Chunk(self._in_full(page, meta), item, item.needs)

    def _head(self) -> str:
        """Return the file's head. With `wp:base_site_url`, newer importers would break links within a page."""
        site = self.site
        about = {"title": site.name, "link": site.migration.site_url.rstrip("/")}
        about |= {"description": site.tree.home.entry.description, "language": site.language, "wp:wxr_version": "1.2"}
        names = {login_of(each): each.name for each in site.topics if each in self.authors}
        if any(item.fields["dc:creator"] == NO_AUTHOR for item in self.items.values()):
            names.setdefault(NO_AUTHOR, site.name)
        authors = (
            {"wp:author_id": number, "wp:author_login": login, "wp:author_email": "", "wp:author_display_name": name}
            for number, (login, name) in enumerate(names.items(), 1)
        )
        return "".join([wxr.HEAD, elements(about), *(group("wp:author", each) for each in authors)])

    def _term(self, topic: Topic) -> str:
        listing, name, slug = self.site.listings.get(topic), as_html(topic.name), term_slug(topic).lower()
        about = as_html(listing.entry.description) if listing else ""
        if topic.taxonomy != CATEGORY:
            tag = {"wp:tag_slug": slug, "wp:tag_name": name, "wp:tag_description": about}
            return group("wp:tag", {"wp:term_id": self.term_ids[topic], **tag})
        category = {"wp:category_nicename": slug, "wp:cat_name": name, "wp:category_description": about}
        category["wp:category_parent"] = term_slug(topic.parent).lower() if topic.parent else ""
        return group("wp:category", {"wp:term_id": self.term_ids[topic], **category})

    def _item(self, title: str, kind: str, fields: dict[str, object], author: Topic | None = None) -> Item:
        """Return a new item. One that names no author gets the file's first, so that the importer asks for no other."""
        common = {"title": as_html(title), "wp:post_id": next(self.ids), "wp:post_type": kind, "wp:status": "publish"}
        if kind not in ("post", "page"):
            common["dc:creator"] = next((each.fields["dc:creator"] for each in self.items.values()), NO_AUTHOR)
        else:
            common["dc:creator"] = login_of(author) if author else NO_AUTHOR
        return Item(common | {"wp:comment_status": "closed", "wp:ping_status": "closed"} | fields)

    def _page(self, page: MappedUrl) -> Item:
        site, url, entry = self.site, page.target_url, page.entry
        above = "/" if page.is_post else slugs.parent_of(url)
        parent = self.items.get(above) if above != "/" else None
        link = site.migration.site_url + url[1:]
        fields = {
            "link": link,
            "guid": page.source_url or link,
            "wp:post_name": last_name(url) or "home",
            "wp:post_parent": parent.id if parent else 0,
            "wp:menu_order": 0 if page.is_post or url == "/" else site.tree.place(page) + 1,
            "wp:status": "private" if entry.private else "publish",
            **self.dates.of(page, page.title),
        }
        item = self._item(page.title, "post" if page.is_post else "page", fields, site.topics.author_of(page))
        # Only what has no other place, since a second import adds these again.
        meta = {
            **entry.fields,
            "post_type": entry.post_type,
            "date": "" if self.dates.own(page) else entry.date,
            "modified": entry.modified,
            "language": entry.language if entry.language != site.language else "",
            NOINDEX_FIELD: int(entry.noindex),
        }
        item.meta = {
            name: orjson.dumps(value).decode() if isinstance(value, dict | list) else value
            for name, value in meta.items()
            if value
        }
        item.needs = [parent] if parent else []
        return item

    def _in_full(self, page: MappedUrl, meta: Mapping[str, object]) -> str:
        texts = {"content:encoded": self._content(page), "excerpt:encoded": escape(page.entry.description, quote=False)}
        terms = (
            _category("category" if each.taxonomy == CATEGORY else "post_tag", term_slug(each).lower(), each.name)
            for each in self.site.topics.terms_of(page)
        )
        return self.items[page.target_url].xml("".join([elements(texts), *terms, *self._comments(page)]), meta)

    def _content(self, page: MappedUrl) -> str:
        site = self.site
        if page.is_carried_over:
            return self.staging.read(site.staged_name(page))
        topic = self.topic_of.get(page.target_url)
        listed = [*(topic.members if topic and topic.taxonomy != ALL else ()), *site.tree.children(page)]
        links = "".join(f'<li><a href="{site.link(page, each)}">{escape(each.title)}</a></li>' for each in listed)
        return to_blocks(f"<ul>{links}</ul>") if links else ""

    def _comments(self, page: MappedUrl) -> Iterator[str]:
        """Yield the comments. The importer takes them by id, and a reply must follow what it answers."""
        ids: dict[int, int] = {}
        for thread, parent in flattened(threads_of(self.site, page)):
            comment, ids[id(thread)] = thread.comment, next(self.comment_ids)
            fields = {
                "wp:comment_id": ids[id(thread)],
                "wp:comment_author": as_html(comment.author),
                "wp:comment_author_url": comment.url,
                "wp:comment_content": shielded(comment.content),
                "wp:comment_approved": 1,
                "wp:comment_type": "comment",
                "wp:comment_parent": ids[id(parent)] if parent else 0,
            }
            yield group("wp:comment", fields | self.dates.of_comment(comment.date, page))

    def _attachments(self) -> Iterator[Item]:
        site = self.site
        featured: dict[str, list[MappedUrl]] = {}
        for page in self.pages:
            if image := site.image_of(page):
                featured.setdefault(image.target_url, []).append(page)
        for file in site.by_target.values():
            if file.kind != Kind.FILE or not file.target_url.startswith("/media/library/"):
                continue
            url, name = site.link(file, file), unquote(file.target_url.rpartition("/")[2])
            users = featured.get(file.target_url, [])
            said: list[Media] = [each.entry.image for each in (file, *users) if each.entry.image]
            title = file.entry.title or name
            fields = {
                "guid": url,
                "wp:attachment_url": url,
                "excerpt:encoded": as_html(next(filter(None, (each.caption for each in said)), "")),
                # Left to itself it would take the slug of a page with the same name.
                "wp:post_name": f"file-{slugs.slug(name)}",
                "wp:status": "inherit",
                "wp:post_parent": 0,
            }
            item = self._item(title, "attachment", fields | self.dates.of(file, title))
            if alt := next(filter(None, (each.alt for each in said)), ""):
                item.meta = {"_wp_attachment_image_alt": alt}
            item.featured_by = [self.items[page.target_url] for page in users]
            for user in item.featured_by:
                user.meta = {**user.meta, THUMBNAIL: item.id}
            yield item

    def _menu(self, links: list[MenuLink], parent: Item | None, places: Iterator[int]) -> Iterator[Item]:
        for link in links:
            to = link.to
            page = self.items.get(to.target_url) if to and not link.url else None
            topic = self.topic_of.get(to.target_url) if to else None
            kind, name, object_id, url = "custom", "custom", None, ""
            if page:
                kind, name, object_id = "post_type", str(page.fields["wp:post_type"]), page.id
            elif topic in self.term_ids:
                kind, name = "taxonomy", "category" if topic.taxonomy == CATEGORY else "post_tag"
                object_id = self.term_ids[topic]
            else:
                url = (self.site.link(to, to) if to else "") + link.url or "#"
            fields = {"wp:menu_order": next(places), **self.dates.spelled("wp:post_date", self.dates.stand_in)}
            item = self._item(link.title, "nav_menu_item", fields)
            item.more = _category("nav_menu", MENU_SLUG, MENU_NAME)
            meta = {"type": kind, "object": name, "object_id": object_id or item.id, "url": url}
            meta |= {"menu_item_parent": parent.id if parent else 0, "target": "", "classes": "", "xfn": ""}
            item.meta, item.needs = {f"_menu_item_{key}": value for key, value in meta.items()}, [page] if page else []
            yield item
            yield from self._menu(link.children, item, places)


def _category(domain: str, slug: str, name: str) -> str:
    return f'<category domain="{domain}" nicename="{slug}">{wxr.text(as_html(name))}</category>\n'
