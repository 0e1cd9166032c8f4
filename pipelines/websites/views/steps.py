"""What the pages of a migration's steps share."""

from django.shortcuts import get_object_or_404

from pipelines.websites.models import SiteMigration


def latest_migration(slug: str) -> SiteMigration:
    """Return the project's latest plan, of whichever target."""
    migrations = SiteMigration.objects.select_related("site__project").filter(site__project__slug=slug)
    return get_object_or_404(migrations.defer("urls")[:1])
