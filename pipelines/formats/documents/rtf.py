"""RTF files, by way of pandoc."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.formats.documents.pandoc import run_pandoc, with_pictures
from pipelines.formats.documents.parts import Converted, join_surrogates
from pipelines.sdk import Item


def convert(item: Item) -> Converted:
    # A row may go on with the cells of the row before it, but pandoc begins one only where they are defined.
    # Nor does it read a footnote that is marked as optional.
    first, *rows = re.split(rb"(?<=\\row)\b", item.content.replace(rb"\*\footnote", rb"\footnote"))
    source = first + b"".join(row if b"\\trowd" in row or b"\\cell" not in row else b"\\trowd " + row for row in rows)
    with TemporaryDirectory(prefix="cpf-rtf-") as folder:
        # An RTF file's pictures are all inside it, and pandoc names them by their hashes.
        html = run_pandoc(source, "rtf", "An RTF file", "--extract-media=pictures", folder=folder)
        pictures = {f"pictures/{path.name}": path.read_bytes() for path in Path(folder).glob("pictures/*.*")}
    return Converted(with_pictures(html, pictures), _properties(item.content[:200_000].decode("latin-1")))


def _properties(source: str) -> dict[str, object]:
    properties: dict[str, object] = {}
    for name in ("title", "author"):
        if found := re.search(rf"\{{\\{name} ([^{{}}]*)", source):
            text = re.sub(r"\\u(-?\d+) ?(?:\\'..|\?)?", lambda code: chr(int(code[1]) % 65536), found[1])
            text = re.sub(r"\\'(\w\w)", lambda code: bytes.fromhex(code[1]).decode("cp1252", "replace"), text)
            properties[name] = join_surrogates(text)
    for name, word in (("date", "creatim"), ("modified", "revtim")):
        if found := re.search(rf"\\{word}\\yr(\d+)\\mo(\d+)\\dy(\d+)(?:\\hr(\d+)\\min(\d+))?", source):
            with suppress(ValueError):
                properties[name] = datetime(*(int(number) for number in found.groups("0")))  # type: ignore[arg-type]
    return properties
