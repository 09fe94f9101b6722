"""The notes of one of the agent's folders. Only one that has changed is read again."""

import threading

from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, explain
from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.copies import copies_among, gist_of, possible_originals
from vaultagent.vault.handled import Handled
from vaultagent.vault.note import Note
from vaultagent.vault.watcher import SettleTimer


class NoteFolder:
    def __init__(self, vault: Vault, path: str, clock: Clock) -> None:
        self.path = path
        self.problems: dict[str, Message] = {}
        self.copies: dict[str, str] = {}  # from a spare note's path to the one that counts
        self._vault = vault
        self._settle_timer = SettleTimer(clock)
        self._read: dict[str, tuple[Stamp, Note]] = {}
        self._lock = threading.Lock()

    def notes(self, broken_too: bool = False) -> list[Note]:
        """The one that changed longest ago comes first. Of a note and its copies, there is one."""
        with self._lock:
            listing = self._vault.walk(self.path)
            files = {p: stamp for p, stamp in listing.files.items() if p.lower().endswith(".md")}
            self._settle_timer.observe(files)
            read, problems = {}, dict(listing.unavailable)
            for path in sorted(files, key=lambda path: (files[path].mtime_ns, path)):
                known = self._read.get(path)
                try:
                    note = known[1] if known and known[0] == files[path] else self._vault.read(path)
                except (OSError, Failure) as error:
                    problems[path] = explain(error)
                    continue
                if note:
                    read[path] = (files[path], note)
                if note and note.problem:
                    problems[path] = Message("note.bad_properties", reason=note.problem)
            if read != self._read:
                self.copies = copies_among([note for _, note in read.values() if not note.problem])
            for path, counted in self.copies.items():
                problems[path] = Message("twice.copy", name=read[counted][1].stem)
            self._read, self.problems = read, problems
            notes = (note for path, (_, note) in read.items() if path not in self.copies)
            return [note for note in notes if broken_too or not note.problem]

    def until_quiet(self, path: str) -> float:
        """Seconds until the owner can be taken to have stopped typing in it."""
        return max(0, self._vault.settings.quiet_seconds - self._settle_timer.seconds(path))

    def place(self, title: str, key: str, digits: int = 6) -> str:
        """The same title and key give the same path, so doing a thing twice leaves one note."""
        return f"{self.path}/{short_title(title)} {key[:digits]}.md"


class WorkFolder(NoteFolder):
    """The owner revises these notes. A copy stays a copy when its original is then changed."""

    def __init__(self, vault: Vault, handled: Handled, path: str, clock: Clock) -> None:
        super().__init__(vault, path, clock)
        self._handled = handled

    def notes(self, broken_too: bool = False) -> list[Note]:
        notes = super().notes(broken_too)
        read = {path: note for path, (_, note) in self._read.items()}
        for copy in (read[path] for path in self.copies if path in read):
            if not self._handled.last(*_as_copy(copy)):
                self._handled.add(*_as_copy(copy))
        outdated = {
            note.path: Message("twice.outdated", name=read[original].stem)
            for note in notes
            for original in possible_originals(note)
            if original in read and original not in self.copies
            if self._handled.last(*_as_copy(note))
        }
        self.problems = self.problems | outdated
        return [note for note in notes if note.path not in outdated]


def _as_copy(note: Note) -> tuple[str, ...]:
    return ("copy", note.path, gist_of(note))


def short_title(title: str) -> str:
    return names.short_name(title, 70)
