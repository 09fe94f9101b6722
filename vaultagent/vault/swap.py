"""Put one file in another's place, unless that one has just been saved."""

import ctypes
import os
import signal
import sys
from functools import cache
from pathlib import Path
from typing import Any

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE


def replace_unless_changed(new: Path, target: Path, expected: bytes, even_if_open: bool) -> bool:
    """The two trade names, and trade back if the displaced one is not as `expected`, or is open.

    Where files cannot trade names it is a plain rename, and the caller's last check must do.
    """
    placed = new.stat()
    if not exchange(new, target):
        if there := os.path.lexists(target):  # or it has just been deleted or renamed
            new.replace(target)
        return there
    if (even_if_open or not _is_open_for_writing(new)) and new.read_bytes() == expected:
        return True
    while True:
        displaced = new.stat()
        if not exchange(new, target):
            new.replace(target)
            return False
        if _mark(new.stat()) == _mark(placed):
            return False
        placed = displaced  # a still newer save came in between, and that is the one to keep


def exchange(one: Path, other: Path) -> bool:
    rename = _renameat2()
    return bool(rename) and not rename(_HERE, bytes(one), _HERE, bytes(other), _EXCHANGE)


def _is_open_for_writing(file: Path) -> bool:
    """Linux then refuses a lease."""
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
def _renameat2() -> Any:
    return getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None


def _mark(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
