from pipelines.websites.models.migration import Address, Crawl, Migration
from pipelines.websites.models.page_template import PageTemplate

__all__ = ["Address", "Crawl", "Migration", "PageTemplate"]
