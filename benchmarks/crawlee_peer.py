"""The peer of `benchmarks.drawing`: Crawlee draws every page of an app in Chromium, and saves it in SQLite.

It runs in an environment of its own, as `python crawlee_peer.py URL CHROMIUM DATABASE`, and prints how many pages it
saved. It has help that CPF has not: it is told which element means that a page is drawn. It keeps one browser with four
tabs, loads no pictures, and holds its queue in memory.
"""

import asyncio
import os
import sqlite3
import sys

from crawlee import ConcurrencySettings
from crawlee.browsers import BrowserPool, PlaywrightBrowserPlugin
from crawlee.crawlers import PlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient

TABS = 4
FLAGS = [
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


async def main(url, chromium, path):
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE saved (url, content)")

    async def save(context):
        await context.page.wait_for_selector("main h1", state="attached")
        database.execute("INSERT INTO saved VALUES (?, ?)", (context.request.url, await context.page.content()))
        await context.enqueue_links()

    options = {"executable_path": chromium, "args": FLAGS, "chromium_sandbox": os.geteuid() != 0}
    pool = BrowserPool(
        [PlaywrightBrowserPlugin(browser_launch_options=options)], retire_browser_after_page_count=sys.maxsize
    )
    await PlaywrightCrawler(
        request_handler=save,
        browser_pool=pool,
        concurrency_settings=ConcurrencySettings(min_concurrency=TABS, desired_concurrency=TABS, max_concurrency=TABS),
        goto_options={"wait_until": "commit"},
        storage_client=MemoryStorageClient(),
        use_session_pool=False,
        retry_on_blocked=False,
        configure_logging=False,
    ).run([url])
    database.commit()
    print(database.execute("SELECT COUNT(*) FROM saved").fetchone()[0])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
