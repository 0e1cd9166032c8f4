"""Auditing a crawled site: what each URL is, what is wrong with it, and how much it is read."""
