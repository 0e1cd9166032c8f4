"""The addresses that WordPress gives: one structure for every post, and its own for listings and feeds."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count
from urllib.parse import quote, unquote
from zlib import crc32

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.topics import AUTHOR, CATEGORY, DATE, FOLDER, Topic, Topics
from pipelines.websites.planning.url_scheme import PostUrl, UrlScheme

POST_NAME = "/%postname%/"
DEFAULT_CATEGORY = "uncategorized"
# WordPress would rename these slugs, or answer them itself.
_UNUSABLE = re.compile(r"\d+|page-?\d+|atom|attachment|comment-page-\d+|embed|feed|rdf|rss2?|trackback")
_UNUSABLE_AT_ROOT = re.compile(
    r"author|category|comments|home|media|page|privacy-policy|sample-page|search|tag|type|wp-[\w-]+"
)
_FEED = re.compile(r"(.*/)feed/(?:(?:atom|rdf|rss2?)/)?")


def usable(name: str, *, at_root: bool) -> str:
    """Return a slug that WordPress leaves as it is."""
    return f"{name}-page" if _UNUSABLE.fullmatch(name) or (at_root and _UNUSABLE_AT_ROOT.fullmatch(name)) else name


def last_name(url: str) -> str:
    """Return the slug in a URL, as WordPress stores it."""
    return url.rstrip("/").removesuffix(".html").rpartition("/")[2].lower()


def login_of(author: Topic) -> str:
    """Return a user name, in which WordPress allows only ASCII."""
    return author.slug[:50].rstrip("-") if author.slug.isascii() else f"author-{crc32(author.slug.encode()):08x}"


def term_slug(topic: Topic) -> str:
    """Return a term's slug. Every taxonomy but the categories becomes tags."""
    return quote(topic.slug if topic.taxonomy in (CATEGORY, "tag") else f"{slugs.slug(topic.taxonomy)}-{topic.slug}")


class Permalinks(UrlScheme):
    """Finds the permalink structure under which most posts keep their URLs."""

    page_size = 10
    feed_url = "/feed/"

    def __init__(self, posts: Sequence[PostUrl]) -> None:
        super().__init__(posts)
        self.topics = Topics(each.post for each in posts)
        self.structure = (
            self._shared([(each.post, each.given) for each in posts if each.given])
            or self._shared([(each.post, each.wish) for each in posts])
            or POST_NAME
        )

    def _shared(self, urls: list[tuple[MappedUrl, str]]) -> str:
        """Return the structure that most of the URLs have. One with fixed folders needs half of them."""
        counts = Counter(structure for post, url in urls for structure in self._structures(post, url))
        fit = [each for each in counts if 2 * counts[each] >= len(urls) or re.fullmatch(r"(/%\w+%)+(/|\.html)", each)]
        return min(fit, key=lambda each: (-counts[each], "%category%" in each, each), default="")

    def _structures(self, post: MappedUrl, url: str) -> Iterator[str]:
        """Yield each structure that gives the post this URL."""
        folders, ending = slugs.parent_of(url), "/" if url.endswith("/") else ".html"
        periods = list(zip(("%year%", "%monthnum%", "%day%"), post.entry.date[:10].split("-"), strict=False))
        for tag, number in periods if post.entry.date else ():
            if f"/{number}/" not in folders:
                break
            folders = folders.replace(f"/{number}/", f"/{tag}/", 1)
        for each in {folders, folders.replace(f"/{self._category(post)}/", "/%category%/", 1)}:
            fixed = [name for name in each.strip("/").split("/") if name and not re.fullmatch(r"%[a-z]+%", name)]
            if all(re.fullmatch(r"(?!\d+-page)[\w-]+", name) and usable(name, at_root=True) == name for name in fixed):
                yield f"{each}%postname%{ending}"

    def _category(self, post: MappedUrl) -> str:
        """Return the path of the category that WordPress puts in a URL: the first that it was given."""
        own = [each.lineage() for each in self.topics.terms_of(post) if each.taxonomy == CATEGORY]
        paths = [[term_slug(each) for each in lineage] for lineage in own]
        return "/".join(min(paths, key=lambda path: (path != [DEFAULT_CATEGORY], path), default=[DEFAULT_CATEGORY]))

    def _filled(self, post: MappedUrl, name: str) -> str:
        date = post.entry.date
        if "%year%" in self.structure and not date:
            return ""
        values = {"year": date[:4], "monthnum": date[5:7], "day": date[8:10], "postname": quote(name)}
        return re.sub(r"%([a-z]+)%", lambda tag: values.get(tag[1]) or self._category(post), self.structure)

    def post_urls(self) -> list[str]:
        """Return each post's URL, with a slug of its own. One whose given URL does not fit becomes a page."""
        names, urls = set[str](), {}
        for each in sorted(self.posts, key=lambda each: (not each.given, each.wish != self._kept(each))):
            stem = unquote(last_name(each.given or each.wish))
            if not (stem.isdigit() and "%day%" in self.structure):
                stem = usable(stem, at_root=self.structure == POST_NAME)
            name = next(name for n in count(1) if (name := f"{stem}-{n}" if n > 1 else stem) not in names)
            url = self._filled(each.post, name)
            if url and each.given in ("", url):
                names.add(name)
                urls[each.post.source_url] = url
        return [urls.get(each.post.source_url, "") for each in self.posts]

    def _kept(self, each: PostUrl) -> str:
        return self._filled(each.post, unquote(last_name(each.wish)))

    def listing_url(self, topic: Topic, wish: str) -> str:
        """Return the URL of a term's, an author's or a date's listing. That of a folder becomes a page."""
        if topic.taxonomy == FOLDER:
            return wish
        front = self.structure.partition("%")[0]
        if topic.taxonomy == DATE:
            return f"{front}{topic.slug.replace('-', '/')}/"
        if topic.taxonomy == AUTHOR:
            return f"{front}author/{login_of(topic)}/"
        if topic.taxonomy == CATEGORY:
            return f"{front}category/{'/'.join(map(term_slug, topic.lineage()))}/"
        return f"{front}tag/{term_slug(topic)}/"

    def has_feed_at(self, url: str, pages: Container[str]) -> bool:
        return bool((found := _FEED.fullmatch(url)) and (found[1] == "/comments/" or found[1] in pages))
