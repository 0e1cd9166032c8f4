"""What a person should look at on a migrated page."""

from itertools import groupby

from pipelines.websites.models import MappedUrl

# By the kind of piece that was lost, or the code of a concern.
REVIEW_LABELS = {
    "passage": "Lost text",
    "picture": "Lost picture",
    "link": "Lost link",
    "embed": "Lost embed",
    "form": "A form must be rebuilt",
    "postback": "More may lie behind a button that asks the old server",
    "script": "A script that changes the content was left behind",
    "shown file": "A picture or recording is still on another host",
    "linked file": "A file is still on another host",
    "old link": "A link still leads to the old site",
}


def review_notes(address: MappedUrl) -> str:
    """Return a sentence for each kind of thing to look at, with the first example of it."""
    measures, notes = address.measures, []
    if "script_note" in measures:
        notes.append(measures["script_note"])
    elif measures.get("javascript_shell"):
        notes.append("Its content is made by scripts, which the crawl did not run.")
    elif not measures.get("words") and not measures.get("embeds") and not address.entry.image:
        notes.append("It has no content.")
    findings = sorted([*measures.get("lost", ()), *measures.get("concerns", ())], key=_rank)
    for code, found in groupby(findings, key=lambda finding: finding[0]):
        first, *others = (text for _, text in found)
        notes.append(f"{REVIEW_LABELS[code]}: “{first}”{', and more' if others else ''}.")
    return " ".join(notes)


def _rank(finding: list[str]) -> int:
    return list(REVIEW_LABELS).index(finding[0])
