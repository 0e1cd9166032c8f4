"""What a person decided, read from a manifest that was edited in a spreadsheet.

A cell that was left as it was written overrules nothing. So an old copy of the manifest can neither undo a later
decision, nor hide a page that has come back, nor publish one that has since become private.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pipelines.formats.tables import column_name, read_table
from pipelines.http.urls import absolute, bare_host, origin_of
from pipelines.websites.crawler.routes import as_crawled
from pipelines.websites.models import Reason, SiteDecision
from projects.errors import CpfError

Action = SiteDecision.Action
KEEPING = (Action.KEEP, Action.CONVERT)
STAYING = (*KEEPING, Action.INCLUDE, Action.PLACE)  # Their URL, if they have one, is the page's own new one.
LEAVING = (Action.DROP, Action.MERGE, Action.REDIRECT)
SAVED = "An earlier decision"


@dataclass(frozen=True)
class Decision:
    action: Action
    url: str = ""  # The new URL; or, for a merge, the surviving page's URL, old or new.
    where: str = SAVED
    yields: bool = False  # Its row may be just as it was exported, so any earlier decision about the URL stands.
    reports: bool = False  # Its row may only report that the crawl left the URL out.
    broad: bool = False  # It comes from a pattern.

    def after(self, earlier: "Decision") -> "Decision":
        """Return what holds when this follows an earlier decision: a kept page stays moved, and a moved one kept."""
        if self.action not in STAYING or earlier.action not in STAYING:
            return self
        is_weaker = self.action == Action.PLACE or (self.action == Action.INCLUDE and earlier.action in KEEPING)
        return replace(self, action=earlier.action if is_weaker else self.action, url=self.url or earlier.url)


def located(decision: Decision, start_url: str, site_url: str) -> Decision:
    """Return the decision as a redirect, if its URL is on neither the old site's host nor the new one's."""
    url = f"https:{decision.url}" if decision.url.startswith("//") else decision.url
    if _BARE_HOST.match(url):
        raise CpfError(f"{decision.where}: write https://{url} for another host, or /{url} for a path.")
    if _SCHEME.match(url):
        if not (whole := absolute(url)):
            raise CpfError(f"{decision.where}: {url!r} is neither a path nor an address with http or https.")
        if bare_host(whole) not in (bare_host(start_url), bare_host(site_url)):
            return replace(decision, action=Action.REDIRECT, url=whole)
        if decision.action != Action.MERGE:
            url = (
                url.replace(site_url, "/", 1)
                if site_url and url.startswith(site_url)
                else whole[len(origin_of(whole)) :]
            )
    return replace(decision, url="" if decision.action == Action.DROP else url)


_WORDS = {
    **dict.fromkeys(("keep", "kept", "migrate", "migrated", "move", "moved", "new_url", "rename"), Action.KEEP),
    **dict.fromkeys(("convert", "converted"), Action.CONVERT),
    **dict.fromkeys(("drop", "dropped", "delete", "deleted", "remove", "removed"), Action.DROP),
    **dict.fromkeys(("merge", "merged", "redirect", "redirected"), Action.MERGE),
}
_NAMES_SURVIVOR = re.compile(f"({Reason.SAME.label}|{Reason.REDIRECTS.label}|{Reason.MERGED.label})(\\S+)")
_SCHEME = re.compile(r"(?i)(?:https?|mailto|tel|javascript|data):|[a-z][a-z\d+.-]*://")
_BARE_HOST = re.compile(r"(?i)www\.|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?/")
_DECIDED = (Reason.DROPPED.label, Reason.MERGED.label, Reason.SENT.label)
_DROPPED_BY_PLAN = tuple(
    each.label for each in set(Reason) - {Reason.SAME, Reason.REDIRECTS, Reason.MERGED, Reason.DROPPED} if each.label
)


def load_decisions(name: str, content: bytes) -> dict[str, Decision]:
    """Return the decisions in a CSV or Excel file."""
    table = read_table(content, name, ["source_url"])
    if not table.headings.keys() & {"status", "decision", "action", "target_url", "new_url"}:
        raise CpfError(f"{name} decides nothing. Beside source_url it needs a column status, or target_url, or both.")
    return read_decisions((f"{name}, row {row.number}", row) for row in table)


def read_decisions(rows: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, Decision]:
    """Return the decisions by source URL. Each row comes with words that say where it is, for messages."""
    listed = [(where, row) for where, row in rows if row["source_url"] or _word(row) in _WORDS]
    # The pages that a row can name as its survivor, by either URL.
    written = {
        row.get(column, ""): row["source_url"]
        for _, row in listed
        for column in ("source_url", "target_url")
        if row.get("target_path") and _WORDS.get(_word(row)) == Action.KEEP
    }
    decisions: dict[str, Decision] = {}
    for where, row in listed:
        source = as_crawled(row["source_url"])
        source = absolute(source) or source
        if not source.startswith(("/", "*", "http://", "https://")):
            raise CpfError(f"{where}: source_url is {source!r}. Give the page's old URL, its path, or a pattern.")
        if decision := _edit(where, row, written):
            earlier = decisions.setdefault(source, decision)
            if (earlier.action, earlier.url) != (decision.action, decision.url):
                raise CpfError(f"{where}: {source} is also decided, differently, in {earlier.where}. Remove one.")
    return decisions


def _word(row: Mapping[str, str]) -> str:
    return column_name(row.get("decision") or row.get("action") or row.get("status", ""))


def _edit(where: str, row: Mapping[str, str], written: Mapping[str, str]) -> Decision | None:
    """Return the row's decision, as far as a person has made it."""
    word, url, reason = _word(row), row.get("new_url") or row.get("target_url", ""), row.get("reason", "")
    status_then, _, url_then = row.get("as_exported", "").partition(" ")
    shows_decision = word in ("dropped", "merged", "redirected") and reason.startswith(_DECIDED)
    if (word, url) == (status_then, url_then) and not shows_decision:
        return None
    if not (decision := _decision(where, row, written)):
        return None
    if not status_then:  # The manifest of version 0.1.0, in which only the wording tells.
        yields = shows_decision or (word == "migrated" and not row.get("new_url"))
        return replace(decision, yields=yields, reports=word == "dropped" and "*" not in row["source_url"])
    if url == url_then and decision.action != Action.MERGE and not (shows_decision and word == status_then):
        return replace(decision, url="") if word else None
    return replace(decision, yields=(word, url) == (status_then, url_then))


