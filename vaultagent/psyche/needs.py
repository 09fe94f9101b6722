"""A need falls with time, and rises only on a receipt from the engine."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Receipt = Literal[
    "exchange",
    "learned",
    "refusal",
    "alternative",
    "proposal",
    "finished",
    "upkeep",
    "sleep",
    "idle",
]
RECEIPTS: tuple[Receipt, ...] = get_args(Receipt)

FULL = 10.0
DAY = 86_400
MOST_DRIFT = 1.0

_GAIN = 3.0  # of a first receipt, for a need at zero
_MATURING = 0.02
_STARVED = 2.0
_EFFORT = 0.4


@dataclass(frozen=True)
class Need:
    name: str
    rate: float  # points a day
    setpoint: float
    threshold: float
    satisfied_by: frozenset[str]

    @property
    def is_restful(self) -> bool:
        """Whether time restores this need, and work spends it."""
        return "idle" in self.satisfied_by

    def after(self, level: float, seconds: float) -> float:
        change = self.rate * seconds / DAY
        return min(FULL, level + change) if self.is_restful else max(0.0, level - change)

    def fed(self, level: float, habit: float) -> float:
        """The level after a receipt. `habit` is about how many the need has had lately."""
        step = _GAIN * (1 - level / FULL) / (1 + habit)
        return min(FULL, level + (max(1.0, step) if level < _STARVED else step))

    def spent(self, level: float) -> float:
        return max(0.0, level - _EFFORT) if self.is_restful else level

    def pressure(self, level: float) -> float:
        """From 0 at the setpoint to 1 at zero. Half of it comes below the threshold."""
        if level >= self.setpoint:
            return 0.0
        if level < self.threshold:
            return 1 - level / self.threshold / 2
        return (self.setpoint - level) / (self.setpoint - self.threshold) / 2


def matured(drift: float, setpoint: float, lived: float) -> float:
    """A sleep moves a setpoint a little toward the level that the need is usually at."""
    return max(-MOST_DRIFT, min(MOST_DRIFT, drift + _MATURING * (lived - setpoint)))


def pressures(needs: Sequence[Need], levels: Mapping[str, float]) -> dict[str, float]:
    """Each need's pressure by its name, the greatest first."""
    found = {need.name: need.pressure(levels[need.name]) for need in needs}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def pressing(needs: Sequence[Need], levels: Mapping[str, float]) -> list[str]:
    """The names of the needs that are below their thresholds."""
    return [name for name, pressure in pressures(needs, levels).items() if pressure > 0.5]


def served_by(needs: Sequence[Need], receipts: Collection[str]) -> list[str]:
    return [need.name for need in needs if not need.satisfied_by.isdisjoint(receipts)]
