"""The plugin's live file. It is written only while a plugin on this machine says that it looks."""

import json
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from vaultagent.app.wiring import machine_stats
from vaultagent.core.errors import Failure
from vaultagent.mind.unscreened import Bookkeeper

_WATCHING = "Agent/.watching"  # the plugin touches it every 20 seconds
_WATCHED_SECONDS = 45
_TICK_SECONDS = 0.5
_HOST_TICKS = 8


@dataclass
class PluginFeed(Bookkeeper):
    _events: deque[tuple[int, str]] = field(default_factory=lambda: deque(maxlen=12))
    _thread: threading.Thread | None = None
    _stopped: threading.Event = field(default_factory=threading.Event)

    def add(self, name: str) -> None:
        self._events.append((self._milliseconds(), name))

    def tend(self, doing: Callable[[], dict[str, object]]) -> None:
        if self._is_watched() and not (self._thread and self._thread.is_alive()):
            self._stopped.clear()
            self._thread = threading.Thread(target=self._send, args=(doing,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join(1)

    def _send(self, doing: Callable[[], dict[str, object]]) -> None:
        """Write the file while it is watched. After a failure, the next round starts again."""
        tick, load, sent = 0, {}, None
        with suppress(OSError, Failure):
            while self._is_watched() and not self._stopped.is_set():
                if tick % _HOST_TICKS == 0:
                    load, sent = machine_stats.load(), None
                now = {**doing(), "events": list(self._events.copy()), "host": load}
                if now != sent:
                    self._writer.signal(json.dumps({"time": self._milliseconds(), **now}))
                tick, sent = tick + 1, now
                self._stopped.wait(_TICK_SECONDS)
            self._writer.signal(None)

    def _is_watched(self) -> bool:
        stamp = self._vault.stamp(_WATCHING)
        age = abs(self._milliseconds() / 1e3 - stamp.mtime_ns / 1e9) if stamp else None
        return age is not None and age < _WATCHED_SECONDS

    def _milliseconds(self) -> int:
        return round(1000 * self._clock.now().timestamp())