def _decision(where: str, row: Mapping[str, str], written: Mapping[str, str]) -> Decision | None:
    word, reason = _word(row), row.get("reason", "")
    url = row.get("new_url") or row.get("target_url", "")
    survivor = _NAMES_SURVIVOR.fullmatch(reason)

    if word in ("", "failed") or (word == "dropped" and reason.startswith(_DROPPED_BY_PLAN)):
        # A URL beside a dead or dropped address says where its visitors should go.
        action = Action.MERGE if word and not row.get("target_path") else Action.PLACE
        return Decision(action, url, where) if url else None
    if word not in _WORDS:
        raise CpfError(f"{where}: {word!r} is not a decision. Write keep, drop, merge or convert.")
    if word == "migrated" and row.get("target_path"):
        return Decision(Action.PLACE, url, where) if url else None
    if word in ("merged", "redirected") and survivor and written.get(url, survivor[2]) == survivor[2]:
        return Decision(Action.MERGE, survivor[2], where) if survivor[1] == Reason.MERGED.label else None
    if word == "redirected" and (not url or reason == Reason.REGENERATED.label + url):
        return None
    if _WORDS[word] == Action.MERGE and not url:
        raise CpfError(f"{where}: say in target_url which page {row['source_url']} is merged into.")
    return Decision(_WORDS[word], "" if _WORDS[word] == Action.DROP and "//" not in url else url, where)
