"""Closing a migration's account, once all its pages are written."""

from typing import Any

from django.db import transaction

from pipelines.websites.account.totals import Totals
from pipelines.websites.export.targets import Target
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.review import review_notes
from projects.db import bulk
from projects.db.storable import storable_json, storable_text
from projects.wording import counted


class Accounts:
    """The accounts of a site's pages, by old URL. Of the wordings that a key has, only the first page's is kept."""

    def __init__(self) -> None:
        self.by_url: dict[str, dict[str, Any]] = {}
        self.texts: dict[str, tuple[str, str]] = {}  # With the page's URL.

    def add(self, url: str, account: dict[str, Any]) -> None:
        self.by_url[url], texts = account, self.texts
        for key, text in account.pop("texts").items():
            if key not in texts or url < texts[key][0]:
                texts[key] = url, text


def settle_account(site: Target, pages: Accounts) -> None:
    """Save the site's account, and each page's counts and what a person should look at."""
    accounts = [(site.by_source[url], pages.by_url[url]) for url in sorted(pages.by_url)]
    site.migration.account = Totals(accounts, {key: text for key, (_, text) in pages.texts.items()}).settle()
    _note_unaccounted(site, pages)
    for address, _ in accounts:
        address.review = storable_text(review_notes(address))
    with transaction.atomic():
        changed = ((each.pk, each.review, storable_json(each.measures)) for each, _ in accounts)
        bulk.update(MappedUrl, "review measures", changed)
        site.migration.save(update_fields=["account", "notices"])


def _note_unaccounted(site: Target, pages: Accounts) -> None:
    count = sum(
        each.is_page and each.is_carried_over and each.source_url not in pages.by_url for each in site.addresses
    )
    notice = (
        f"Not checked for losses, as an earlier version of CPF began them: {counted(count, 'page')}. Migrate again."
    )
    if count and notice not in site.migration.notices:
        site.migration.notices.append(notice)
