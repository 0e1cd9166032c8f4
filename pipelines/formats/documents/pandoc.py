"""Running the program pandoc, which reads ODT, RTF and equations for us."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from html import unescape

from pipelines.formats.documents.parts import data_url
from pipelines.formats.media_types import media_type_of
from pipelines.sdk import ItemError

MAX_SECONDS, MAX_MEGABYTES = 120, 1000


def run_pandoc(content: bytes, kind: str, what: str, *arguments: str, folder: str | None = None) -> str:
    """Return the HTML of a file. In its sandbox, pandoc reads no other file and fetches nothing."""
    if not (program := shutil.which("pandoc")):
        raise ItemError(f"{what} needs the program pandoc, 2.15 or later. Install it, and retry.")
    command = [program, "--sandbox", f"--from={kind}", "--to=html", "--mathml", "--wrap=none", *arguments]
    try:
        done = subprocess.run(
            [*command, "+RTS", f"-M{MAX_MEGABYTES}m"],
            input=content,
            capture_output=True,
            timeout=MAX_SECONDS,
            cwd=folder,
        )
    except subprocess.TimeoutExpired:
        raise ItemError(f"pandoc did not read the file within {MAX_SECONDS} s.") from None
    if done.returncode:
        raise ItemError(f"pandoc cannot read the file: {' '.join(done.stderr.decode(errors='replace').split())[:200]}")
    return done.stdout.decode(errors="replace")


def with_pictures(html: str, files: Mapping[str, bytes]) -> str:
    def embedded(found: re.Match[str]) -> str:
        name = unescape(found[1])
        return f'<img src="{data_url(files[name], media_type_of(name))}"' if name in files else found[0]

    return re.sub(r'<(?:img|embed) src="([^"]*)"', embedded, html)
