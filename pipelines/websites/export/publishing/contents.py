"""What an export folder holds, as things to publish. Each has a lasting name, by which the others refer to it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from pipelines.sdk import Item
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.targets.wordpress.channel import NO_AUTHOR
from pipelines.websites.export.targets.wordpress.permalinks import login_of, term_slug
from pipelines.websites.models import SiteMigration
from pipelines.websites.planning.store import planned_site
from pipelines.websites.planning.topics import AUTHOR, CATEGORY, Topic
from pipelines.websites.readers.wordpress.library import TAXONOMIES
from pipelines.websites.readers.wordpress.wxr import WxrNode, lineage, read_nodes
from projects.errors import CpfError

EXPORT_FILE = "wordpress.xml"
_OWN_FIELDS = {"_thumbnail_id", "date", "language", "modified", "post_type"}  # Nobody on the old site made these.
_TAG = re.compile(r"<[^<>]+>")
_ADDRESS = re.compile(r'(?<=["\s])(?:https?:)?/[^\s"#<>]*(?=[\s"#])')  # In an attribute, a srcset or a block's JSON.


def finished_export(folder: Path) -> ExportRecord:
    record = ExportFolder(folder).record()
    if not (record and record.files):
        raise CpfError(f"{folder} is not a finished export. Name the folder that migratesite wrote.")
    if record.target != "wordpress" or not (folder / EXPORT_FILE).is_file():
        raise CpfError(f"{folder} has no {EXPORT_FILE}. Migrate the site with --to wordpress first.")
    return record


def plan_of(project_id: int, record: ExportRecord) -> SiteMigration:
    """Return the plan that an export was written from. Publishing it has since written there too, perhaps."""
    plans = SiteMigration.objects.filter(site__project=project_id, target=record.target, job_id__lte=record.job_id)
    if not (plan := plans.select_related("site").first()):
        raise CpfError("This is not the project's latest export for WordPress. Run migratesite on its folder again.")
    return plan


def replace_addresses(content: str, change: Callable[[str], str]) -> str:
    """Change the addresses in a body's tags, and leave every other byte: the editor compares blocks exactly."""
    return _TAG.sub(lambda tag: _ADDRESS.sub(lambda found: change(found[0]), tag[0]), content)


