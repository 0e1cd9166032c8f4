"""Loading an export into a running WordPress, over its REST API."""
