"""Put one file in another's place, unless that one has just been saved."""

import ctypes
import os
import secrets
import signal
import sys
from functools import cache
from pathlib import Path
from typing import Any

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # Linux
_RENAME_SWAP = 2  # macOS
_BACKUP = "vaultagent-backup"  # Windows


def replace_unless_changed(new: Path, target: Path, expected: bytes, even_if_open: bool) -> bool:
    """Swap two files, and swap back if the displaced one is open or not as `expected`.

    Where files cannot trade names, one last look and a plain rename must do.
    """
    placed = new.read_bytes()
    if not exchange(new, target):
        return _rename_over(new, target, expected)
    if (even_if_open or not _is_open_for_writing(new)) and new.read_bytes() == expected:
        return True
    while True:
        displaced = new.read_bytes()
        if not exchange(new, target):
            _rename_over(new, target, placed)
            return False
        if new.read_bytes() == placed:
            return False
        placed = displaced  # a still newer save came in between, and that is the one to keep


def exchange(one: Path, other: Path) -> bool:
    """Make two files trade names. False if the system refuses, and then each keeps its own."""
    if sys.platform == "win32":
        return _exchange_by_backup(one, other)
    if sys.platform == "darwin":
        return not _library().renamex_np(bytes(one), bytes(other), _RENAME_SWAP)
    rename = getattr(_library(), "renameat2", None)  # musl has none
    if rename is None:
        return False
    return not rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE)


def put_back_backups(folder: Path) -> None:
    """Mend what a kill in the middle of an exchange leaves on Windows. None may be under way."""
    for backup in folder.rglob(f".*.*.{_BACKUP}"):
        _put_back(backup, backup.with_name(backup.name[1:].rsplit(".", 2)[0]))


def _exchange_by_backup(one: Path, other: Path) -> bool:
    """ReplaceFileW takes two steps: `other` gets the backup's name, and `one` gets `other`'s."""
    backup = other.with_name(f".{other.name}.{secrets.token_hex(4)}.{_BACKUP}")
    if _library().ReplaceFileW(str(other), str(one), str(backup), 0, None, None):
        backup.replace(one)
        return True
    if os.path.lexists(backup):  # ERROR_UNABLE_TO_MOVE_REPLACEMENT_2: the second step failed
        _put_back(backup, other)
    return False


def _put_back(backup: Path, file: Path) -> None:
    if os.path.lexists(file):  # which is newer
        backup.unlink()
    else:
        backup.rename(file)


def _rename_over(new: Path, target: Path, expected: bytes) -> bool:
    try:
        unchanged = target.read_bytes() == expected
    except FileNotFoundError:  # it has just been deleted or renamed
        return False
    if unchanged:
        new.replace(target)
    return unchanged


def _is_open_for_writing(file: Path) -> bool:
    """Only Linux can tell: it refuses a lease on such a file."""
    if sys.platform == "linux":
        import fcntl

        with file.open("rb") as stream:
            try:
                fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)  # the usual SIGIO would end us
                fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                return isinstance(error, BlockingIOError)
    return False


@cache
def _library() -> Any:
    if sys.platform == "win32":
        return ctypes.WinDLL("kernel32")
    return ctypes.CDLL(None)
