"""Drawing pages in headless Chromium, whose every request is made by the crawl's own client."""
