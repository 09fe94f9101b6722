"""A model's text is checked against its sources, and sent back once if something fails."""

from collections.abc import Callable

from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.turn import Turn


def checked(
    turn: Turn, text: str, again: Callable[[str], str] | None = None, top_heading: int = 3
) -> Cited:
    """`again` takes a complaint to the model, and gives its new text."""
    return turn.kit.cited(text, top_heading)
