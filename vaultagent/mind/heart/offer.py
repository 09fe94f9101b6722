"""Something that a beat could do."""

from collections.abc import Callable
from dataclasses import dataclass

from vaultagent.mind.heart.thinking import Thinker
from vaultagent.psyche.choice import Action


@dataclass(frozen=True)
class Done:
    told: str  # one line of safe Markdown, for the log
    gate: tuple[str, ...] = ()  # why each message that it drafted was refused


@dataclass(frozen=True)
class Offer:
    action: Action
    subject: str  # a note's path, if it is about one
    with_model: Callable[[Thinker], Done] | None = None
    alone: Callable[[], Done] | None = None
    waited_days: float = 0
    wakes: bool = True  # if not, it is open only in a beat that something else has woken
