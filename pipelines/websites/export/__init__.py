"""Writing the new site, its redirects, and the manifest and report that account for every URL."""
