"""Extracting a huge page as several ordinary ones, each with one slice of its longest table or list.

Each slice stands in the whole of the page's frame, so the rules treat it as they would in the page.
"""

import re
from collections.abc import Callable
from typing import Any

from turbohtml import Comment, Document, parse

from pipelines.html.long_runs import KEPT, cut_longest_run
from pipelines.websites.extraction.extract import Extract
from pipelines.websites.extraction.regions import Why

_MARK = "cpf-slice-7c41e9"
# A heading cell keeps the table from passing for layout in one slice and not in another.
_MARKS = {"tr": f"<tr><th>{_MARK}</th></tr>", "li": f"<li>{_MARK}</li>"}


def extract_in_slices(page: Document, extract: Callable[[Document], Extract]) -> Extract:
    """Return what `extract` makes of the page. The page itself is cut up, and of no further use.

    If the slices are not content, or some of their members become fields, the page is extracted whole after all.
    """
    if not (cut := cut_longest_run(page)):
        return extract(page)
    run, slices = cut
    run.append(Comment(_MARK))
    tag = "tr" if run.tag == "tbody" else "li"
    mark, member = _MARKS[tag], re.compile(rf"(?<=^{re.escape(f'{run.css_path()} > {tag}:nth-of-type(')})\d+")
    before, after = page.html.split(f"<!--{_MARK}-->", 1)
    results: list[Extract] = []
    for markup, offset in slices:
        result = extract(parse(before + mark + markup + mark + after, positions=False))
        for block in result.metadata.get("removed_blocks", ()):
            if (place := member.search(block[2])) and int(place[0]) > KEPT:
                block[2] = member.sub(str(int(place[0]) - 1 + offset), block[2])  # As in the whole page.
        results.append(result)
        if result.html.count(mark) != 2 or _fields(result) != _fields(results[0]):
            return extract(parse(before + "".join(each.markup for each in slices) + after, positions=False))
    start, _, end = results[0].html.split(mark)
    return Extract("".join([start, *(each.html.split(mark)[1] for each in results), end]), _joined(results))


def _fields(result: Extract) -> list[list[str]]:
    return [block for block in result.metadata.get("removed_blocks", ()) if block[0] == Why.FIELD]


def _joined(results: list[Extract]) -> dict[str, Any]:
    def each(name: str) -> list[Any]:
        return [result.metadata[name] for result in results if name in result.metadata]

    removed = dict.fromkeys(tuple(block) for blocks in each("removed_blocks") for block in blocks)
    joined = {
        "removed_blocks": list(map(list, removed)),
        "withheld": "".join(dict.fromkeys(each("withheld"))),
        "left_behind": {name: count for counts in each("left_behind") for name, count in counts.items()},
    }
    return results[0].metadata | {name: value for name, value in joined.items() if value}
