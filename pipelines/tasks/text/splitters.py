"""From a page down to its tokens."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from pipelines.sdk import Item, Project, Splitter, Subject
from pipelines.sdk.content_types import is_text
from pipelines.tasks.text import segments


def _add_ancestors(item: Item, project: Project) -> None:
    """Give an item from a selector its site as a parent, and the repository above that."""
    if item.parent or isinstance(item, Subject):
        return
    try:
        site = urlsplit(item.uri)._replace(path="/", query="", fragment="").geturl()
    except ValueError:
        site = "/"
    item.parent, repository = Item(site), Item(project.name)
    item.parent.level, item.parent.parent, repository.level = "site", repository, "repository"


def _text_of(item: Item) -> str:
    """Return the text to split. A page's has a line for each block, and an item that is not text has none."""
    if isinstance(item, Subject):
        return item.text
    if item.is_page:
        return "\n".join(block.text for block in segments.blocks(item.html))
    return item.text if is_text(item.media_type) else ""


def subjects(level: str, whole: str, spans: Iterable[tuple[int, int]], above: Item) -> list[Subject]:
    """Return subjects that inherit from the one above whether they are in a heading or a link."""
    made = [Subject(level, whole, start, end) for start, end in spans]
    if isinstance(above, Subject):
        if "in-heading" in above.flags:
            for subject in made:
                subject.flags.add("in-heading")
        if above.links and whole == above.first:
            _share_links(list(above.links), made)
    return made


def _share_links(links: list[tuple[int, int, str]], made: list[Subject]) -> None:
    """Give each subject the links that it overlaps. Both lists are in the order of the text."""
    place = 0
    for subject in made:
        while place < len(links) and links[place][1] <= subject.start:
            place += 1
        last = place
        while last < len(links) and links[last][0] < subject.end:
            last += 1
        if last > place:
            subject.links = [(start - subject.start, end - subject.start, to) for start, end, to in links[place:last]]
            if subject.link is not None:
                subject.flags.add("in-link")


class SplitBlocks(Splitter):
    """Split a page or plain text into blocks: paragraphs, headings, list items and cells.

    A page's block has its element's name as a flag, and knows its heading and its links.
    """

    name = "split-blocks"

    def split(self, item: Item) -> Iterator[Subject]:
        _add_ancestors(item, self.project)
        if not item.is_page:
            whole = _text_of(item)
            for block in subjects("block", whole, segments.paragraphs(whole), item):
                block.flags.add("wrapped")
                yield block
            return
        blocks = segments.blocks(item.html)
        whole, start, heading = "\n".join(each.text for each in blocks), 0, None
        for found in blocks:
            block = Subject("block", whole, start, start + len(found.text))
            start = block.end + 1
            if found.tag in segments.HEADINGS:
                heading = block.text
                block.flags.add("in-heading")
            block.heading_text, block.links = heading, found.links
            block.flags.add(found.tag)
            if block.link is not None:
                block.flags.add("in-link")
            if block.text:
                yield block


class SplitStreams(Splitter):
    """Split text into token streams, one per sentence."""

    name = "split-streams"

    def split(self, item: Item) -> list[Subject]:
        _add_ancestors(item, self.project)
        whole = _text_of(item)
        wrapped = "wrapped" in item.flags if isinstance(item, Subject) else not item.is_page
        return subjects("stream", whole, segments.sentences(whole, wrapped=wrapped), item)


class SplitTokens(Splitter):
    """Split text into tokens: words, numbers, addresses and marks.

    To group them afterwards, wire `parent` to `chunk-tokens`.
    """

    name = "split-tokens"

    def split(self, item: Item) -> list[Subject]:
        _add_ancestors(item, self.project)
        whole = _text_of(item)
        tokens = subjects("token", whole, [found.span() for found in segments.TOKEN.finditer(whole)], item)
        if isinstance(item, Subject):
            item.children = tokens
        return tokens
