"""A CSV file's encoding, separator and cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from django.conf import settings

from pipelines.formats.archives import MAX_FILE_BYTES
from pipelines.formats.table_header import SAMPLE, find_header, has_values, width_of
from pipelines.formats.workbooks import Line
from projects.errors import CpfError

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}  # The rarest in a cell's text comes first.
_COMMA_OF_A_TABLE = re.compile(r"(?<!\d),(?! )|,(?![\d ])")  # Neither a decimal comma nor one in a sentence.

csv.field_size_limit(MAX_FILE_BYTES)


def decode_table(content: bytes, name: str, encoding: str = "") -> tuple[str, str]:
    """Return the file's text and its encoding. A table is too short to tell that without a hint of the region."""
    from turbohtml.detect import Detection, detect

    found = None if encoding else detect(content, Detection(tld=settings.CPF_REGION))
    try:
        text = content.decode((found.codec or "utf-8") if found else encoding, "replace" if found else "strict")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CpfError(f"{name}, line {line}: this is not {encoding}. Choose another encoding.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CpfError(f"{name} is not a table, or has a NUL character in line {line}. Save it as .csv or .xlsx.")
    if text.startswith("```"):  # As copied from a Markdown page.
        text = text.rstrip().removesuffix("```")
    return text.removeprefix("\ufeff"), (found.encoding or "UTF-8") if found else encoding


def split_table(text: str, name: str, wanted: set[str], separator: str = "") -> tuple[Iterator[Line], str]:
    """Return the text's lines and its separator: the given one, that of a `sep=` line, or the one that fits best."""
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        text, separator = text[declared.end() :], separator or declared[1]
    separator = separator or _best_separator(text[:1_000_000], name, wanted)
    return _split(text, separator, name), separator


def _best_separator(text: str, name: str, wanted: set[str]) -> str:
    samples = {separator: _sample(text, separator, name) for separator in SEPARATORS.values()}
    fits = {separator: _fit(sample, wanted) for separator, sample in samples.items()}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    if not (header := find_header(samples[best], wanted)):
        return _best_separator(text, name, set()) if wanted else ","
    if best == "," and header.at and len(samples[best][0][1]) == 1 and not wanted:
        # A single column whose cells have commas looks like a title over a wider table.
        rows = "\n".join(text.splitlines()[samples[best][header.at][0] - 1 :][:SAMPLE])
        if header.at == 1 and not _COMMA_OF_A_TABLE.search(rows) and '"' not in rows:
            if has_values(samples[best][1]):
                return "\t"
            raise CpfError(f"{name} may be one column, or a title over several. {_advice('a comma')}")
    if second == "," and best != "\t" and fits[best] == fits[second] and fits[best][1] > 0.5:
        body = (cell for _, cells in samples[best][header.at + 1 :] for cell in cells)
        if any(map(_COMMA_OF_A_TABLE.search, body)):
            raise CpfError(f"Both {best!r} and ',' could separate the cells of {name}. {_advice('the other')}")
    return best


def _advice(character: str) -> str:
    return f"Set the separator, or put quotation marks around each cell that has {character}."


def _sample(text: str, separator: str, name: str) -> list[Line]:
    sample: list[Line] = []
    with suppress(CpfError):
        lines = ((number, [cell.strip() for cell in cells]) for number, cells in _split(text, separator, name))
        sample.extend(islice((line for line in lines if any(line[1])), SAMPLE))
    return sample


def _fit(sample: list[Line], wanted: set[str]) -> tuple[bool, float, float]:
    """Return whether there is a header, the share of all rows that it suits, and the share that have just its cells."""
    if not (header := find_header(sample, wanted)):
        return False, 0, 0
    head, rows = sample[header.at], sample[header.at :]
    if (width := width_of(head)) == 1 == len(head[1]):
        if any(all(other in cells[0] for _, cells in rows[:3]) for other in SEPARATORS.values()):
            return True, 0, 0
        # Any separator that the file lacks suits it as a single column, so that counts for less.
        return True, sum(len(cells) == 1 for _, cells in rows) / len(rows) / 2.01, 0
    suited = sum(len(line[1]) > 1 and width_of(line) <= max(width, len(head[1])) for line in rows)
    # Passing over titles counts against a separator, but less than a row that does not suit it.
    return (
        True,
        suited / (len(rows) + min(header.at, 1) / 2),
        sum(len(cells) == len(head[1]) for _, cells in rows) / len(rows),
    )


def _split(text: str, separator: str, name: str) -> Iterator[Line]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise CpfError(
            f"{name}, row {number + 1}: a quoted cell is not closed, or goes on after its closing quotation mark. "
            "Write a quotation mark inside a cell twice."
        ) from None
