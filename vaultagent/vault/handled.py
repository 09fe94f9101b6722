"""What this machine has done for a vault, so that a note that comes back is not acted on again.

A vault that was restored from an older copy has forgotten, so this record lives outside it. It
holds hashes, times and the engine's own ids, and never a note's name or words.
"""

import json
import threading
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from vaultagent.core.cache import digest, save_bytes
from vaultagent.core.clock import Clock
from vaultagent.vault.disk.copy_names import originals_of
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import STATE
from vaultagent.vault.names import name_key
from vaultagent.vault.writer import Writer

KEPT_DAYS = 400

_COUNTER = "agent_handled"  # in State.md: the number of the last deed that the vault knows of
_RESTORED = "restored"
_HOUR = 3600


@dataclass(frozen=True)
class Deed:
    """One thing that this machine has done, such as acting on a note."""

    key: str
    number: int
    time: float
    detail: str = ""  # such as a job's id or a status
    modified_ns: int = 0  # of the note that it was done for


@dataclass(frozen=True)
class Return:
    """A note says what an earlier one said. These are the signs that it is that note."""

    deed: Deed
    original: str  # the earlier note's path, if this one is named as a copy of it
    restored: bool  # the vault has just been put back to before the deed
    certain: bool  # by that, by its file's time or by its name
    same_day: bool  # and what was done has not been undone since


