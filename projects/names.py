"""Names that must differ from those in use."""

from collections.abc import Callable
from itertools import count


def free_name(stem: str, is_taken: Callable[[str], bool], separator: str = " ") -> str:
    """The stem, or else the first free one of `stem 2`, `stem 3` and so on. A long stem is cut, to fit 200 letters."""
    names = (stem if number == 1 else f"{stem[:190]}{separator}{number}" for number in count(1))
    return next(name for name in names if not is_taken(name))
