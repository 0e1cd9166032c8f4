"""The new URL that an old one suggests: lower case, readable, and safe on any disk, server and target.

A page is a folder, whose name has no dot, and a file's name always has one. So the two never collide.
"""

import mimetypes
import re
import unicodedata
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, unquote_to_bytes, urlsplit

from pipelines.http.urls import origin_of, path_of
from pipelines.websites.crawler.routes import split_route

MAX_SLUG = 80
MAX_ENCODED_SLUG = 180  # WordPress keeps 200 characters of a percent-encoded slug, and a suffix may follow.
MAX_KEPT_SLUG = 196
MAX_DEPTH = 10

_DEVICES = re.compile(r"aux|con|nul|prn|com\d|lpt\d")  # Windows cannot name a file so.
_INDEX = re.compile(r"(?i)(index|default)(\.\w+)*")
_SCRIPT = r"as[hmp]x|asp|cfml?|cgi|do|action|jspx?|ph(?:p\d?|tml|ar)|[sx]?html?"
_PAGE_EXTENSION = re.compile(rf"(?i)\.(?:{_SCRIPT}|dll|exe|pl|py|rb)$")
_FILE_EXTENSION = re.compile(r"(?i)(?<=.)(?:\.tar)?\.[a-z0-9]{1,10}$")
_LATIN_NAME = re.compile(r"LATIN \w+ (?:LETTER|LIGATURE) (?:\w+ )*?([A-Z]{1,2})\b")
_SAFE_NAME = re.compile(r"(?!_)\w+(?:-\w+)*")
_FRONT_CONTROLLER = re.compile(r"(?i)(?:index|doku)\.php")
_WIKI_PARAMETER = {"doku.php": "id", "index.php": "title"}
_NAMESPACE = re.compile(r"/|:(?![\s_])")
_VAGUE_TYPES = ("", "application/octet-stream", "text/plain")
# Python's own table, so that no name depends on the machine.
_TYPES = mimetypes.MimeTypes()
for _type, _extension in {
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/atom+xml": ".atom",
    "application/rss+xml": ".rss",
    "application/xml": ".xml",
    "image/webp": ".webp",
}.items():
    _TYPES.add_type(_type, _extension)


@lru_cache(maxsize=4096)
def slug(text: str) -> str:
    """Return words joined by hyphens. Latin letters lose their accents, and other scripts stay. It may be empty."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    if not text.isascii():
        text = "".join(map(_plain, unicodedata.normalize("NFC", text)))
    words = re.sub(r"[^a-z0-9\x80-\U0010ffff]+", "-", text).strip("-")[:MAX_SLUG]
    while len(quote(words)) > MAX_ENCODED_SLUG:
        words = words[:-1]
    words = words.rstrip("-")
    return f"{words}-page" if _DEVICES.fullmatch(words) else words


def _plain(character: str) -> str:
    name = unicodedata.name(character, "")
    if character.isascii():
        return character
    if name.startswith("LATIN"):
        return found[1].lower() if (found := _LATIN_NAME.match(name)) else {"þ": "th", "ð": "d"}.get(character, "")
    if name.startswith(("COMBINING", "VARIATION", "MODIFIER")):
        return ""
    return character if unicodedata.category(character)[0] in "LMN" else " "


def kept_or_slug(name: str) -> str:
    """Return the name as it is if every target can keep it, such as `my_post` or a Greek word, and else its slug."""
    is_plain = name.isascii() or all(_plain(each) == each for each in unicodedata.normalize("NFKC", name))
    is_safe = _SAFE_NAME.fullmatch(name) and name == name.lower() == unicodedata.normalize("NFKC", name)
    fits = len(quote(name)) <= MAX_KEPT_SLUG and not _DEVICES.fullmatch(name)
    return name if is_plain and is_safe and fits else slug(name)


def page_names(url: str, root: str, title: str, *, keep: bool = False) -> list[str]:
    """Return the folders of a page's new URL. `root` is the old site's folder, as a path.

    A page that a query chooses is named by its title, under its script, and a wiki's page by its namespaces. A URL
    that is a folder already, or that is to be kept, is only changed as far as it must be.
    """
    shell, route = split_route(url)
    if route:
        inside = page_names(f"{origin_of(url)}/{route.lstrip('!/').removesuffix('.md')}", "/", title)
        return _shallow([*page_names(shell, root, ""), *inside])
    segments, query = _segments(url, root), "?" in url and urlsplit(url).query
    if (wiki_name := _wiki_name(url, segments)) is not None:
        return path_names(wiki_name)
    *folders, last = segments
    spell = kept_or_slug if keep or not last else slug
    names = [spell(name) for name in folders if not _FRONT_CONTROLLER.fullmatch(name)]
    names.append("" if _INDEX.fullmatch(last) else spell(_PAGE_EXTENSION.sub("", last)))
    if last and not names[-1] and not _INDEX.fullmatch(last):
        names[-1] = slug(title) or "page"
    if query:
        names.append(kept_or_slug(title) or slug(unquote(query)) or "page")
    return _shallow(names)


def path_names(path: str) -> list[str]:
    """Return the folders for a path that is plain text."""
    return _shallow([slug(name) for name in path.split("/")])


def is_wiki_page(url: str) -> bool:
    return _wiki_name(url, _segments(url, "/")) is not None


def _wiki_name(url: str, segments: list[str]) -> str | None:
    """Return the path of the page that a wiki's script is asked for; None if the URL is not of that form."""
    parts = urlsplit(url)
    if parameter := _WIKI_PARAMETER.get(segments[-1]):
        folders, name = segments[:-1], dict(parse_qsl(parts.query)).get(parameter, "")
    elif place := next((n + 1 for n, each in enumerate(segments) if each in _WIKI_PARAMETER), 0):
        folders, name = segments[: place - 1], "" if parts.path.endswith("/") else "/".join(segments[place:])
    else:
        return None
    if "doku.php" in segments and not name:
        return None if parts.query else "/".join(folders)
    names = _NAMESPACE.split(_PAGE_EXTENSION.sub("", name))
    is_index = "doku.php" in segments and names[-1] == "start"
    return "/".join([*folders, *(names[:-1] if is_index else names)]) if name else None