class Handled:
    def __init__(self, file: Path, vault: Vault, writer: Writer, clock: Clock) -> None:
        self._file = file
        self._vault = vault
        self._writer = writer
        self._clock = clock
        self._lock = threading.RLock()
        self._deeds: dict[str, list[Deed]] = {}
        self._read_to = (0, 0)  # the file's inode, and how many of its bytes are in `_deeds`
        self._last = self._last_taken = 0
        self._compared: Stamp | None = None

    def add(self, *key: str, detail: str = "") -> None:
        with self._writer.turn():
            self._append(digest(*key), detail)

    def last(self, *key: str) -> Deed | None:
        return next(reversed(self._all(digest(*key))), None)

    def take(self, kind: str, path: str, words: str, stamp: Stamp, job: str = "") -> None:
        """Record that the note at `path`, saying `words`, is being acted on as `job`."""
        with self._writer.turn():
            self.notice_restore()
            # The vault first: one that is behind this record would pass for a restored one.
            self._count_in_vault(self._last + 1)
            self._append(_key(kind, path, words), job, stamp.mtime_ns or 1)

    def confirm(self, kind: str, path: str, words: str, stamp: Stamp) -> None:
        """Record that this file is an earlier note, so that its time is enough to tell next."""
        key = _key(kind, path, words)
        if all(deed.modified_ns != stamp.mtime_ns for deed in self._all(key)):
            back = self.returned(kind, path, words, stamp)
            with self._writer.turn():
                self._count_in_vault(self._last + 1)
                self._append(key, "", stamp.mtime_ns, back.deed if back else None)

    def returned(self, kind: str, path: str, words: str, stamp: Stamp) -> Return | None:
        """The best match among the notes that were taken under this name, or its original's."""
        self.notice_restore()
        found = []
        for name, strength in ((path, ""), *originals_of(path)):
            for deed in self._all(_key(kind, name, words)):
                restored, same_day = self._is_lost_in_restore(deed), self._is_same_day(deed, stamp)
                same_file = is_same_time(deed.modified_ns, stamp.mtime_ns)
                certain = restored or same_file or strength == "sure"
                found.append(Return(deed, name if strength else "", restored, certain, same_day))
        return max(found, key=lambda one: (one.certain, one.deed.number), default=None)

    def notice_restore(self) -> None:
        """Record a restore if the vault knows of fewer deeds than this machine does."""
        with self._writer.turn():
            self._catch_up()
            if (stamp := self._vault.stamp(STATE)) == self._compared:
                return
            state = self._vault.read(STATE)
            if state and state.raw and not state.problem:
                known = int(count) if (count := state.get(_COUNTER)[:18]).isdecimal() else 0
                if known < self._last_taken:
                    self._count_in_vault(self._last)
                    self._append(_RESTORED, str(known))
            self._compared = stamp

    def expire(self) -> None:
        oldest = (self._clock.moment() - timedelta(days=KEPT_DAYS)).timestamp()
        with self._writer.turn(), self._lock:
            self._catch_up()
            deeds = [deed for same in self._deeds.values() for deed in same]
            kept = sorted((one for one in deeds if one.time > oldest), key=lambda one: one.number)
            if len(kept) < len(deeds):
                save_bytes(self._file, b"".join(map(_line, kept)))

    def wall(self, seconds: float) -> datetime:
        """A deed's time on the owner's clock."""
        zone = self._vault.settings.timezone
        return datetime.fromtimestamp(seconds, ZoneInfo(zone) if zone else None)

    def _share_a_day(self, first: float, second: float) -> bool:
        """Whether two times are on one day, or within an hour across midnight."""
        apart = abs(first - second)
        if apart < _HOUR or apart > 25 * _HOUR:
            return apart < _HOUR
        return self.wall(first).date() == self.wall(second).date()

    def _is_lost_in_restore(self, deed: Deed) -> bool:
        """A restore may give files new times, so for a while what it took away counts as back."""
        now = self._clock.moment().timestamp()
        return any(
            int(restore.detail) < deed.number < restore.number and abs(now - restore.time) < _HOUR
            for restore in self._all(_RESTORED)
        )

    def _is_same_day(self, deed: Deed, stamp: Stamp) -> bool:
        """Whether the deed was done today, for a note of this note's day, and still stands."""
        return (
            self._share_a_day(deed.time, self._clock.moment().timestamp())
            and self._share_a_day(deed.modified_ns / 1e9, stamp.mtime_ns / 1e9)
            and not self.is_undone(deed)
        )

    def is_undone(self, deed: Deed) -> bool:
        since = datetime.fromtimestamp(deed.time).isoformat(timespec="seconds")
        return bool(deed.detail) and any(
            entry.job == f"undo {deed.detail}" and entry.time >= since
            for entry in self._writer.journal.entries()
        )

    def _count_in_vault(self, number: int) -> None:
        if (state := self._vault.read(STATE)) and not state.problem:
            self._writer.set_properties(STATE, {_COUNTER: number}, "handled")

    def _all(self, key: str) -> list[Deed]:
        with self._lock:
            self._catch_up()
            return list(self._deeds.get(key, ()))

    def _append(
        self, key: str, detail: str, modified_ns: int = 0, like: Deed | None = None
    ) -> None:
        with self._lock:
            self._catch_up()
            deed = Deed(key, self._last + 1, self._clock.moment().timestamp(), detail, modified_ns)
            if like:
                deed = replace(deed, time=like.time, detail=like.detail)
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self._file.open("ab") as stream:
                torn = stream.tell() > self._read_to[1]  # by a crash or a full disk
                stream.write((b"\n" if torn else b"") + _line(deed))
            self._catch_up()

    def _catch_up(self) -> None:
        """Read what has been added, by this process or by a command beside it."""
        with self._lock:
            try:
                status = self._file.stat()
                inode, size = status.st_ino, status.st_size
            except FileNotFoundError:
                inode, size = 0, 0
            if inode != self._read_to[0] or size < self._read_to[1]:
                self._deeds, self._read_to, self._last_taken = {}, (inode, 0), 0
            if size == (start := self._read_to[1]):
                return
            with self._file.open("rb") as stream:
                stream.seek(start)
                whole, end, _ = stream.read().rpartition(b"\n")
            self._read_to = (inode, start + len(whole) + len(end))
            for line in whole.splitlines():
                with suppress(ValueError, TypeError):
                    self._remember(Deed(*json.loads(line)))

    def _remember(self, deed: Deed) -> None:
        self._last = max(self._last, deed.number)
        if deed.modified_ns:
            self._last_taken = deed.number
        self._deeds.setdefault(deed.key, []).append(deed)


def is_same_time(first_ns: int, second_ns: int) -> bool:
    """Sync services and drives round a file's time, to as much as two seconds."""
    units = (10**3, 10**6, 10**9, 2 * 10**9)
    return first_ns == second_ns or any(
        second_ns % unit == 0 and abs(first_ns - second_ns) < unit for unit in units
    )


def _key(kind: str, path: str, words: str) -> str:
    return digest(kind, name_key(PurePosixPath(path).stem), *words.split())


def _line(deed: Deed) -> bytes:
    return json.dumps(astuple(deed)).encode() + b"\n"
