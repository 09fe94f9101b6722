"""One agent per vault on a machine. The system frees the lock however its holder ends."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vaultagent.core.cache import load_json, save_json


class VaultLock:
    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "agent.lock", thread_local=False)
        self._holder = folder / "holder.json"

    def take(self, patience: float = 0) -> bool:
        try:
            self._lock.acquire(timeout=patience)
        except Timeout:
            return False
        with suppress(OSError):  # on a full disk the lock holds all the same
            save_json(self._holder, {"pid": os.getpid()})
        return True

    def holder(self) -> int | None:
        """The process that took the lock last."""
        record = load_json(self._holder)
        return record.get("pid") if isinstance(record, dict) else None

    def release(self) -> None:
        self._lock.release()
