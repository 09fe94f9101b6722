"""The whole inner state at one moment. Advancing by a, then by b, equals advancing by a + b."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from vaultagent.psyche import affect
from vaultagent.psyche.affect import Pad
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.needs import Need

_HABIT_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Inner:
    levels: Mapping[str, float]
    mood: Pad
    emotions: Mapping[str, float] = field(default_factory=dict)
    habits: Mapping[str, float] = field(default_factory=dict)

    def after(self, seconds: float, needs: Sequence[Need], usual_mood: Pad) -> "Inner":
        """The state `seconds` later. A new need starts at its setpoint, and a removed one goes."""
        seconds = max(0, seconds)
        levels = {
            need.name: need.after(self.levels[need.name], seconds)
            if need.name in self.levels
            else need.setpoint
            for need in needs
        }
        left = math.exp(-seconds / _HABIT_SECONDS)
        return Inner(
            levels,
            affect.mood_after(self.mood, self.emotions, usual_mood, seconds),
            affect.faded(self.emotions, seconds),
            {name: habit * left for name, habit in self.habits.items() if name in levels},
        )

    def earning(self, receipts: Collection[str], needs: Sequence[Need]) -> "Inner":
        """The state after a piece of work, which spends each restful need that it does not feed."""
        levels, habits = dict(self.levels), dict(self.habits)
        for need in needs:
            level, habit = levels[need.name], habits.get(need.name, 0)
            if need.satisfied_by.isdisjoint(receipts):
                levels[need.name] = need.spent(level)
            else:
                levels[need.name], habits[need.name] = need.fed(level, habit), habit + 1
        return replace(self, levels=levels, habits=habits)

    def feeling(self, event: Appraisal, stability: float) -> "Inner":
        new = affect.emotions_of(event)
        return replace(self, emotions=affect.stirred(self.emotions, new, self.mood, stability))

    @property
    def feeling_now(self) -> Pad:
        return self.mood.plus(affect.blend(self.emotions)).bounded()

    @property
    def strongest(self) -> str:
        """The emotion that shows now, if any does."""
        name = max(self.emotions, key=lambda name: self.emotions[name], default="")
        return name if name and self.emotions[name] >= 0.15 else ""
