"""The kinds of site that a migration can write. The command, the forms and the reference list them from `TARGETS`."""

from collections.abc import Iterator, Mapping
from functools import cache

from django.utils.module_loading import import_string

from pipelines.websites.export.targets.base import Target

ENTRY_POINT_GROUP = "cpf.targets"
BUILT_IN = {
    "html": "html.Html",
    "hugo": "hugo.Hugo",
    "wordpress": "wordpress.target.WordPress",
    "json": "json.Json",
}


@cache
def _installed() -> dict[str, type[Target]]:
    """Return the targets of installed packages. An entry point's name is the target's, and its value a class."""
    from importlib.metadata import entry_points

    return {point.name: point.load() for point in entry_points(group=ENTRY_POINT_GROUP)}


class _Targets(Mapping[str, type[Target]]):
    """Every target by name. Each is imported only when it is used."""

    def __getitem__(self, name: str) -> type[Target]:
        return import_string(f"{__name__}.{BUILT_IN[name]}") if name in BUILT_IN else _installed()[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**BUILT_IN, **_installed()})

    def __len__(self) -> int:
        return len({*BUILT_IN, *_installed()})


TARGETS = _Targets()


def target_choices() -> list[tuple[str, str]]:
    return [(name, target.label) for name, target in TARGETS.items()]


__all__ = ["TARGETS", "Target", "target_choices"]
