"""Patterns as conditions for the database, so that a list need not read every URL of a site."""

import re
from collections.abc import Container, Iterable
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Case, F, Lookup, Q, TextField, Value, When
from django.db.models.functions import Concat, Lower, StrIndex, Substr
from django.db.models.lookups import GreaterThan, In

from pipelines.websites.models import Site
from pipelines.websites.planning.overruling import MEDIA_EXTENSIONS, spares_media
from pipelines.websites.planning.patterns import Patterns, lower_escapes

NOTHING = Q(pk__in=[])


class _Fits(Lookup):
    """The text is the pattern's, in the same case, with any text for each star."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"{column} LIKE %s", [*values, connection.ops.prep_for_like_query(self.rhs).replace("*", "%")]
        return f"{column} GLOB %s", [*values, re.sub(r"[?\[]", r"[\g<0>]", self.rhs)]


def decided_by(site: Site, field: str, patterns: Iterable[str], wanted: Container[str] | None = None) -> Q:
    """Return the condition that of these patterns, one that is `wanted` decides the URL in the field."""
    ranked = Patterns(patterns).ranked
    while wanted is not None and ranked and ranked[-1] not in wanted:
        ranked.pop()
    cases = [When(_matches(site, field, each), then=wanted is None or each in wanted) for each in ranked]
    return Q(Case(*cases, default=False)) if cases else NOTHING


def spared_by(field: str, survivor: str) -> Q:
    """Return `is_spared` as a condition."""
    if not spares_media(survivor):
        return Q(**{field: survivor})
    end = StrIndex(Concat(field, Value("?"), output_field=TextField()), Value("?"))
    endings = {len(each): Lower(Substr(field, end - len(each), len(each))) for each in MEDIA_EXTENSIONS}
    return reduce(or_, (Q(In(each, sorted(MEDIA_EXTENSIONS))) for each in endings.values()), Q(**{field: survivor}))


def _matches(site: Site, field: str, pattern: str) -> Q:
    start = StrIndex(field, Value("//")) if pattern.startswith("//") else StrIndex(Substr(field, 9), Value("/")) + 8
    rest = Substr(F(field), start, output_field=TextField())
    spellings = {pattern, lower_escapes(pattern), re.sub("%[0-9a-f]{2}", lambda found: found[0].upper(), pattern)}
    # Looking for its longest text first spares most rows the rest.
    tests = [
        Q(GreaterThan(StrIndex(field, Value(max(each.split("*"), key=len))), 0), _Fits(rest, each))
        for each in spellings
    ]
    if "?" in pattern:
        tests.append(Q(**{f"{field}__in": site.urls.filter(family=pattern).values("url")}))
    return reduce(or_, tests)
