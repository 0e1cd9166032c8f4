"""What a person should look at on a migrated page."""

from pipelines.websites.models import MappedUrl

FEW_WORDS, SMALL_SHARE = 15, 0.15


def thinness(address: MappedUrl) -> str:
    """Why a page seems to have lost its content, if it does."""
    measures = address.measures
    if not (address.is_written and address.kind == MappedUrl.Kind.PAGE):
        return ""
    if measures.get("javascript_shell"):
        return "Its content is made by scripts, which the crawl does not run."
    if measures.get("words", 0) < FEW_WORDS and not measures.get("embeds"):
        return f"Kept {_counted(measures.get('words', 0), 'word')}."
    if measures.get("kept_share", 1) < SMALL_SHARE:
        return f"Kept {measures['kept_share']:.0%} of its text."
    return ""


def left_behind(address: MappedUrl) -> str:
    counts = address.measures.get("left_behind", {}) if address.is_written else {}
    things = " and ".join(_counted(count, name.removesuffix("s")) for name, count in sorted(counts.items()))
    return things and f"Left {things} behind."


def review_notes(address: MappedUrl) -> str:
    """All that a person should look at."""
    return " ".join(filter(None, (thinness(address), left_behind(address))))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
