"""What every route of the REST API is made with. The routes themselves are with their subjects."""
