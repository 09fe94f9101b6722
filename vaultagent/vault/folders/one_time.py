"""A folder whose notes are deleted once they are dealt with, and are not dealt with twice."""

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.wording import Message
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.handled import Handled
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer


class OneTimeFolder(NoteFolder):
    """The agent's notes have an `agent_id`. One without is the owner's."""

    def __init__(
        self, vault: Vault, writer: Writer, handled: Handled, path: str, clock: Clock
    ) -> None:
        super().__init__(vault, path, clock)
        self._writer = writer
        self._handled = handled

    def notes(self, broken_too: bool = False) -> list[Note]:
        """The notes that wait. One that has come back is left out."""
        notes = super().notes(broken_too)
        back = {note.path for note in notes if self._is_back(note)}
        self.problems = self.problems | dict.fromkeys(back, Message("twice.dealt_with"))
        return [note for note in notes if note.path not in back]

    def has_finished(self, key: str) -> bool:
        return self._handled.last(self.path, key) is not None

    def finish(self, note: Note) -> None:
        with self._writer.turn():
            stamp, key = self._vault.stamp(note.path), key_of(note)
            if note.get("agent_id"):
                self._handled.add(self.path, key, detail=_words_of(note))
            elif stamp:
                self._handled.take(self.path, note.path, note.body, stamp)
            if now := self._vault.read(note.path):
                self._writer.delete(now, key)

    def clear_spares(self) -> list[Note]:
        """Delete the agent's own notes that are copies or have come back. Returns the latter."""
        back = [note for note in super().notes() if note.get("agent_id") and self._is_back(note)]
        copies = (self._vault.read(path) for path in self.copies)
        for note in (*back, *copies):
            if note and note.get("agent_id"):
                self._writer.delete(note, key_of(note))
        return back

    def _is_back(self, note: Note) -> bool:
        if note.get("agent_id"):
            deed = self._handled.last(self.path, key_of(note))
            return deed is not None and deed.detail == _words_of(note)
        stamp = self._vault.stamp(note.path)
        back = self._handled.returned(self.path, note.path, note.body, stamp) if stamp else None
        # Under the same name, the owner or their script may well mean to say it again.
        if not (stamp and back and (back.certain or (back.original and back.same_day))):
            return False
        self._handled.confirm(self.path, note.path, note.body, stamp)
        return True


def key_of(note: Note) -> str:
    key = note.get("agent_id")
    return key if key.isalnum() and key.isascii() else digest(note.path, note.body)


def _words_of(note: Note) -> str:
    return digest(*note.body.split())
