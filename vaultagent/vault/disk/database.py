"""SQLite files in the cache, which may be deleted or damaged at any moment."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from vaultagent.vault.disk.lock import inode_of

_BUSY_SECONDS = 30


class SharedDatabase:
    """A database that several processes use at once. It needs one thread at a time.

    Where the file cannot be written, as on a full disk, the database lives in memory.
    """

    connection: sqlite3.Connection

    def __init__(self, file: Path, schema: str) -> None:
        self._file = file
        self._schema = schema
        self._in_memory = False
        self._is_open = False
        self._inode: int | None = None

    def open(self) -> bool:
        """Connect if need be. True for a new connection, which may have an empty database."""
        if self._is_open and not self._is_replaced():
            return False
        with suppress(OSError):  # SQLite then fails with an error that `recover` knows
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._file.touch(mode=0o600)
        self._inode = inode_of(self._file)
        place = ":memory:" if self._in_memory else self._file
        self.connection = sqlite3.connect(place, _BUSY_SECONDS, check_same_thread=False)
        self.connection.executescript(self._schema)
        self._is_open = True
        return True

    def recover(self, error: sqlite3.DatabaseError) -> None:
        """Clear the way for the next `open`."""
        self._is_open = False
        if self._is_replaced():
            return
        if is_damage(error):
            self._file.unlink(missing_ok=True)
        else:
            self._in_memory = True

    def compact(self) -> None:
        """Leave no deleted text in the file."""
        if self._in_memory:
            self._file.unlink(missing_ok=True)
        self.connection.execute("VACUUM")

    def _is_replaced(self) -> bool:
        return not self._in_memory and inode_of(self._file) != self._inode


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Anything but a full disk, a lack of rights or the like, which a new file would not cure."""
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT")) or any(
        sign in str(error) for sign in ("Could not decode", "no such", "fts5", "file format")
    )


def storable(text: str) -> str:
    """YAML escapes can spell half of a surrogate pair, which SQLite refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()
