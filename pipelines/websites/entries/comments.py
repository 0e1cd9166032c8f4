"""A page's comments, with their threads, and its form for writing one."""

import copy
import re
from zlib import crc32

from turbohtml import Element, Text

from pipelines.html.page import (
    ANY_HEADING,
    element_before,
    has_text,
    holds,
    length_before,
    line_of,
    lineage,
    outermost,
    squeeze,
    wrappers_of,
)
from pipelines.html.sanitising import sanitise
from pipelines.websites.entries.bylines import AUTHORS, DATES, Shown, find_author, find_dates, link_of
from pipelines.websites.entries.regions import ARTICLE_BODY, Page, count_words, is_boilerplate, is_in_text, name_of
from pipelines.websites.entries.url_shapes import same_host
from pipelines.websites.extraction.threads import posts_of
from pipelines.websites.models import Comment

_COMMENT = (
    ":is(li, div, article, section):is(.comment, .pingback, .trackback, .p-comment, .comment-item, [itemprop~=comment],"
    " [itemtype$='/Comment'], [itemtype$='/UserComments'], [typeof$=Comment])"
)
_CERTAIN = ".pingback, .trackback, [itemprop], [itemtype], [id^=comment-], [id^=comment_], #comments *"
_TEXTS = (
    "[itemprop~=text], [itemprop~=commentText], .p-content, .e-content, [class*=comment-content],"
    " [class*=comment__content], [class*=comment_content], [class*=comment-text], [class*=comment_text]",
    "[class*=comment-body]:not(:has([class*=author], [class*=meta])), .content",
)
_NOT_TEXT = (
    "header, footer, form, img[class*=avatar], [class*=reply], [class*=meta], [class*=author], [class*=permalink],"
    " [class*=edit-link], .submitted, .links, a[href*='#comment'], img[src*=avatar]"
)
_ABOUT_COMMENTS = re.compile(r"comment|respond|kommentar|disqus")
_MAX_LABEL_WORDS = 60  # Headings, and advice on how to comment.


def take_comments(page: Page) -> list[Comment]:
    """Return the page's comments in its order, and take them with their section and the form. A forum has none."""
    candidates = page.body.select(_COMMENT)
    forms = [each for each in page.body.select("form:has(textarea):not(:has(h1))") if _is_comment_form(each)]
    if not (candidates or forms) or posts_of(page.body):
        return []
    found: dict[Element, Comment] = {}
    for element in candidates:
        above = next((each for each in lineage(element) if each in found), None)
        if above is not None and _own_part(above, element):
            continue
        if not (is_in_text(element) or is_boilerplate(element) or element.select_one("h1.entry-title")):
            parent = found.get(above or _indented_under(element) or element)
            if comment := _read(page, element, parent):
                found[element] = comment
    page.taken |= dict.fromkeys(forms, "comment form") | dict.fromkeys(found, "comments")
    for element in (*list(found)[:1], *forms):
        page.taken.setdefault(_section_of(page, element), page.taken[element])
    return list(found.values())


def _own_part(outer: Element, inner: Element) -> bool:
    """Return whether `inner` only wraps the text of `outer` again, as in `li.comment > article.comment`."""
    return inner.parent is outer and outer.select_one(_COMMENT) is inner and not has_text(inner.previous_siblings)


def _indented_under(element: Element) -> Element | None:
    """Return the comment that this one answers, where answers follow it in a wrapper instead of lying in it."""
    wrapper = element.closest(".indented")
    return wrapper and element_before(wrapper)


def _read(page: Page, element: Element, parent: Comment | None) -> Comment | None:
    own = copy.deepcopy(element)
    for inner in own.select(_COMMENT):
        if inner.parent is not None and not _own_part(own, inner):
            inner.extract()
    text = next(filter(None, map(own.select_one, _TEXTS)), None)
    if text and not text.select_one("[class*=author], .submitted"):
        text.extract()
    else:
        text = None
    author, date = find_author(own.select(f"{AUTHORS}, cite")), find_dates(own.select(DATES), page.language).get("date")
    if not (author or date or element.matches(_CERTAIN)):
        return None
    author = author or _heading_of(own)
    link = author and link_of(author)
    site = page.target(link) if link else ""
    if text is None:
        for shown in filter(None, (author, date)):
            shown.element.extract()
        own.remove(_NOT_TEXT)
        for node in [each for each in own.descendants if isinstance(each, Text) and each.data.strip() in ("|", "·")]:
            node.extract()
        text = own
    text.remove("script, style, form")
    if not (content := sanitise(text)):
        return None
    identifier = re.search(r"\d+", element.attr("id") or (element.select_one("[id]") or element).attr("id") or "")
    return Comment(
        content,
        author.value if author else "",
        date.value if date else "",
        "" if same_host(site, page.base) else site,
        identifier[0] if identifier else str(crc32(line_of(element).encode())),
        parent.id if parent else "",
    )


def _heading_of(comment: Element) -> Shown | None:
    """Return the name in the heading that opens a comment, where nothing marks it as the author's."""
    heading = comment.select_one(ANY_HEADING)
    if heading is None or length_before(heading, comment):
        return None
    name = next((text for each in heading.children if (text := squeeze(each.text))), "")
    return Shown(name, heading) if 0 < len(name.split()) <= 6 else None


def _is_comment_form(form: Element) -> bool:
    """Return whether the form or its wrappers are named for comments. A contact form's field may be too."""
    wrappers = [each for each in lineage(form)[:3] if not each.select_one(f"h1, {ARTICLE_BODY}")]
    return _ABOUT_COMMENTS.search(" ".join([form.attr("action") or "", *map(name_of, wrappers)])) is not None


def _section_of(page: Page, element: Element) -> Element:
    """Return the outermost wrapper that is named for comments, and has little but what is taken already."""
    section, taken = element, outermost(page.taken)
    for each in wrappers_of(element)[:-1]:
        if each in page.taken:
            return each
        if each.tag == "main" or each.select_one(f"h1.entry-title, :is({ARTICLE_BODY}):not(.comment *)"):
            break
        if count_words(each) - sum(count_words(inner) for inner in taken if holds(each, inner)) > _MAX_LABEL_WORDS:
            break
        if _ABOUT_COMMENTS.search(name_of(each)) and not each.matches("article, .hentry, .post"):
            section = each
    return section
