"""Users' regular expressions. They all run in RE2, whose time is linear in the text."""

import re
from functools import lru_cache
from typing import cast

import re2

from projects.db.storable import storable_text
from projects.errors import CpfError


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a user's regular expression with RE2. The result has the methods of the standard library's patterns."""
    options = re2.Options()
    options.log_errors = False
    try:
        return cast("re.Pattern[str]", re2.compile(storable_text(pattern), options))
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise CpfError(f"This is not a regular expression that RE2 accepts ({cause}).") from None
