"""What an audit looks for. A new finding needs a module here, and its place in `FINDINGS`."""

from pipelines.websites.audits.findings import (
    alt_text,
    dead_links,
    duplicates,
    large_files,
    near_duplicates,
    orphans,
    other_hosts,
    private_pages,
    redirect_chains,
    thin_pages,
    titles,
    unread,
)

FINDINGS = {
    each.code: each
    for each in (
        dead_links.broken_link, dead_links.dead, dead_links.unchecked, redirect_chains.redirect_chain,
        unread.OLD_UNREAD, orphans.orphan, duplicates.duplicate, near_duplicates.near_duplicate, thin_pages.thin,
        titles.no_title, titles.same_title, alt_text.no_alt, large_files.large_file, other_hosts.other_host,
        dead_links.broken_layout_link, alt_text.empty_alt, private_pages.private, other_hosts.external_link,
    )
}  # fmt: skip
