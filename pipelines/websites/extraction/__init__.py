"""Learning a site's templates, and taking each page's content out of its template."""
