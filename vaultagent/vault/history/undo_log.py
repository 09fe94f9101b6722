"""The record of every change to the vault, with what it replaced. It lives outside the vault."""

import base64
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal

from vaultagent.core.cache import save_bytes
from vaultagent.core.clock import Clock
from vaultagent.text import encoding
from vaultagent.vault.history.changes import Hunk, mark_of

KEPT_DAYS = 30
BLOCK_IDS = "block ids"  # the job of an edit that only adds ids to blocks which are cited

Action = Literal["create", "edit", "move", "delete"]


@dataclass(frozen=True)
class UndoRecord:
    time: str
    job: str
    action: Action
    path: str
    kind: str = ""  # of the job, unless it is housekeeping
    to: str | None = None
    scrubbed: bool = False
    before_sha256: str | None = None
    hunks: list[Hunk] | None = None  # None if the lines that changed are not known
    before_base64: str | None = None
    before_size: int | None = None  # for an edit that only appended, as a day's record has many
    after_sha256: str | None = None

    def before(self, after: bytes | None) -> bytes | None:
        if self.before_size is not None:
            return (after or b"")[: self.before_size]
        return None if self.before_base64 is None else base64.b64decode(self.before_base64)


class UndoLog:
    """One JSON object per line, one file per day."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._folder = folder
        self._clock = clock

    @property
    def today(self) -> date:
        return self._clock.now().date()

    def record(
        self, job: str, action: Action, path: str, before: bytes | None = None, **details: Any
    ) -> None:
        """`before` is the file that was replaced. `details` are further fields of UndoRecord."""
        now, kept = self._clock.now(), None if before is None else base64.b64encode(before).decode()
        time = now.isoformat(timespec="seconds")
        entry = UndoRecord(time, job, action, path, before_base64=kept, **details)
        file = self._folder / f"{now.date()}.jsonl"
        if not file.exists():
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._expire(f"{now.date() - timedelta(days=KEPT_DAYS)}")
        with file.open("a+b") as stream:
            stream.seek(max(0, stream.tell() - 1))
            torn = stream.read(1) not in (b"", b"\n")  # by a crash or a full disk
            stream.write((b"\n" if torn else b"") + _line(entry).encode())

    def entries(self) -> Iterator[UndoRecord]:
        """Oldest first."""
        for file in sorted(self._folder.glob("*.jsonl")):
            yield from _entries(file)

    def scrub(self, unwanted: Callable[[str, str], bool], removed: Collection[str]) -> None:
        """Drop the kept text, or the whole entry, for which `unwanted(path, text)` is true.

        The `removed` lines leave the jobs that wrote them, and the rest of those can be undone.
        """
        marks = set(map(mark_of, removed)) - {""}
        for file in self._folder.glob("*.jsonl"):
            old, new = list(_entries(file)), []
            for entry in old:
                if entry.before_base64 and unwanted(
                    entry.path, encoding.decode(entry.before(b"") or b"")
                ):
                    entry = replace(entry, before_base64=None, scrubbed=True)
                if entry.hunks:
                    entry = _without(entry, entry.hunks, marks, unwanted)
                if not unwanted("", f"{entry.path} {entry.to}"):
                    new.append(entry)
            if new != old:
                save_bytes(file, "".join(map(_line, new)).encode())

    def knows(self, sha256: str) -> bool:
        for file in self._folder.glob("*.jsonl"):
            with file.open("rb") as lines:
                if any(sha256.encode() in line[-100:] for line in lines):
                    return True
        return False

    def _expire(self, oldest_day: str) -> None:
        for file in self._folder.glob("*.jsonl"):
            if file.stem < oldest_day:
                file.unlink(missing_ok=True)


def _without(
    entry: UndoRecord, hunks: list[Hunk], marks: set[str], unwanted: Callable[[str, str], bool]
) -> UndoRecord:
    left = [
        one._replace(
            old=[line for line in one.old if mark_of(line) not in marks],
            new=[mark for mark in one.new if mark not in marks],
        )
        for one in hunks
    ]
    if any(unwanted("", line) for one in left for line in one.old):
        return replace(entry, hunks=None, scrubbed=True)
    if left == hunks:
        return entry
    return replace(entry, hunks=[one for one in left if any([*one.old, *one.new])])


def _line(entry: UndoRecord) -> str:
    return json.dumps(asdict(entry)) + "\n"


def _entries(file: Path) -> Iterator[UndoRecord]:
    with file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):  # a line that a crash or a full disk cut short
                entry = UndoRecord(**json.loads(line))
                yield replace(entry, hunks=entry.hunks and [Hunk(*one) for one in entry.hunks])
