"""Drawing one page at a time in a Chromium tab."""

from __future__ import annotations

import re
import time
from base64 import b64encode
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings

from pipelines.http.cookies import HTTP_ONLY
from pipelines.http.messages import Response
from pipelines.sdk import Source
from pipelines.websites.crawler.browser.chromium import BrowserEndedError, BrowserError, Chromium, Message
from pipelines.websites.crawler.browser.gate import Gate
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.fetcher import Exchange, Fetcher
from pipelines.websites.crawler.routes import as_shown, split_route

MAX_UNFOLDINGS = 100  # Presses of "load more", or scrolls to the end.
MAX_REQUESTS = 500
MAX_REPEATS = 3  # A URL that is asked for more often is being polled.
MAX_SILENCE = 15  # Seconds for which a page may keep the browser busy, while none of its requests is being made.
MAX_SETTLING = 20
MAX_START = 60
# Chromium never reports the end of some requests, such as one whose body no script reads. These are the seconds
# for which one is awaited before its answer has reached the page, and after.
AWAIT_ANSWER, AWAIT_BODY = 10, 2
HTML = "text/html; charset=utf-8"
NEEDED_KINDS = ("Script", "XHR", "Fetch", "Other")
UNPASSED_HEADERS = re.compile(r"content-(?:encoding|length|disposition)|transfer-encoding|set-cookie|link|refresh")


@dataclass
class Drawing:
    markup: str = ""
    redirect: str = ""  # Where a script sent the browser instead.
    cut_short: bool = False  # There was still more to load.


