"""Publishing a post's comments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from pipelines.websites.export.publishing.client import Json
from pipelines.websites.export.publishing.destination import Destination
from pipelines.websites.export.publishing.published import Effect, digest


def publish_comments(to: Destination, piece: Json) -> Effect:
    """Publish a post's comments. WordPress takes them only on an open post, so a closed one is opened meanwhile."""
    published, name = to.published, f"comments on {piece['name']}"
    post_id, post = to.required_id(piece["name"]), published.get(piece["name"])
    sent = digest([post_id, piece["comments"], [to.address_of(each) for each in piece["links"].values()]])
    if not post or ((done := published.get(name)) and done.sent == sent):
        return Effect.UNCHANGED
    route = f"{post.route}/{post_id}"
    if not (before := published.get(f"status of {name}")):
        published.note(f"status of {name}", sent=to.client.get(route)["comment_status"])
        before = published.get(f"status of {name}")
    assert before
    _set_comment_status(to, route, "open", unless=before.sent)
    try:
        effects = set(_each_comment(to, piece, post_id))
    finally:
        _set_comment_status(to, route, before.sent, unless="open")
        before.delete()
    published.note(name, sent=sent)
    return Effect.of(effects)


def _set_comment_status(to: Destination, route: str, status: str, *, unless: str) -> None:
    if status != unless:
        to.client.post(route, {"comment_status": status})


def _each_comment(to: Destination, piece: Json, post_id: int) -> Iterator[Effect]:
    there = cache(lambda: list(to.client.members("wp/v2/comments", post=post_id, status="any")))
    ids: dict[str, int] = {}
    repeats = Counter[tuple[str, str]]()
    for comment in piece["comments"]:
        author, date = comment.get("comment_author", ""), to.local_time(comment, "comment_date").isoformat()
        repeats[author, date] += 1
        name = f"comment {post_id} {date} {author} {repeats[author, date]}"
        wanted = {
            "post": post_id,
            "parent": ids.get(comment.get("comment_parent", ""), 0),
            "author_name": author or "Anonymous",
            "author_url": comment.get("comment_author_url", ""),
            # WordPress demands an address, and refuses the same words twice from one.
            "author_email": f"{digest(name)[:12]}@comments.invalid",
            "date": date,
            "content": to.relinked(comment["comment_content"], piece["links"]),
            "status": "approved",
        }

        def twins(wanted: Json = wanted) -> Iterator[Json]:
            return (each for each in there() if each["date"] == wanted["date"])

        yield to.published.sync(name, "wp/v2/comments", wanted, twins=twins)
        ids[comment["comment_id"]] = to.published.id_of(name)
