"""The reader for a WordPress export file. Its pages are made from the file, and only media are fetched."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import unquote

from pipelines.http.urls import absolute, folder_of, resolve
from pipelines.websites.models import Comment, Entry, EntryType, Media, MenuItem, Term
from pipelines.websites.readers.base import Reader, Record, plain_text, stated
from pipelines.websites.readers.wordpress.library import (
    INTERNAL,
    PRIVATE_FIELD,
    TAXONOMIES,
    File,
    Library,
    Post,
    moment,
    safe_html,
)
from pipelines.websites.readers.wordpress.rendering import Renderer, in_paragraphs
from pipelines.websites.readers.wordpress.wxr import WxrNode, lineage

_SIZED = re.compile(r"(.+)-\d+x\d+(\.(?:jpe?g|png|gif|webp|avif))|(.+\.\w+)\?(?:w|h|resize|fit)=.*", re.IGNORECASE)
_ORIGINAL = re.compile(r'"original_image";s:\d+:"([^"]+)"')  # In PHP's serialised form.
_SIZE = re.compile(r'"file";s:\d+:"([^"/]+)";s:5:"width"')
_IS_PICTURE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|avif)$")


@dataclass
class WordPressExport(Reader):
    system = "wordpress-export"
    label = "WordPress"
    content = ("body > main",)

    def read_file(self, nodes: Callable[[], Iterable[WxrNode]]) -> Iterator[Record]:
        """Yield the file's records. It is read twice, since a post may name what comes after it."""
        with closing(Library(self.home)) as library:
            source = _Source(library)
            for node in nodes():
                source.add_reference(node)
            source.list_terms()
            for node in nodes():
                source.add_post(node)
            self.name, self.counts, self.menus = source.channel.get("title", ""), dict(source.counts), source.menus()
            self.has_every_entry = True
            if unknown := [f"[{name}] in {count:,}" for name, count in source.renderer.unknown.most_common(10)]:
                self.notices.append(
                    f"Shortcodes that only a plug-in can run are left as text in posts: {', '.join(unknown)}."
                    " To get what they show, migrate the running site."
                )
            yield from library.records(make_posts=True, make_listings=True)
        home = Entry(EntryType.LISTING, title=self.name, description=source.channel.get("description", ""))
        yield Record(self.home, stated(home), is_made=True)

    def stands_for(self, url: str) -> str | None:
        """Return the picture of which this is a size, known by its name, since an export need not list sizes."""
        return "".join(filter(None, sized.groups())) if (sized := _SIZED.fullmatch(url)) else None


