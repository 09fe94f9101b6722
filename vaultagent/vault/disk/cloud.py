"""Files and folders that iCloud has evicted. Each keeps its name, size and time.

Opening one blocks until it has downloaded, so only the threads here do that.
"""

import os
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from vaultagent.core.errors import TryLater
from vaultagent.core.wording import Message

PATIENCE_SECONDS = 10.0
RETRY_SECONDS = 30.0

_SF_DATALESS = 0x40000000
_MATERIALIZE_ON_THIS_THREAD = (3, 1, 2)  # the type, scope and policy of setiopolicy_np
_THREADS = 4

_MAY_WAIT = ContextVar("may_wait", default=True)


class InCloud(TryLater):
    """The file exists, and has been asked for."""

    def __init__(self, path: str) -> None:
        super().__init__(Message("problem.in", path=path, reason=Message("file.in_cloud")))


def is_dataless(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_flags", 0) & _SF_DATALESS)


def is_evicted(file: Path) -> bool:
    try:
        return is_dataless(file.stat())
    except OSError:  # whoever opens it learns why
        return False


def fetch(file: Path, urgent: bool = False) -> None:
    _DOWNLOADS.add(file, urgent)


def arrives(file: Path) -> bool:
    """Whether a file can be opened. An evicted one is asked for, and waited for a little."""
    if not is_evicted(file):
        return True
    fetch(file, urgent=True)
    if _MAY_WAIT.get():
        _DOWNLOADS.wait_for(file)
    return not is_evicted(file)


def require(file: Path, path: str) -> None:
    if not arrives(file):
        raise InCloud(path)


@contextmanager
def without_waiting() -> Iterator[None]:
    token = _MAY_WAIT.set(False)
    try:
        yield
    finally:
        _MAY_WAIT.reset(token)


class Downloads:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._wanted: OrderedDict[Path, None] = OrderedDict()
        self._under_way: set[Path] = set()
        self._failed_at: dict[Path, float] = {}
        self._threads = 0
        self._stalled = False  # a wait was in vain, and nothing has come since

    def add(self, file: Path, urgent: bool) -> None:
        with self._changed:
            rested = time.monotonic() - self._failed_at.get(file, float("-inf"))
            if file in self._under_way or rested < RETRY_SECONDS:
                return
            self._wanted[file] = None
            if urgent:
                self._wanted.move_to_end(file, last=False)
            if self._threads < _THREADS:
                self._threads += 1
                threading.Thread(target=self._work, daemon=True).start()

    def wait_for(self, file: Path) -> None:
        """With no network, a thousand files cost one wait and not a thousand."""
        with self._changed:
            if not self._stalled:
                self._stalled = not self._changed.wait_for(
                    lambda: file not in self._wanted and file not in self._under_way,
                    PATIENCE_SECONDS,
                )

    def _work(self) -> None:
        _allow_downloads()
        while file := self._next():
            with suppress(OSError):
                _touch(file)
            failed = is_evicted(file)
            with self._changed:
                self._under_way.remove(file)
                if failed:
                    self._failed_at[file] = time.monotonic()
                else:
                    self._failed_at.pop(file, None)
                    self._stalled = False
                self._changed.notify_all()

    def _next(self) -> Path | None:
        with self._changed:
            if not self._wanted:
                self._threads -= 1
                return None
            file, _ = self._wanted.popitem(last=False)
            self._under_way.add(file)
            return file


def _allow_downloads() -> None:
    """Ask macOS for downloads, which it refuses to a process that cron or launchd started."""
    if sys.platform == "darwin":
        import ctypes

        ctypes.CDLL(None).setiopolicy_np(*_MATERIALIZE_ON_THIS_THREAD)


def _touch(file: Path) -> None:
    """Read a file to its end, since some providers download only the part that is read."""
    if file.is_dir():
        with os.scandir(file) as entries:
            next(entries, None)
        return
    with file.open("rb") as stream:
        while stream.read(1 << 20):
            pass


_DOWNLOADS = Downloads()
