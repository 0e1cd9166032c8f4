"""Finding and fetching a site's URLs."""
