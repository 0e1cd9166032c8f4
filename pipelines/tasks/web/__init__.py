"""The crawler, and the HTTP client that other tasks share."""

TASKS = {"web-selector": "selector.WebSelector"}
