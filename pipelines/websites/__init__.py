"""Everything about crawling and moving a site."""
