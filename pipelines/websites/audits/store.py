"""Saving an audit into the site's inventory."""

from collections import defaultdict

from django.db import transaction
from django.utils import timezone

from pipelines.websites.audits.audited_site import AuditedSite
from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.crawler.inventory import save_links
from pipelines.websites.models import Evidence, SiteUrl
from projects.db import bulk
from projects.db.storable import storable_text


def save_audit(audited: AuditedSite) -> None:
    """Look for every finding, and replace the site's earlier audit."""
    site, codes, evidence = audited.site, defaultdict[str, list[str]](list), []
    for code, finding in FINDINGS.items():
        found = sorted({(url, detail) for url, detail in finding.find(audited) if audited.rows[url].type})
        evidence += [(site.pk, audited.rows[url].pk, code, storable_text(detail)) for url, detail in found if detail]
        for url in dict(found):
            codes[url].append(code)
    rows = (
        (row.pk, row.type, row.path, row.title, row.template, row.date and str(row.date), row.words, row.size, None,
         " ".join(codes.get(url, ())))
        for url, row in audited.rows.items()
    )  # fmt: skip
    with transaction.atomic():
        bulk.update(SiteUrl, "type path title template date words size views findings", rows)
        site.evidence.all().delete()
        bulk.insert(Evidence, "site_id url_id finding detail", evidence)
        save_links(site, {url: page.links for url, page in audited.pages.items()})
        site.audited_at, site.views_note = timezone.now(), ""
        site.save(update_fields=["audited_at", "views_note", "name", "menus", "options"])
