"""The HTTP client that the crawler and other tasks share."""
