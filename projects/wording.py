"""Numbers in sentences."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return the number with its noun, as in "1 page" and "1,200 pages". An irregular noun needs its `plural`."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"
