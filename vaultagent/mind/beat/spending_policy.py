"""When the model is not woken for the agent's own ends. What the owner asks for is never held."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from vaultagent.brain.budget import Spent
from vaultagent.core import backoff
from vaultagent.mind.character.inner_state import Snapshot
from vaultagent.mind.turn.kit import Kit
from vaultagent.vault.note import number

_OWN_SHARE = 0.5  # of the day's budget
_FIRST_PAUSE, _LONGEST_PAUSE = 2 * 3600, 2 * 86_400


@dataclass
class SpendingPolicy:
    _kit: Kit
    _spent: Callable[[], Spent]

    def has_room(self) -> bool:
        spent, settings = self._spent(), self._kit.vault.settings
        calls, usd = settings.daily_model_calls * _OWN_SHARE, settings.daily_budget_usd * _OWN_SHARE
        return spent.calls < calls and not 0 < spent.usd >= usd

    def objection(self, now: Snapshot, asked: bool) -> str:
        """The key of the sentence that says why the model is not to be woken. Empty for none."""
        pause = self._kit.owner_time.until(now.note.get("agent_pause"), _LONGEST_PAUSE)
        if pause and not asked:
            return "beat.still_resting"
        if self._spent().calls >= self._kit.vault.settings.daily_model_calls:
            return "beat.calls_spent"
        return "" if self.has_room() else "beat.share_spent"

    def pause(self, now: Snapshot) -> None:
        """Rest the model after a call that led to nothing, or each beat would wake it again."""
        owner_time, pauses = self._kit.owner_time, max(0, int(number(now.note, "agent_pauses")))
        rest = backoff.doubled(_FIRST_PAUSE, _LONGEST_PAUSE, pauses)
        until = owner_time.stored(owner_time.now() + timedelta(seconds=rest))
        self._kit.inner_state.save("beat", agent_pause=until, agent_pauses=pauses + 1)

    def resume(self, now: Snapshot) -> None:
        if now.note.get("agent_pauses"):
            self._kit.inner_state.save("beat", agent_pause=None, agent_pauses=None)