class ExportContents:
    """Making one reads the whole file for its names, and so finds any damage before anything is published."""

    def __init__(self, folder: Path, project_id: int) -> None:
        self.folder, self.record = folder, finished_export(folder)
        self.site = planned_site(plan_of(project_id, self.record))
        self.names: dict[str, str] = {}  # By planned address, as `_place` spells it.
        self.with_custom_fields = self.pages_with_terms = 0
        self._post_names: dict[int, str] = {}
        self._terms: dict[tuple[str, str], tuple[str, str, str]] = {}  # The name, parent and description.
        self._term_names: dict[int, str] = {}
        self._authors: dict[str, str] = {}
        self._attachments: dict[str, WxrNode] = {}
        self._menus = defaultdict[tuple[str, str], list[WxrNode]](list)
        self._files = {
            path: f"{path} {digest}" for path, digest in self.record.files.items() if path.startswith("media/")
        }
        posts = self.site.listings.get(self.site.topics.posts)
        self._settings = {self.record.site_url + posts.target_url[1:]: "page_for_posts"} if posts else {}
        self._settings[self.record.site_url] = "page_on_front"
        for node in self._nodes():
            self._note(node)
        self.names |= {self._place(self._hosted(path)): name for path, name in self._files.items()}
        there = {*map(" ".join, self._terms), *(f"author {login}" for login in self._authors)}
        for topic, listing in self.site.listings.items():
            if (name := _name_of_topic(topic)) in there:
                self.names.setdefault(self._place(self.record.site_url + listing.target_url[1:]), name)

    def _nodes(self) -> Iterator[WxrNode]:
        return read_nodes(self.folder / EXPORT_FILE, str(self.folder / EXPORT_FILE))

    def _note(self, node: WxrNode) -> None:
        if node.tag == "author" and node["author_login"] != NO_AUTHOR:  # Whoever publishes stands in for that one.
            self._authors[node["author_login"]] = node["author_display_name"]
        elif (term := node.as_term()) and term[0] != "nav_menu":
            self._terms[term[:2]], self._term_names[node.number("term_id")] = term[2:], " ".join(term[:2])
        elif node["post_type"] == "nav_menu_item":
            self._menus[node.terms[0][1], node.terms[0][2]].append(node)
        elif node["post_type"] == "attachment":
            path = "media/" + unquote(node["attachment_url"].removeprefix(self.record.media_url))
            self._attachments[path], self._post_names[node.number("post_id")] = node, self._files.get(path, "")
        elif node.tag == "item":
            self.names[self._place(node["link"])] = self._post_names[node.number("post_id")] = _name_of(node)
            self.with_custom_fields += bool(node.meta.keys() - _OWN_FIELDS)
            self.pages_with_terms += bool(node.terms and node["post_type"] == "page")
            for taxonomy, slug, name in node.terms:
                self._terms.setdefault((taxonomy, slug), (name, "", ""))

    def _place(self, address: str) -> str:
        return unquote(urljoin(self.record.site_url, address))

    def _hosted(self, path: str) -> str:
        return self.record.media_url + path.removeprefix("media/").replace("%", "%25")

    def _listing(self, taxonomy: str, slug: str) -> str:
        return f"{self.record.site_url}{TAXONOMIES.get(taxonomy, taxonomy)}/{slug}/"

    def name_at(self, target_url: str) -> str | None:
        """Return the name of what is planned at a `target_url` of the manifest."""
        is_file = (path := unquote(target_url[1:])) in self._files
        return self._files[path] if is_file else self.names.get(self._place(self.record.site_url + target_url[1:]))

    def items(self) -> Iterator[Item]:
        """Yield the work in order: whatever a thing names comes before it, and bodies come again for their links."""
        for login, name in self._authors.items():
            yield _item(self._listing("author", login), "author", f"author {login}", login=login, title=name)
        for taxonomy, slug in sorted(self._terms, key=lambda term: len(lineage(self._terms, *term))):
            title, parent, description = self._terms[taxonomy, slug]
            yield _item(
                self._listing(taxonomy, slug), "term", f"{taxonomy} {slug}", taxonomy=taxonomy, slug=slug, title=title,
                parent=parent and f"{taxonomy} {parent}", description=description,
            )  # fmt: skip
        for path, name in self._files.items():
            file = self._attachments.get(path, WxrNode("item"))
            yield _item(
                self._hosted(path), "file", name, path=path, title=file["title"], caption=file["excerpt"],
                alt=file.meta.get("_wp_attachment_image_alt", ""),
            )  # fmt: skip
        for post in self._posts():
            yield _item(post["link"], "post", _name_of(post), **self._post(post))
        for post in self._posts():
            if (values := self._post(post))["links"]:
                yield _item(f"{post['link']}#links", "post", _name_of(post), **values)
            if post.comments:
                links = self._links("".join(each.get("comment_content", "") for each in post.comments))
                given = {"comments": post.comments, "links": links, "comment_status": post["comment_status"]}
                yield _item(f"{post['link']}#comments", "comments", _name_of(post), **given)
        for place, ((slug, title), entries) in enumerate(self._menus.items()):
            entries.sort(key=lambda entry: entry.number("menu_order"))
            uri, items = f"{self.record.site_url}#{slug}", list(map(self._menu_entry, entries))
            yield _item(uri, "menu", f"menu {slug}", title=title, is_main=not place, entries=items)

    def _posts(self) -> Iterator[WxrNode]:
        return (each for each in self._nodes() if each["post_type"] not in ("", "attachment", "nav_menu_item"))

    def _post(self, post: WxrNode) -> dict[str, Any]:
        return {
            "values": post.values,
            "setting": self._settings.get(post["link"], ""),
            "author": f"author {post['creator']}",
            "parent": self._post_names.get(post.number("post_parent"), ""),
            "image": self._post_names.get(post.number("_thumbnail_id"), ""),
            "terms": [f"{taxonomy} {slug}" for taxonomy, slug, _ in post.terms],
            "links": self._links(post["content"]),
        }

    def _links(self, content: str) -> dict[str, str]:
        """Return the name of each thing that the content refers to, by its address as written."""
        written = (address for tag in _TAG.findall(content) for address in _ADDRESS.findall(tag))
        return {address: name for address in written if (name := self._named(address))}

    def _named(self, address: str) -> str | None:
        try:
            return self.names.get(self._place(address))
        except ValueError:
            return None

    def _menu_entry(self, entry: WxrNode) -> dict[str, Any]:
        kind, url = entry.meta.get("_menu_item_type", "custom"), entry.meta.get("_menu_item_url", "")
        names = {"post_type": self._post_names, "taxonomy": self._term_names}.get(kind, {})
        return {
            "id": entry.number("post_id"),
            "parent": entry.number("_menu_item_menu_item_parent"),
            "title": entry["title"],
            "type": kind,
            "to": names.get(entry.number("_menu_item_object_id")) or (url and self._named(url)) or "",
            "url": url,
        }


def _name_of_topic(topic: Topic) -> str:
    if topic.taxonomy == AUTHOR:
        return f"author {login_of(topic)}"
    taxonomy = "category" if topic.taxonomy == CATEGORY else "post_tag"
    return f"{taxonomy} {term_slug(topic).lower()}" if topic.is_term else ""


def _name_of(post: WxrNode) -> str:
    """Return a post's lasting name. Its guid is its old URL, which stays if it is given another address."""
    return f"{post['post_type']} {post['guid'] or post['link']}"


def _item(uri: str, kind: str, name: str, **values: Any) -> Item:
    return Item(uri, b"", metadata={"kind": kind, "name": name, **values})
