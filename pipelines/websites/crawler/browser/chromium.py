"""A headless Chromium that has no network of its own, and the DevTools protocol over a pipe to it."""

from __future__ import annotations

import os
import select
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import Any

import orjson
from django.conf import settings

Message = dict[str, Any]
PROGRAMS = (
    "chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)  # fmt: skip
INSTALL = "Install Chromium (on Debian: apt install chromium-headless-shell), or name it in CPF_CHROMIUM"
PROFILE = "cpf-chromium-"
MAX_PROFILE_AGE = 24 * 3600
FLAGS = (
    "--headless", "--remote-debugging-pipe", "--no-first-run", "--disable-gpu", "--mute-audio", "--disable-extensions",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage", "--disable-breakpad",
    "--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--block-new-web-contents",
    "--window-size=1280,2000", "--blink-settings=imagesEnabled=false", "--js-flags=--max-old-space-size=512",
    "--disable-features=RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
    # Interception does not see sockets or WebRTC. These leave them nowhere to go: no name or address resolves.
    "--proxy-server=http://nowhere.invalid:1", "--proxy-bypass-list=<-loopback>", "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)  # fmt: skip
# Chromium speaks on descriptors 3 and 4, and ends when they close. The shell outlives a killed worker to clean up.
LAUNCHER = '"$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf "$TMPDIR" || { sleep 1; rm -rf "$TMPDIR"; }'


class BrowserError(Exception):
    """Chromium has ended, or does not answer. The message says which."""


class BrowserEndedError(BrowserError):
    """Chromium or its tab has died, perhaps through no fault of the page."""


@cache
def _find(named: str) -> str | None:
    return next(filter(None, map(shutil.which, [named] if named else PROGRAMS)), None)


def find_chromium() -> str | None:
    """Return the program that CPF_CHROMIUM names, or else the lightest one on the path."""
    return _find(settings.CPF_CHROMIUM)


class Chromium:
    def __init__(self, program: str) -> None:
        _remove_old_profiles()
        self._profile = mkdtemp(prefix=PROFILE)
        unsandboxed = ["--no-sandbox"] if os.geteuid() == 0 else []  # Its sandbox refuses to start as root.
        command = [program, *FLAGS, *unsandboxed, f"--user-data-dir={self._profile}", "about:blank"]
        inherited = {name: os.environ[name] for name in ("PATH", "LANG", "TZ") if name in os.environ}
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", LAUNCHER, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=inherited | {"HOME": self._profile, "TMPDIR": self._profile},
            cwd=self._profile,
            start_new_session=True,
        )
        self._unread = bytearray()
        self._last_id = 0

    def send(self, method: str, session: str = "", **params: object) -> int:
        """Send a command, and return the id that its answer will have."""
        assert self._process.stdin
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params} | (
            {"sessionId": session} if session else {}
        )
        try:
            self._process.stdin.write(orjson.dumps(message) + b"\0")
            self._process.stdin.flush()
        except OSError:
            raise BrowserEndedError("Chromium has ended") from None
        return self._last_id

    def receive(self, wait: float) -> list[Message]:
        """Return the answers and events that have arrived, after waiting up to `wait` seconds for any."""
        assert self._process.stdout
        poll = select.poll()
        poll.register(self._process.stdout, select.POLLIN)
        if not poll.poll(wait * 1000):
            return []
        if not (data := os.read(self._process.stdout.fileno(), 2**20)):
            raise BrowserEndedError("Chromium has ended")
        self._unread += data
        if b"\0" not in data:
            return []
        *whole, self._unread = self._unread.split(b"\0")
        return [_parsed(message) for message in whole]

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(OSError):
            self._process.communicate()
        shutil.rmtree(self._profile, ignore_errors=True)


@cache
def _remove_old_profiles() -> None:
    """Remove what was left when the shell was killed too, as by a power cut. No browser is used for that long."""
    for profile in Path(gettempdir()).glob(f"{PROFILE}*"):
        with suppress(OSError):
            if (found := profile.lstat()).st_uid == os.geteuid() and time.time() - found.st_mtime > MAX_PROFILE_AGE:
                shutil.rmtree(profile)


def _parsed(message: bytearray) -> Message:
    """Return the message, or an empty one if it is no JSON, as when a page sends half a surrogate pair."""
    try:
        return dict(orjson.loads(message))
    except orjson.JSONDecodeError:
        return {}
