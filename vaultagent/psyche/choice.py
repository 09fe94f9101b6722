"""How much the agent wants each thing that it could do in a beat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from vaultagent.psyche.affect import Pad, Traits
from vaultagent.psyche.inner import Inner
from vaultagent.psyche.needs import Need, Receipt, pressures, served_by

Action = Literal[
    "task", "watch", "seed", "study", "research", "intention", "upkeep", "journal", "write", "rest"
]

_PRESSURE_WEIGHT = 0.6
_WAITING_PER_DAY, _MOST_FOR_WAITING = 0.1, 0.4


@dataclass(frozen=True)
class Leaning:
    """An action's score: `base`, plus each weight times a trait (as -1 to 1) or the mood."""

    base: float
    earns: tuple[Receipt, ...] = ()
    traits: Mapping[str, float] = field(default_factory=dict)
    mood: Pad = field(default_factory=Pad)


# What the owner has asked for stands above anything that a trait, a need or a mood can reach.
ASKED_FOR: tuple[Action, ...] = ("task", "watch")
LEANINGS: dict[Action, Leaning] = {
    "watch": Leaning(20),
    "task": Leaning(10, ("finished",)),
    "study": Leaning(0.4, ("learned",), {"openness": 0.45}, Pad(0, 0.1, 0)),
    "seed": Leaning(0.4, ("learned",), {"openness": 0.2, "agreeableness": 0.35}, Pad(0.1, 0, 0)),
    "research": Leaning(
        0.25,
        ("learned",),
        {"openness": 0.3, "extraversion": 0.2, "stability": 0.25},
        Pad(0, 0.2, 0.1),
    ),
    "intention": Leaning(
        0.3, ("proposal",), {"agreeableness": -0.5, "conscientiousness": 0.15}, Pad(0, 0, 0.2)
    ),
    "upkeep": Leaning(0.2, ("upkeep",), {"conscientiousness": 0.5}, Pad(0, -0.1, 0)),
    "journal": Leaning(0.35, (), {"stability": -0.45, "extraversion": -0.25}, Pad(-0.3, 0, 0)),
    "write": Leaning(
        0.3, ("exchange",), {"extraversion": 0.6, "agreeableness": 0.1}, Pad(0.2, 0, 0)
    ),
    "rest": Leaning(0.5, ("idle",), {"conscientiousness": -0.2}, Pad(0, -0.1, 0)),
}


# What high rumination adds: it turns the agent away from itself.
OUTWARD: dict[Action, float] = {"study": 0.2, "research": 0.2, "write": 0.1, "journal": -0.3}


def score(
    action: Action, waited_days: float, inner: Inner, needs: Sequence[Need], traits: Traits
) -> float:
    leaning, by_need = LEANINGS[action], pressures(needs, inner.levels)
    pressure = max((by_need[name] for name in served_by(needs, leaning.earns)), default=0)
    return (
        leaning.base
        + _PRESSURE_WEIGHT * pressure
        + sum(weight * (2 * traits[name] - 1) for name, weight in leaning.traits.items())
        + leaning.mood.dot(inner.mood.bounded())
        + min(_MOST_FOR_WAITING, _WAITING_PER_DAY * max(0, waited_days))
    )
