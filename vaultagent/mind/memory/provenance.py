"""The comment by which a line that a sleep writes names the episodes that it was made from."""

from collections.abc import Iterable

from vaultagent.core.cache import digest
from vaultagent.mind.memory.episodes import Episode


def names_of(one: Episode) -> list[str]:
    """An episode's names, the usual one first. A typed line has no id, and may get one later."""
    return [*filter(None, [one.id]), f"t-{digest(one.time, one.words)[:10]}"]


def made_from(causes: Iterable[Episode]) -> str:
    cited = " ".join(dict.fromkeys(names_of(one)[0] for one in causes))
    return f" %%from {cited}%%" if cited else ""