class Tab:
    """A Chromium with one tab, which draws page after page. After a `BrowserError` it must be closed."""

    def __init__(self, program: str, crawl: Crawl) -> None:
        self._crawl, self._chromium = crawl, Chromium(program)
        self._transport = crawl.new_transport()
        self._waiting: deque[tuple[None, Exchange[None]]] = deque()
        self._fetcher = Fetcher(self._transport, crawl.throttle, crawl.slots, self._next_exchange)
        self._answers: dict[int, Message | None] = {}
        self._session = self._frame = self._shown = ""
        self._page: Response | None = None  # What the tab's next navigation gets.
        self._gate, self._drawing = Gate(crawl), Drawing()
        self._asked = Counter[str]()  # How often the page has asked to GET each URL.
        self._requests = 0
        self._open: dict[str, float] = {}  # Requests that the page has not yet had whole, with the seconds to wait.
        self._making = 0  # Those of them that are ours to answer.
        self._active_at = self._deadline = 0.0
        self._cookies: object = None
        self._patience = MAX_START

    def close(self) -> None:
        self._chromium.close()
        self._transport.close()

    def draw(self, url: str, source: Source, gate: Gate, cookies: list[str]) -> Drawing:
        """Show the page that was fetched from the URL, wait until it has settled, and return what it has become."""
        self._deadline = time.monotonic() + settings.CPF_ITEM_SECONDS / 3
        address = split_route(url)[0]
        if not self._session:
            self._open_tab()
        elif address == self._shown:  # A change of the fragment alone would load nothing.
            self._call("Page.navigate", url="about:blank")
        self._share(cookies)
        self._shown, self._page = address, Response(address, 200, {"content-type": source.content_type}, source.content)
        self._gate, self._drawing = gate, (drawing := Drawing())
        self._asked.clear()
        self._requests = 0
        self._open.clear()
        if fault := self._call("Page.navigate", url=as_shown(url)).get("errorText"):
            raise BrowserError(f"Chromium could not open the page: {fault}")
        self._patience = MAX_SILENCE
        drawing.redirect = ""  # The last page may have tried to leave until now.
        self._settle()
        if drawing.redirect:
            return drawing
        for _ in range(MAX_UNFOLDINGS):
            if time.monotonic() > self._deadline - 2 * MAX_SETTLING or not self._evaluate("cpf.unfold()"):
                drawing.cut_short = time.monotonic() > self._deadline - 2 * MAX_SETTLING
                break
            self._settle()
        else:
            drawing.cut_short = True
        markup = self._evaluate(f"cpf.markup({orjson.dumps(address).decode()}, {self._crawl.max_bytes})")
        if not isinstance(markup, str):
            raise BrowserError("The drawn page is too large, or could not be read")
        self._drawing = Drawing()
        return Drawing(markup, cut_short=drawing.cut_short)

    def _open_tab(self) -> None:
        # On the browser, not the tab, so that the requests of workers and frames are held too.
        self._call("Fetch.enable")
        self._call("Browser.setDownloadBehavior", behavior="deny")
        self._frame = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self._call("Target.attachToTarget", targetId=self._frame, flatten=True)["sessionId"]
        self._chromium.send("Page.enable", self._session)
        self._chromium.send("Network.enable", self._session, maxTotalBufferSize=0, maxResourceBufferSize=0)
        self._call("Page.addScriptToEvaluateOnNewDocument", source=Path(__file__).with_name("page.js").read_text())

    def _share(self, cookies: list[str]) -> None:
        """Let scripts read the job's cookies, as far as a browser would."""
        if cookies != self._cookies:
            self._cookies = cookies
            self._call("Network.clearBrowserCookies")
            for domain, _, path, _, _, name, value in (line.split("\t", 6) for line in cookies):
                if not domain.startswith(HTTP_ONLY):
                    self._chromium.send(
                        "Network.setCookie", self._session, name=name, value=value, domain=domain, path=path
                    )

    def _settle(self) -> None:
        """Wait until the page has loaded, has no request open and no short timer set, and has stopped changing."""
        until = time.monotonic() + MAX_SETTLING + MAX_REQUESTS * self._crawl.throttle.delay
        while not self._drawing.redirect:
            self._wait(self._has_no_request_open)
            began = time.monotonic()
            self._evaluate("cpf.quiet()")
            if self._active_at < began or began > until:
                return

    def _has_no_request_open(self) -> bool:
        return not self._making and time.monotonic() - self._active_at >= max(self._open.values(), default=0)

    def _evaluate(self, expression: str) -> Any:
        answer = self._call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return answer.get("result", {}).get("value")

    def _call(self, method: str, **params: object) -> Message:
        number = self._chromium.send(method, self._session, **params)
        self._answers[number] = None
        self._wait(lambda: self._answers[number] is not None)
        return dict((self._answers.pop(number) or {}).get("result", {}))

    def _wait(self, is_done: Callable[[], bool]) -> None:
        """Serve the page's requests and events until `is_done` returns true."""
        idle_since = time.monotonic()
        while not is_done():
            if self._making:
                idle_since = time.monotonic()
                if ended := self._fetcher.take(0.002):
                    self._making -= 1
                    if ended[1]:
                        raise ended[1]
            for message in self._chromium.receive(0 if self._making else 0.05):
                self._handle(message)
            if (now := time.monotonic()) - idle_since > self._patience or now > self._deadline:
                raise BrowserError("The page's scripts did not come to an end")

    def _handle(self, message: Message) -> None:
        details = message.get("params", {})
        match message.get("method"):
            case None if message.get("id") in self._answers:
                self._answers[message["id"]] = message
            case "Fetch.requestPaused":
                self._intercept(details)
            case "Network.requestWillBeSent" if details.get("type") in NEEDED_KINDS:
                if self._asked[details["request"]["url"]] < MAX_REPEATS:
                    # A worker's script has no loader, and its end is reported to the worker alone.
                    self._open[details["requestId"]] = AWAIT_ANSWER if details.get("loaderId") else AWAIT_BODY
                    self._active_at = time.monotonic()
            case "Network.responseReceived" if details["requestId"] in self._open:
                self._open[details["requestId"]], self._active_at = AWAIT_BODY, time.monotonic()
            case "Network.loadingFinished" | "Network.loadingFailed" if details["requestId"] in self._open:
                del self._open[details["requestId"]]
                self._active_at = time.monotonic()
            case "Page.javascriptDialogOpening":
                leaves = details["type"] == "beforeunload"
                self._chromium.send("Page.handleJavaScriptDialog", self._session, accept=leaves)
            case "Inspector.targetCrashed" | "Target.detachedFromTarget":
                raise BrowserEndedError("The page crashed the browser, as one does that uses too much memory")

    def _intercept(self, paused: Message) -> None:
        asked, kind, answer = paused["request"], paused["resourceType"], None
        url = asked["url"]
        if kind == "Document" and paused.get("frameId") == self._frame:
            if self._page and url == self._shown:
                answer, self._page = self._page, None
            elif asked["method"] == "GET" and url != self._shown:
                self._drawing.redirect = url + asked.get("urlFragment", "")
        elif kind == "Stylesheet":  # Some apps wait for their styles, which add nothing to the content.
            answer = Response(url, 200, {"content-type": "text/css", "access-control-allow-origin": "*"}, b"")
        elif kind in NEEDED_KINDS or asked["method"] == "OPTIONS":
            self._asked[url] += asked["method"] == "GET"
            self._requests += 1
            if self._asked[url] <= MAX_REPEATS and self._requests <= MAX_REQUESTS:
                self._making += 1
                self._waiting.append((None, self._make(paused, self._gate)))
                return
        self._answer(paused, answer)

    def _next_exchange(self) -> tuple[None, Exchange[None]] | None:
        return self._waiting.popleft() if self._waiting else None

    def _make(self, paused: Message, gate: Gate) -> Exchange[None]:
        self._answer(paused, (yield from gate.fetch(paused["request"], paused["resourceType"])))
        self._active_at = time.monotonic()

    def _answer(self, paused: Message, response: Response | None) -> None:
        if response is None:
            self._chromium.send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")
            return
        passed = ((name, value) for name, value in response.headers.items() if not UNPASSED_HEADERS.fullmatch(name))
        self._chromium.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=response.status,
            responsePhrase="Answered",
            responseHeaders=[{"name": name, "value": value} for name, value in passed],
            body=b64encode(response.body).decode(),
        )
