"""Code ranks what a beat could do, and the model chooses among the best."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from vaultagent.brain.prompts import prompt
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
    offer: Option | None  # None is rest
    by_model: bool = False
    reason: str = ""


def wanted(offers: Sequence[Option], now: Snapshot, ruminating: bool) -> list[Option]:
    """Those that are wanted more than rest. The most wanted comes first."""

    def score(offer: Option) -> float:
        usual = choice.score(offer.action, offer.waited_days, now.inner, now.needs, now.traits)
        return usual + ruminating * choice.OUTWARD.get(offer.action, 0)

    rest = choice.score("rest", 0, now.inner, now.needs, now.traits)
    return sorted((offer for offer in offers if score(offer) > rest), key=score, reverse=True)


def best(offers: Sequence[Option]) -> list[Option]:
    """The first of each action."""
    found: dict[str, Option] = {}
    for offer in offers:
        found.setdefault(offer.action, offer)
    return list(found.values())[:_SHOWN]


def choose(ranked: list[Option], now: Snapshot, beat_model: BeatModel | None) -> Chosen:
    """What the owner asked for is not up for choice, and no model is woken to choose a chore."""
    if not ranked or not beat_model or ranked[0].action in choice.ASKED_FOR:
        return Chosen(next(iter(ranked), None))
    if not any(offer.with_model for offer in ranked):
        return Chosen(ranked[0])
    language = beat_model.turn.kit.language
    options = [
        f"{at}. {prompt(f'option_{offer.action}', language, name=_name(offer))}"
        for at, offer in enumerate(ranked, 1)
    ]
    options.append(f"{len(options) + 1}. {prompt('option_rest', language)}")
    picked = beat_model.ask(
        prompt("beat_choose", language), "\n".join(options), _Choice, outside=True
    )
    reason = beat_model.line(picked.reason, 300)
    if 1 <= picked.option <= len(ranked):
        return Chosen(ranked[picked.option - 1], True, reason)
    reasoned = len(reason.split()) >= 2 or not now.pressing
    return (
        Chosen(None, True, reason)
        if picked.option == len(options) and reasoned
        else Chosen(ranked[0])
    )


def _name(offer: Option) -> str:
    return Note(offer.subject, b"").stem if offer.subject else ""
