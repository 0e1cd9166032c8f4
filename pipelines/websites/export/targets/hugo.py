"""A Hugo site: Markdown with front matter, Hugo's own taxonomies and menus, and layouts."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from itertools import count
from urllib.parse import unquote

import orjson

from pipelines.formats.markdown import to_markdown
from pipelines.websites.export.comments import Thread, threads_of
from pipelines.websites.export.folder import Staging
from pipelines.websites.export.menu import MenuLink
from pipelines.websites.export.targets.base import (
    FEED_LENGTH,
    THEME,
    File,
    Kind,
    Target,
    browsable,
    is_unlisted,
)
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.page_tree import is_in_tree
from pipelines.websites.planning.topics import AUTHOR, CATEGORY, DATE, TAG, Topic, is_english

# By ours, the name of each of Hugo's taxonomies. It claims every path in content/ that begins with one of them.
TAXONOMIES = {CATEGORY: "categories", TAG: "tags", AUTHOR: "authors", DATE: "archives"}
OTHER_TERMS = "topics"
POSTS = "content/posts"
_CLAIMED = re.compile(f"/(?:posts(?:/|$)|{'|'.join([*TAXONOMIES.values(), OTHER_TERMS])})")
# Hugo finds shortcodes and the summary divider before it reads the Markdown, so even in code.
_HUGO_SYNTAX = re.compile(r"\{(?=\{+[<%])|<!--(?=more-->)")


class Hugo(Target):
    label = "Hugo"
    files_folder = "static"

    @classmethod
    def set_paths(cls, addresses: list[MappedUrl], parents: Container[str]) -> None:
        """Front matter gives each page its URL, so its file can lie where Hugo makes the right thing of it."""
        # Hugo makes a section of every folder at the top of content/, whether the site has one there or not.
        sections = {each.target_url for each in addresses if each.is_page and is_in_tree(each) and not _is_term(each)}
        for each in addresses:
            url = unquote(each.target_url)
            if not each.is_page:
                each.target_path = "hugo.toml" if each.kind == Kind.FEED else cls.path(each.target_url, each.kind)
            elif _is_term(each):
                taxonomy, name = _term(each.entry.terms[0].taxonomy, each.entry.terms[0].slug)
                each.target_path = f"content/{taxonomy}/{name}/_index.md"
            elif each.kind == Kind.LISTING and each.target_url not in parents:
                each.target_path = f"{POSTS}/_index.md"
            else:
                top = each.target_url[: each.target_url.find("/", 1) + 1]
                is_apart = each.is_post or (top and top not in sections)
                path = POSTS + url if is_apart else f"content/{'page.' if _CLAIMED.match(url) else ''}{url[1:]}"
                has_children = each.target_url in parents
                each.target_path = f"{path}_index.md" if has_children else _leaf(path)

    def frame(self) -> object:
        return None

    def surroundings(self, page: MappedUrl) -> object:
        return self.tree.place(page), self.topics_of(page), self.route_script(page)

    def page(self, page: MappedUrl, content: str) -> str:
        entry, is_home = page.entry, page is self.tree.home
        matter = {
            "title": page.title,
            "url": None if is_home else unquote(page.target_url),
            "type": "post" if page.is_post else None,
            "description": entry.description,
            "date": entry.date,
            "lastmod": entry.modified,
            "author": entry.author,
            "language": entry.language,
            "noindex": is_unlisted(page),
            "private": entry.private,
            "weight": self.tree.place(page) + 1 if is_in_tree(page) and not is_home else None,
            **(self._as_listing(page) if page.kind == Kind.LISTING else self._as_entry(page, content)),
            "source_url": page.source_url,
            "route_script": self.route_script(page),
            "fields": entry.fields,
        }
        return _front_matter(matter) + _HUGO_SYNTAX.sub(r"\g<0>{{% gap %}}", to_markdown(content, extended=True))

    def _as_entry(self, page: MappedUrl, content: str) -> dict[str, object]:
        """Return an entry's front matter. A private one names its terms only in words, to be in no listing."""
        entry, terms = page.entry, dict[str, list[str]]()
        for topic in self.topics.own(page):
            if topic.taxonomy and topic in self.listings and not entry.private:
                taxonomy, name = _term(topic.taxonomy, topic.slug)
                terms.setdefault(taxonomy, []).append(name)
        image = None
        if (file := self.image_of(page)) and entry.image:
            image = asdict(entry.image) | {"url": file.target_url[1:]}
            image |= {"in_content": True} if f'src="{self.link(page, file)}"' in content else {}
        return {
            **terms,
            "keywords": [each.name for each in entry.terms] if entry.private else None,
            "post_type": entry.post_type,
            "teaser": page.measures.get("summary"),
            "image": image,
            "comments": list(map(_comment, threads_of(self, page))) if entry.comments else None,
        }

    def _as_listing(self, page: MappedUrl) -> dict[str, object]:
        topic = self.topics.listed_by(page)
        below = [_term(each.taxonomy, each.slug)[1] for each in self._below.get(topic, ())]
        return {"lists": "term" if topic.taxonomy and page is not self.tree.home else "posts", "includes": below}

    @cached_property
    def _below(self) -> dict[Topic, list[Topic]]:
        below: dict[Topic, list[Topic]] = {}
        for topic in self.listings:
            for above in topic.lineage()[:-1]:
                below.setdefault(above, []).append(topic)
        return below

    def site_files(self, staging: Staging) -> Iterator[File]:
        """Yield the pages that are made anew, the settings and the layouts. A page that failed stays, empty."""
        made = [page for page in self.tree.walk() if not (page.is_carried_over or page.entry.part_of)]
        yield from ((page.target_path, [self.page(page, "")]) for page in made)
        paths = [each.target_path for each in self.tree.pages.values()]
        if f"{POSTS}/_index.md" not in paths and any(path.startswith(f"{POSTS}/") for path in paths):
            # Hugo makes a page for the folder in any case, so it is given a use and a URL that is free.
            url = next(url for n in count(1) if (url := f"/browse{-n if n > 1 else ''}/") not in self.by_target)
            yield (
                f"{POSTS}/_index.md",
                [_front_matter({"title": "Browse", "url": url, "noindex": True, "lists": "topics"})],
            )
        yield "hugo.toml", self._settings()
        yield "static/style.css", [(THEME / "style.css").read_text("utf-8")]
        for layout in sorted(path for path in (THEME / "hugo/layouts").rglob("*") if path.is_file()):
            yield layout.relative_to(THEME / "hugo").as_posix(), [layout.read_text("utf-8")]

    def _settings(self) -> Iterator[str]:
        posts = self.listings.get(self.topics.posts)
        yield _toml({"baseURL": self.migration.site_url, "title": self.name})
        yield (THEME / "hugo/settings.toml").read_text("utf-8")
        yield f"\n[outputs]\nhome = {_quoted(['html', 'rss'] if self.feed else ['html'])}\n"
        yield 'section = ["html"]\nterm = ["html"]\n'
        if self.feed:
            yield "\n[outputFormats.rss]\n" + _toml({"baseName": slugs.split_extension(self.feed.target_url[1:])[0]})
        params = {
            "language": self.language,
            "date_format": "2 January 2006" if is_english(self.language) else "2006-01-02",
            "page_size": self.url_scheme.page_size,
            "feed_length": FEED_LENGTH,
        }
        yield "\n[params]\n" + _toml(params)
        numbers = count(1)
        yield from self._menu("main", self.menu, numbers)
        browse = [
            MenuLink(heading, children=[MenuLink(each.title, each) for each in pages])
            for heading, pages in browsable(self)
        ]
        yield from self._menu("browse", browse, numbers)
        yield from self._menu(
            "posts", [MenuLink(posts.title, posts)] if posts and posts is not self.tree.home else [], numbers
        )

    def _menu(self, name: str, links: list[MenuLink], numbers: Iterator[int], parent: str = "") -> Iterator[str]:
        for link in links:
            number, url = next(numbers), (link.to.target_url if link.to else "") + link.url
            item = {"identifier": f"item-{number}", "parent": parent, "name": link.title, "url": url, "weight": number}
            yield f"\n[[menus.{name}]]\n{_toml(item)}"
            yield from self._menu(name, link.children, numbers, f"item-{number}")


