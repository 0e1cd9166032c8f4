"""A forum's thread, whose replies are its content and not comments on it."""

from collections import Counter
from itertools import islice

from turbohtml import Element

from pipelines.html.page import length, lineage, outermost

# What forum systems call the text of a post.
_POSTS = """.bbWrapper, .messageText, .postbody .content, .post_body, [id^=post_message_], [data-role=commentContent],
    .js-post-body, .cooked, .crawler-post .post, .commtext, .post > .inner[id^=msg], .userContent, .bbp-reply-content,
    .bbp-topic-content, [component='post/content'], .lia-message-body-content, .js-post__content-text, .postmsg,
    :is([itemtype$=DiscussionForumPosting], [itemtype$=QAPage]) :is([itemprop=text], [itemprop=articleBody])"""
_BYLINES = ("[itemprop=author], [class*=username], [class*=author]", "time, [class*=date], [class*=time]")
_MAX_BYLINE = 50  # Characters.


def posts_of(body: Element) -> list[Element]:
    """Return the text of each post, or nothing if the page has more to say than they do."""
    if not (posts := outermost(body.select(_POSTS))):
        return []
    prose = sum(length(each) for each in body.select("p") if not each.closest(_POSTS))
    return posts if sum(map(length, posts)) > prose / 2 else []


def with_bylines(posts: list[Element]) -> list[Element]:
    """Return the posts, with the name and the time that stand beside each."""
    held = Counter(each for post in posts for each in lineage(post))
    parts = list(posts)
    for post in posts:
        frame = [each for each in lineage(post)[:7] if held[each] == 1][-1]
        for selector in _BYLINES:
            parts += islice((each for each in frame.select(selector) if 1 < length(each) < _MAX_BYLINE), 1)
    return parts
