"""Something that a beat could do."""

from collections.abc import Callable
from dataclasses import dataclass

from vaultagent.mind.beat.ask_model import BeatModel
from vaultagent.psyche.choice import Action


@dataclass(frozen=True)
class Done:
    told: str  # one line of safe Markdown, for the log
    gate: tuple[str, ...] = ()  # why each message that it drafted was refused


@dataclass(frozen=True)
class Option:
    action: Action
    subject: str  # a note's path, if it is about one
    with_model: Callable[[BeatModel], Done] | None = None
    without_model: Callable[[], Done] | None = None
    waited_days: float = 0
    wakes: bool = True  # if not, it is open only in a beat that something else has woken
    # While its model is out of reach: the part that needs none, if any. The rest stays due.
    while_model_is_down: Callable[[], Done | None] | None = None
    # After an answer that is no use, in place of `without_model`.
    declined: Callable[[], None] | None = None