def _is_term(page: MappedUrl) -> bool:
    return page.kind == Kind.LISTING and bool(page.entry.terms) and page.target_url != "/"


def _term(taxonomy: str, slug: str) -> tuple[str, str]:
    """Return the taxonomy and the name under which Hugo knows a topic."""
    return (TAXONOMIES[taxonomy], slug) if taxonomy in TAXONOMIES else (OTHER_TERMS, f"{slugs.slug(taxonomy)}_{slug}")


def _leaf(path: str) -> str:
    """Return a page's file. An `index.md` would make a bundle of its folder, and hide the other pages in it."""
    return re.sub(r"(?<=/)index$", "index_page", path.rstrip("/").replace(".html", "_html")) + ".md"


def _comment(thread: Thread) -> dict[str, object]:
    said = asdict(thread.comment) | {"id": thread.anchor, "parent": "", "replies": list(map(_comment, thread.replies))}
    return {name: value for name, value in said.items() if value}


def _front_matter(values: Mapping[str, object]) -> str:
    return "---\n" + "".join(f"{name}: {_quoted(value)}\n" for name, value in values.items() if value) + "---\n\n"


def _toml(values: Mapping[str, object]) -> str:
    return "".join(f"{name} = {_quoted(value)}\n" for name, value in values.items() if value)


def _quoted(value: object) -> str:
    """Return JSON, which YAML and TOML both read once the characters that they refuse are escaped."""
    text = orjson.dumps(value).decode()
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)
