"""Code ranks what a beat could do, and the model chooses among the best."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from vaultagent.mind.beat.ask_model import BeatModel
from vaultagent.mind.beat.option import Option
from vaultagent.mind.character.inner_state import Snapshot
from vaultagent.psyche import choice
from vaultagent.vault.note import Note

_SHOWN = 3


class _Choice(BaseModel):
    option: int
    reason: str


@dataclass(frozen=True)
class Chosen:
    option: Option | None  # None is rest
    by_model: bool = False
    reason: str = ""


def wanted(options: Sequence[Option], now: Snapshot, ruminating: bool) -> list[Option]:
    """The options that score higher than rest. The most wanted comes first."""

    def score(option: Option) -> float:
        usual = choice.score(option.action, option.waited_days, now.inner, now.needs, now.traits)
        return usual + ruminating * choice.OUTWARD.get(option.action, 0)

    rest = choice.score("rest", 0, now.inner, now.needs, now.traits)
    return sorted((option for option in options if score(option) > rest), key=score, reverse=True)


def best(options: Sequence[Option]) -> list[Option]:
    """The first option of each action, for the top few actions."""
    found: dict[str, Option] = {}
    for option in options:
        found.setdefault(option.action, option)
    return list(found.values())[:_SHOWN]


def choose(ranked: list[Option], now: Snapshot, beat_model: BeatModel | None) -> Chosen:
    """What the owner asked for is not up for choice, and no model is woken to choose a chore."""
    if not ranked or not beat_model or ranked[0].action in choice.ASKED_FOR:
        return Chosen(next(iter(ranked), None))
    if not any(option.with_model for option in ranked):
        return Chosen(ranked[0])
    kit = beat_model.turn.kit
    offers = [kit.prompt(f"option_{one.action}", name=_name(one)) for one in ranked]
    menu = [f"{at}. {one}" for at, one in enumerate([*offers, kit.prompt("option_rest")], 1)]
    picked = beat_model.ask(kit.prompt("beat_choose"), "\n".join(menu), _Choice, outside=True)
    reason = beat_model.line(picked.reason, 300)
    if 1 <= picked.option <= len(ranked):
        return Chosen(ranked[picked.option - 1], True, reason)
    reasoned = len(reason.split()) >= 2 or not now.pressing
    rests = picked.option == len(menu) and reasoned
    return Chosen(None, True, reason) if rests else Chosen(ranked[0])


def _name(option: Option) -> str:
    return Note(option.subject, b"").stem if option.subject else ""
