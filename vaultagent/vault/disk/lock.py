"""One agent per vault on a machine. The system frees the lock however its holder ends.

A lock on a file that is then deleted keeps nobody out, so a second file is locked in the
temporary folder, and whichever is deleted is locked again.
"""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vaultagent.core.cache import digest, load_json, save_json


class VaultLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._holder = folder / "holder.json"
        self._held: dict[Path, tuple[FileLock, int | None]] = {}  # with the locked file's inode

    def take(self, patience: float = 0) -> bool:
        try:
            for file in self._files():
                self._lock(file, patience)
        except Timeout:
            self.release()
            return False
        self._sign()
        return True

    def renew(self) -> bool:
        """Lock again what was deleted. False if another process has been quicker."""
        for file in list(self._held):
            try:
                self._lock(file, patience=0)
            except Timeout:
                if file.parent == self._folder:  # the other is held by whoever is only trying
                    return False
        if not self._holder.exists():
            self._sign()
        return True

    def holder(self) -> int | None:
        """The process that took the lock last."""
        record = load_json(self._holder)
        return record.get("pid") if isinstance(record, dict) else None

    def release(self) -> None:
        while self._held:
            self._held.popitem()[1][0].release()

    def _files(self) -> list[Path]:
        """The files to lock. Windows cannot delete a locked file, so it needs no second one."""
        own = self._folder / "agent.lock"
        if sys.platform != "win32":
            with suppress(OSError):
                return [private_temporary_folder() / f"{digest(str(self._folder))}.lock", own]
        return [own]

    def _lock(self, file: Path, patience: float) -> None:
        old = self._held.get(file)
        if old and inode_of(file) == old[1]:
            return
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = FileLock(file, thread_local=False)
        lock.acquire(timeout=patience)
        self._held[file] = (lock, inode_of(file))
        if old:
            old[0].release()

    def _sign(self) -> None:
        with suppress(OSError):  # on a full disk the lock holds all the same
            save_json(self._holder, {"pid": os.getpid()})


if sys.platform != "win32":

    def private_temporary_folder() -> Path:
        folder = Path(tempfile.gettempdir()) / f"vaultagent-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError(f"{folder} is not private")
        return folder


def inode_of(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_ino
    return None
