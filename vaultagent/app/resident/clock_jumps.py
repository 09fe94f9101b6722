"""Notice that the machine has slept, or that its clock has been set."""

from datetime import timedelta

from vaultagent.core.clock import Clock
from vaultagent.core.wording import Message
from vaultagent.vault.owner_time import length_of

_LEAST = timedelta(minutes=5)
_SHOWN_SECONDS = 3600


class ClockJumps:
    """Compares the time with the ticks, which stand still in sleep and ignore a clock being set."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._then = clock.moment(), clock.ticks()
        self._latest: tuple[float, Message] | None = None

    @property
    def recent(self) -> Message | None:
        latest = self._latest
        return latest[1] if latest and self._clock.ticks() - latest[0] < _SHOWN_SECONDS else None

    def look(self) -> Message | None:
        """The jump since the last look, if there was one."""
        (moment, ticks), self._then = self._then, (self._clock.moment(), self._clock.ticks())
        jump = self._then[0] - moment - timedelta(seconds=self._then[1] - ticks)
        if abs(jump) < _LEAST:
            return None
        key = "run.clock_ahead" if jump > timedelta(0) else "run.clock_back"
        self._latest = self._then[1], Message(key, length=length_of(abs(jump)))
        return self._latest[1]
