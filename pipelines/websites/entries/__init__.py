"""Reading entries from any site's pages: each page on its own during extraction, then the whole site in planning."""
