"""The pipelines that come with CPF."""

from functools import cache
from pathlib import Path

from pipelines.formats import pipeline_file


def stock_pipelines() -> dict[str, str]:
    """Return their sources, by the stem of their file."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.xml"))}


@cache
def stock_by_name() -> dict[str, str]:
    return {pipeline_file.parse(source).name: source for source in stock_pipelines().values()}
