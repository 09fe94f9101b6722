"""File events wake the agent. What to do is always decided from the files themselves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from vaultagent.core.clock import Clock
from vaultagent.core.wording import Message
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.layout import LIVE

SETTLE_SECONDS = 2.0
RESCAN_SECONDS, LONGEST_RESCAN = 10.0, 30.0
POLL_SECONDS = 1.0
_REST_RATIO = 1_000

# Opening and closing a file raise events too, and reading must cause no work.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Watches folders, and says how long the agent may sleep before it scans them anyway."""

    def __init__(self, wake: Callable[[], None], clock: Clock) -> None:
        self.polling: Message | None = None  # why events are not trusted
        self._wake = wake
        self._clock = clock
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, int] = {}
        self._last_event = float("-inf")
        self._unannounced: float | None = None
        self._scanned = clock.ticks()

    @property
    def interval(self) -> float:
        """The seconds until the next scan, asked as a round ends. A slow round waits longer."""
        rest = _REST_RATIO * (self._clock.ticks() - self._scanned)
        return POLL_SECONDS if self.polling else min(max(RESCAN_SECONDS, rest), LONGEST_RESCAN)

    def watch(self, folders: Sequence[Path]) -> None:
        """Follow these folders from now on. A folder that was replaced is followed afresh."""
        wanted = {folder: folder.stat().st_ino for folder in folders if folder.is_dir()}
        if wanted == self._watched:
            return
        self.stop()
        self._watched = wanted
        self._last_event = self._clock.ticks()  # the next scan may find what no watch covered
        self._observer = Observer()
        try:
            self._observer.start()
            for folder in wanted:
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_CHANGES)
        except OSError as error:
            self.polling = Message("watch.unavailable", reason=error.strerror or str(error))

    def scanned(self, began: float, found_changes: bool) -> None:
        """Notice a mount that sends no events: a scan found a change that none announced."""
        if found_changes and self._unannounced is None:
            self._unannounced = self._scanned
        if self._unannounced is not None:
            if self._last_event >= self._unannounced - SETTLE_SECONDS:
                self._unannounced = None
            elif not found_changes:  # by now, an event that was on its way would have come
                self.polling = self.polling or Message("watch.silent")
        self._scanned = began

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if Path(str(event.src_path)).name.startswith(Path(LIVE).name):
            return
        self._last_event = self._clock.ticks()
        if event.is_directory and Path(str(event.src_path)) in self._watched:
            self._watched = {}
        self._wake()

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
            if self._observer.is_alive():
                self._observer.join()
        self._observer = None
        self._watched = {}


@dataclass(frozen=True)
class _LastSeen:
    stamp: Stamp
    changed: float


class SettleTimer:
    """How long each file has gone unchanged."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._seen: dict[str, _LastSeen] | None = None

    def observe(self, files: Mapping[str, Stamp]) -> bool:
        """Take in a scan. True if a file is new or has changed since the last one."""
        now = self._clock.ticks()
        if self._seen is None:
            # Only the files' own times say what happened before the agent started.
            wall = self._clock.now().timestamp()
            self._seen = {
                path: _LastSeen(stamp, now - max(0, wall - stamp.mtime_ns / 1e9))
                for path, stamp in files.items()
            }
            return False
        kept = {path: seen for path, seen in self._seen.items() if files.get(path) == seen.stamp}
        self._seen = {path: kept.get(path) or _LastSeen(files[path], now) for path in files}
        return len(kept) < len(files)

    def seconds(self, path: str) -> float:
        seen = (self._seen or {}).get(path)
        return self._clock.ticks() - seen.changed if seen else 0
