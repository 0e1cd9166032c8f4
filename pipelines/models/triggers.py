from collections.abc import Iterator


def uris_in_state(project_id: int, state: str) -> Iterator[str]:
    raise NotImplementedError


def states_of(document_ids: list[int]) -> dict[int, dict[str, str]]:
    """For each document that has any, its state in each domain, by the domain's name."""
    return {}
