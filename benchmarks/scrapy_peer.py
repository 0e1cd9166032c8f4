"""The peer of `benchmarks.crawl`: Scrapy crawls a site, makes its pages XHTML, and saves everything in SQLite.

It runs in an environment of its own, as `python scrapy_peer.py URL CONCURRENCY DATABASE`, and prints how many
documents it saved. It is tuned as far as we know how: uvloop, no log, no middleware that the job can spare, one parse
a page, repeated links dropped before a request is made of them, and one transaction. It does less than CPF, which
also parses as a browser does, keeps versions and sources, and reports each URL.
"""

import gc
import re
import sqlite3
import sys
from functools import cache
from urllib.parse import urljoin

import scrapy
from lxml import etree
from scrapy.crawler import CrawlerProcess

IN_CSS = re.compile(r"""url\(['"\s]*([^'")\s]+)|@import\s*['"]([^'"]+)""")
ADDRESSES = etree.XPath("//*/@href|//*/@src|//object/@data", smart_strings=False)
PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, collect_ids=False)


@cache
def absolute(folder, address):
    return urljoin(folder, address)


class Mirror(scrapy.Spider):
    name = "mirror"

    def __init__(self, url, database):
        super().__init__(start_urls=[url])
        self.root, self.known, self.database = urljoin(url, "/"), {url}, database

    def parse(self, response):
        content, title, addresses = response.body, None, ()
        if isinstance(response, scrapy.http.HtmlResponse):
            root = etree.fromstring(response.text.encode(), PARSER)
            root.set("xmlns", "http://www.w3.org/1999/xhtml")
            content, title, addresses = (
                etree.tostring(root, encoding="utf-8"),
                root.findtext("head/title"),
                ADDRESSES(root),
            )
        elif response.url.endswith(".css"):
            addresses = map("".join, IN_CSS.findall(response.text))
        self.database.execute("INSERT INTO saved VALUES (?, ?, ?)", (response.url, title, content))
        folder = response.url[: response.url.rindex("/") + 1]
        urls = {absolute(folder, path) for address in set(addresses) if (path := address.partition("#")[0].strip())}
        urls -= self.known
        self.known |= urls
        return [scrapy.Request(url, dont_filter=True) for url in urls if url.startswith(self.root)]


def main(url, concurrency, path):
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE saved (url, title, content)")
    spared = "COOKIES HTTPPROXY LOG MEMUSAGE METAREFRESH REFERER REMOTE_CONTROL TELNETCONSOLE"
    settings = {f"{name}_ENABLED": False for name in spared.split()} | {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONCURRENT_ITEMS": 1,
        "CONCURRENT_REQUESTS": int(concurrency),
        "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "CRITICAL",
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    }
    process = CrawlerProcess(settings)
    process.crawl(Mirror, url=url, database=database)
    gc.freeze()
    gc.set_threshold(100_000)
    process.start()
    database.commit()
    print(database.execute("SELECT COUNT(*) FROM saved").fetchone()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