class _Source:
    """Fills a library from the nodes of an export."""

    def __init__(self, library: Library) -> None:
        self._library = library
        library.certain |= {"author", "comments", "image", "terms"}
        self.channel: dict[str, str] = {}
        self.counts = Counter[str]()
        self._authors: dict[str, str] = {}
        self._terms: dict[tuple[str, str], tuple[str, str, str]] = {}  # The name, parent and description.
        self._term_ids: dict[int, tuple[str, str]] = {}
        self._used: set[tuple[str, str]] = set()
        self._attached = defaultdict[int, list[int]](list)
        self._patterns: dict[int, str] = {}
        self._menu_items = defaultdict[str, list[WxrNode]](list)
        self.renderer = Renderer(self._pictures, self._patterns)

    def add_reference(self, node: WxrNode) -> None:
        """Take in anything that a post may refer to."""
        kind = node["post_type"]
        if node.tag in ("title", "description", "language"):
            self.channel[node.tag] = plain_text(node.text)
        elif node.tag == "author":
            self._authors[node["author_login"]] = plain_text(node["author_display_name"])
        elif term := node.as_term():
            self._terms[term[:2]], self._term_ids[node.number("term_id")] = term[2:], term[:2]
        elif kind == "attachment":
            self._add_file(node)
        elif kind == "wp_block":
            self._patterns[node.number("post_id")] = node["content"]
        elif kind == "nav_menu_item" and node["status"] == "publish" and node.terms:
            self._menu_items[node.terms[0][2]].append(node)
        for taxonomy, slug, name in node.terms:
            self._terms.setdefault((taxonomy, slug), (name, "", ""))
            self._used |= {(taxonomy, slug)} if _is_public(node) else set()

    def list_terms(self) -> None:
        for (taxonomy, slug), (_, _, description) in self._terms.items():
            if term := self._term(taxonomy, slug):
                self._library.add_listing(term, plain_text(description), is_used=(taxonomy, slug) in self._used)

    def _term(self, taxonomy: str, slug: str) -> Term | None:
        """Return a term. An export gives no address for it, so it has the one that WordPress gives by default."""
        if not (taxonomy and slug) or INTERNAL.fullmatch(taxonomy):
            return None
        line = lineage(self._terms, taxonomy, slug)
        parent = self._terms[taxonomy, line[-2]][0] if len(line) > 1 else ""
        name = TAXONOMIES.get(taxonomy, taxonomy)
        url = f"{self._library.home}{name}/{'/'.join(line)}/"
        return Term(plain_text(self._terms[taxonomy, slug][0]), name, unquote(slug), url, plain_text(parent))

    def _add_file(self, item: WxrNode) -> None:
        if not (served := absolute(item["attachment_url"].partition("?")[0])):
            return
        id, details = item.number("post_id"), item.meta.get("_wp_attachment_metadata", "")
        original = folder_of(served) + found[1] if (found := _ORIGINAL.search(details)) else served
        sizes = [folder_of(served) + name for name in _SIZE.findall(details)] if _IS_PICTURE.search(served) else []
        media = Media(original, item.meta.get("_wp_attachment_image_alt", ""), plain_text(item["excerpt"]))
        scaled = served if served != original else ""
        self._library.add(File(id, media, plain_text(item["title"]), _date(item), item["link"], scaled, sizes), id)
        self._attached[item.number("post_parent")].append(id)
        self.counts["media files"] += 1
        self._add_comments(item)

    def _pictures(self, ids: list[int], post_id: int) -> Iterator[Media]:
        files = (file for id in ids or self._attached[post_id] for file in self._library.find(File, id))
        return (file.media for file in files if _IS_PICTURE.search(file.media.url))

    def add_post(self, item: WxrNode) -> None:
        kind, id = item["post_type"], item.number("post_id")
        if kind in ("", "attachment") or INTERNAL.fullmatch(kind) or item["status"] in ("trash", "auto-draft"):
            return
        entry = Entry(
            EntryType.PAGE if kind == "page" else EntryType.POST,
            post_type="" if kind in ("post", "page") else kind,
            title=plain_text(item["title"]),
            slug=unquote(item["post_name"]),
            date=_date(item),
            modified=_date(item, "post_modified"),
            author=self._authors.get(item["creator"]) or item["creator"],
            description=plain_text(item["excerpt"]),
            language=self.channel.get("language", ""),
            private=not _is_public(item),
            terms=[term for taxonomy, slug, _ in item.terms if (term := self._term(taxonomy, slug))],
            fields={name: value for name, value in item.meta.items() if value and not PRIVATE_FIELD.match(name)},
        )
        name = "private posts and drafts" if entry.private else f"{kind} posts" if entry.post_type else f"{kind}s"
        url = absolute(item["link"]) or f"{self._library.home}?p={id}"
        body = self.renderer.render(item["content"], id)
        self._library.add(
            Post(id, url, entry, name, body, item.number("post_parent"), item.number("_thumbnail_id")), id
        )
        self.counts[name] += 1
        self._add_comments(item)

    def _add_comments(self, item: WxrNode) -> None:
        """Add an item's approved comments. Spam, pingbacks and commenters' email addresses are left out."""
        for each in (WxrNode("comment", values=values) for values in item.comments):
            if each["comment_approved"] == "1" and each["comment_type"] in ("", "comment"):
                comment = Comment(
                    safe_html(in_paragraphs(each["comment_content"])), plain_text(each["comment_author"]),
                    _date(each, "comment_date"), each["comment_author_url"], each["comment_id"],
                    str(each.number("comment_parent") or ""),
                )  # fmt: skip
                self._library.add(comment, item.number("post_id"))
                self.counts["comments"] += 1

    def menus(self) -> dict[str, list[dict[str, Any]]]:
        """Return the menus. An export does not say which the theme shows, so name or size marks the main one."""
        menus = {name: [asdict(each) for each in self._menu(items)] for name, items in self._menu_items.items()}
        ranked = sorted(menus, key=lambda name: (not re.search("(?i)main|primary|header|top", name), -len(menus[name])))
        return {name if place else "main": menus[name] for place, name in enumerate(ranked)}

    def _menu(self, items: list[WxrNode]) -> Iterator[MenuItem]:
        depths: dict[int, int] = {}
        for item in sorted(items, key=lambda item: item.number("menu_order")):
            depth = depths[item.number("post_id")] = depths.get(item.number("_menu_item_menu_item_parent"), -1) + 1
            if found := self._menu_target(item):
                yield replace(found, title=plain_text(item["title"]) or found.title, depth=depth)

    def _menu_target(self, item: WxrNode) -> MenuItem | None:
        id = item.number("_menu_item_object_id")
        match item.meta.get("_menu_item_type"):
            case "post_type":
                posts = (post for post in self._library.find(Post, id) if not post.entry.private)
                return next((MenuItem(post.entry.title, post.url) for post in posts), None)
            case "taxonomy":
                term = self._term(*self._term_ids.get(id, ("", "")))
                return MenuItem(term.name, term.url) if term else None
        return MenuItem("", resolve(self._library.home, item.meta.get("_menu_item_url", "")) or "")


def _is_public(item: WxrNode) -> bool:
    return item["status"] == "publish" and not item["post_password"]


def _date(node: WxrNode, name: str = "post_date") -> str:
    return moment(node[name], node[f"{name}_gmt"])
