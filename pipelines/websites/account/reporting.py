"""The account, as the report and the console tell it."""

from collections.abc import Iterator
from typing import Any

from pipelines.websites.export.manifest import FATES
from pipelines.websites.export.report_parts import Line, Part, Table
from pipelines.websites.extraction.pieces import Kind
from pipelines.websites.extraction.regions import Why
from pipelines.websites.planning.review import REVIEW_LABELS
from projects.wording import counted

REASONS: dict[str, str] = {
    Why.FIELD: "Became a field",
    Why.OWN: "A written rule",
    Why.LEARNT: "Learnt rule",
    Why.OUTSIDE: "Outside the content",
    Why.GUESSED: "Guessed, with no template",
    Why.REPEAT: "A second copy, or line numbers",
}


def totals_line(account: dict[str, Any]) -> Line:
    kept, moved, removed, lost = (sum(account["totals"][fate].values()) for fate in FATES)
    return Line(
        f"Of the passages, pictures, links and embeds on {counted(account['pages'], 'page')}, {kept:,} were kept,"
        f" {moved:,} moved to fields, {removed:,} removed, and {f'{lost:,}' if lost else 'none'} lost.",
        is_warning=bool(lost),
    )


def account_parts(account: dict[str, Any]) -> Iterator[Part]:
    if not account:
        return
    yield totals_line(account)
    yield Table(
        "account", "What was on the pages",
        "Each source was compared with the page that was written for it. What is removed is navigation, is shared with"
        " other pages, is a dead link, or fell to a written rule. Anything else that is missing is lost.",
        ("", "Kept", "Moved to a field", "Removed", "Lost"),
        [(f"{kind.title()}s", *(f"{account['totals'][fate][kind]:,}" for fate in FATES)) for kind in Kind],
    )  # fmt: skip
    yield Table(
        "common", "To review once, for many pages", "These are alike on all their pages, which are not marked.",
        ("What", "Which", "Pages", "Such as"),
        [(REVIEW_LABELS[code], text, f"{pages:,}", url) for code, text, pages, url in account["common"]],
    )  # fmt: skip
    yield Table(
        "blocks", "Removed blocks", "If one of these is content, keep it on every page from Compare in the console.",
        ("It begins", "Rule", "Pages", "Such as"),
        [
            (each["text"], f"{REASONS[each['why']]}: {each['rule']}", f"{each['pages']:,}", each["example"])
            for each in account["blocks"]
        ],
    )  # fmt: skip
    yield Table(
        "stayed", "Text that stayed on most pages", "If it is the template's, remove it on the Templates tab.",
        ("Text", "Share of the pages sampled"), [(text, f"{share:.0%}") for text, share in account["stayed"]],
    )  # fmt: skip
    hosts = sorted(account["hosts"].items(), key=lambda pair: (-pair[1]["pages"], pair[0]))
    yield Table(
        "hosts", "Other hosts",
        "The new site depends on these. To copy their files, set the crawl's option Other hosts or Asset hosts.",
        ("Host", "Pictures and recordings", "Frames", "Linked files", "Pages"),
        [(host, *(uses.get(use, 0) for use in ("shown", "framed", "linked", "pages"))) for host, uses in hosts],
    )  # fmt: skip
