"""What the shape of a URL suggests: a term's listing, a date archive, a further page, or one size of a picture."""

import re

_TAXONOMY_NAMES = {
    "category": "category|categories|categorie|categoria|categorias|kategorie|kategorien|cat|category_name|rubrique",
    "tag": "tags?|tagged|labels?|etiquettes?|etiquetas?|schlagwort|taxonomy/term",
    "author": "authors?|auteurs?|autor|autore|author_name",
}
_TAXONOMIES = {
    taxonomy: re.compile(rf"(?i)/(?:{names})/(?!index\d*\.)[^/?]|[?&](?:{names})=[^&]")
    for taxonomy, names in _TAXONOMY_NAMES.items()
}
_PERIOD = re.compile(
    r"(?:/|[?&]m=)((?:19|20)\d\d)(?:[/-]?(0[1-9]|1[0-2]|(?<=/)[1-9](?!\d))(?:[/-]?([0-3]\d))?)?"
    r"(?:/|/index\.\w+|\.html?)?$"
)
_DATED = re.compile(r"/(?:19|20)\d\d[/-](?:0[1-9]|1[0-2])[/-].*[^\d/]")
_INDEX_OF_TERMS = re.compile(r"(?i)/(?:tags?|categor(?:y|ies)|authors?|archives?|topics)(?:/|/index\.html|\.html?)?$")
_IN_NEWS = re.compile(r"(?i)/(?:blogs?|news|posts?|articles?|stories|journal)/.")
_PAGE_PARAMETER = r"(?:[\w-]*page[ds]?|pg|pagina|seite|(?:limit)?start|offset|skip|debut_\w+)"
_INNER_LIST = re.compile(r"[?&](?:[\w-]+-|c)page=|/comment-page-\d")
# Each finds a page's number, and has what to put in its place to get the first page.
_NUMBERED = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (rf"(?<=[?&]){_PAGE_PARAMETER}=(\d+)(?:&|$)", ""),
        (r"/(?:comment-)?(?:page|seite|pagina|p)[-/:]?(\d+)(?:/|/index\.html|\.html)?(?=\?|$)", "/"),
        (r"/(\d{1,3})/?(?=\?|$)", "/"),
        (r"[-_]?(?:page)?(?<!\d)(\d{1,3})(?=\.\w{3,4}$)", ""),
    )
]
# Each finds what a system adds to the address of an original to name one of its sizes.
_SIZED = [
    re.compile(pattern)
    for pattern in (
        r"(?:-(?P<width>\d{2,4})x(?P<height>\d{2,4})|-scaled|\.thumbnail)(?=\.\w{3,4}(?:\?|$))",
        r"(?<=[?&])(?:w|width|h|height|resize|fit|size|itok|tok)=[^&]*&?",
        r"(?<=/)(?:styles/[\w-]+/public|size/w\d+(?:h\d+)?)/",
        r"(?<=/)thumb/(?=.*/\d+px-[^/]+$)|/\d+px-[^/]+$",
    )
]


def same_host(url: str, other: str) -> bool:
    return url.split("/")[2:3] == other.split("/")[2:3]


def taxonomy_of(url: str) -> str:
    """Return `category`, `tag` or `author` if the URL looks like that of one term's listing."""
    return next((taxonomy for taxonomy, pattern in _TAXONOMIES.items() if pattern.search(url)), "")


def is_index_of_terms(url: str) -> bool:
    return _INDEX_OF_TERMS.search(url) is not None


def period_of(url: str) -> str:
    """Return the year, month or day with which the URL ends, as the start of an ISO date."""
    found = _PERIOD.search(url)
    return "-".join(each.zfill(2) for each in found.groups() if each) if found else ""


def has_shape_of_listing(url: str) -> bool:
    return bool(taxonomy_of(url) or period_of(url) or is_index_of_terms(url))


def is_dated(url: str) -> bool:
    """Return whether the URL has a year and a month ahead of a name, as many posts' have."""
    return _DATED.search(url) is not None


def is_in_news(url: str) -> bool:
    """Return whether the URL lies in a folder that is named for posts."""
    return _IN_NEWS.search(url) is not None


def page_number(url: str) -> int:
    """Return the number that the URL would have as a further page, or 0."""
    return next((int(found[1][:9]) for pattern, _ in _NUMBERED if (found := pattern.search(url))), 0)


def pages_an_inner_list(url: str) -> bool:
    """Return whether the URL's number turns the pages of a page's comments or list of posts, not its own."""
    return _INNER_LIST.search(url) is not None


def first_pages(url: str) -> list[str]:
    """Return the URLs that the first page could have if this one is a further page, the likeliest first."""
    for pattern, replacement in _NUMBERED:
        if pattern.search(url):
            first = pattern.sub(replacement, url, count=1).rstrip("?&")
            folder = first.removesuffix("index.html")
            spellings = [first, folder, folder.removesuffix("/"), f"{folder}index.html", *first_pages(first)]
            return list(dict.fromkeys(spellings))
    return []


def original_of(url: str) -> str:
    """Return the URL of a picture less whatever names a size."""
    for pattern in _SIZED:
        url = pattern.sub("", url)
    return url.rstrip("?&")


def size_in(url: str) -> tuple[int, int]:
    """Return the width and height in a picture's name, or zeros."""
    found = _SIZED[0].search(url)
    return (int(found["width"]), int(found["height"])) if found and found["width"] else (0, 0)
