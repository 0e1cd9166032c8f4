"""A page's comments as threads, with their links pointed at the new site."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from pipelines.html.links import rewrite_fragment
from pipelines.http.urls import absolute
from pipelines.websites.export.links import comment_anchor, relink
from pipelines.websites.models import Comment, MappedUrl

if TYPE_CHECKING:
    from pipelines.websites.export.targets import Target

MAX_DEPTH = 20  # A reply below this stands beside the comment that it answers.


@dataclass(slots=True)
class Thread:
    comment: Comment
    anchor: str
    replies: list["Thread"] = field(default_factory=list)


def threads_of(site: "Target", page: MappedUrl) -> list[Thread]:
    """Return the comments that answer no other, each with its replies. None is lost, whatever it says it answers."""
    change = partial(relink, site, page)
    threads = [
        Thread(
            replace(
                each,
                content=rewrite_fragment(each.content, change),
                url=((url := absolute(each.url)) and change(url)) or "",
                date=_checked(each.date),
            ),
            comment_anchor(each, number),
        )
        for number, each in enumerate(page.entry.comments, 1)
    ]
    places = {each.comment.id: place for place, each in enumerate(threads) if each.comment.id}
    top: list[Thread] = []
    for place, thread in enumerate(threads):
        chain = [place]
        while (parent := places.get(threads[chain[-1]].comment.parent)) is not None and parent not in chain:
            chain.append(parent)
        is_top = len(chain) == 1 or parent is not None
        (top if is_top else threads[chain[max(1, len(chain) - MAX_DEPTH)]].replies).append(thread)
    return top


def flattened(threads: list[Thread], parent: Thread | None = None) -> Iterator[tuple[Thread, Thread | None]]:
    """Yield each comment with the one that it answers, which has come before."""
    for thread in threads:
        yield thread, parent
        yield from flattened(thread.replies, thread)


def _checked(date: str) -> str:
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        return ""
    return moment.isoformat()[: 10 if len(date) <= 10 else None]
