"""The crawler, and the HTTP client that other tasks share."""
