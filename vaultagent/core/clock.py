"""The time, passed in so that tests and simulations can move it."""

import time
from datetime import UTC, datetime


class Clock:
    def now(self) -> datetime:
        """Local wall time without an offset, which is how Obsidian stores times."""
        return datetime.now()

    def moment(self) -> datetime:
        return datetime.now(UTC)

    def ticks(self) -> float:
        """Seconds that only move forward, for measuring waits."""
        return time.monotonic()