def file_names(url: str, root: str, media_type: str, offered_name: str = "") -> list[str]:
    """Return a file's folders and name. Its extension suits its type, and is never one that a server would run."""
    *folders, last = _segments(url, root)
    folders = [name for name in folders if not _FRONT_CONTROLLER.fullmatch(name)]
    if last == "fetch.php" and (media := dict(parse_qsl(urlsplit(url).query)).get("media")):  # DokuWiki's files.
        *folders, last = ["media", *_NAMESPACE.split(media)]
    stem, extension = split_extension(offered_name or last)
    known = _TYPES.guess_type(f"file{extension}")[0]
    scripted = not extension or re.fullmatch(rf"\.(?:{_SCRIPT})", extension)
    if scripted or (media_type not in _VAGUE_TYPES and _PAGE_EXTENSION.search(extension)) or _belies(known, media_type):
        extension = _TYPES.guess_extension(media_type) or (".bin" if scripted else extension)
        if not offered_name:
            stem += f" {unquote(urlsplit(url).query)}"
    return _shallow([*map(kept_or_slug, folders), (kept_or_slug(stem) or "file") + extension])


def _belies(named_type: str | None, media_type: str) -> bool:
    """Return whether a browser would fail to show an image under this name."""
    return media_type.startswith("image/") and not (named_type or "").startswith("image/")


def split_extension(name: str) -> tuple[str, str]:
    found = _FILE_EXTENSION.search(name)
    return (name[: found.start()], found[0].lower()) if found else (name, "")


def _segments(url: str, root: str) -> list[str]:
    path = path_of(url)
    inside = path.removeprefix(root) if path.startswith(root) else path.removeprefix("/")
    # A name that is not UTF-8 is most likely Western, and any reading of it keeps it apart from others.
    return [unquote(part) if "\ufffd" not in unquote(part) else _western(part) for part in inside.split("/")]


def _western(part: str) -> str:
    return unquote_to_bytes(part).decode("latin-1")


def _shallow(names: list[str]) -> list[str]:
    names = [name for name in names if name]
    return names if len(names) <= MAX_DEPTH else [*names[: MAX_DEPTH - 1], names[-1]]


def join(names: list[str], *, folder: bool) -> str:
    """Return the percent-encoded path."""
    return quote("/" + "/".join(names) + ("/" if folder and names else ""))


def parent_of(url: str) -> str:
    """Return the folder above a new URL; empty for the root."""
    return url[: url.rstrip("/").rfind("/") + 1]


def numbered(url: str, number: int) -> str:
    """Return the same URL with a number after its last name."""
    if url.endswith("/"):
        return f"{url[:-1] or '/index'}-{number}/"
    stem, extension = split_extension(url)
    return f"{stem}-{number}{extension}"


def relative(page: str, url: str) -> str:
    """Return a link from one new URL to another that holds wherever the site is put."""
    folder = page[: page.rindex("/") + 1]
    steps = 0
    while not url.startswith(folder):
        folder, steps = parent_of(folder), steps + 1
    return "../" * steps + url[len(folder) :] or "./"
