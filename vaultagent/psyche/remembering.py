"""What makes a memory come back, how recalling changes it, and when it has faded."""

import math
from typing import NamedTuple

from vaultagent.psyche.affect import Pad

_RECENT_DAYS = 14
_NUDGE = 0.1
_KEPT_DAYS, _HALF_LIFE_DAYS, _WORTH_KEEPING = 30, 90, 0.4
_FOR_EACH_RECALL = 0.05


class Weights(NamedTuple):
    recency: float
    salience: float
    mood: float


def pull(days: float, salience: float, feeling: Pad, mood: Pad, weights: Weights) -> float:
    """What is added to a memory's relevance, which runs up to 1."""
    return (
        weights.recency * math.exp(-max(0, days) / _RECENT_DAYS)
        + weights.salience * (salience - 0.5)
        + weights.mood * feeling.dot(mood) / max(0.25, math.hypot(*feeling) * math.hypot(*mood))
    )


def nudged(feeling: Pad, present: Pad) -> Pad:
    return feeling.plus(present.plus(feeling, -1), _NUDGE)


def has_faded(salience: float, recalls: int, days_unrecalled: float) -> bool:
    strength = min(1, salience + _FOR_EACH_RECALL * recalls)
    left = strength * math.pow(0.5, days_unrecalled / _HALF_LIFE_DAYS)
    return days_unrecalled > _KEPT_DAYS and left < _WORTH_KEEPING
