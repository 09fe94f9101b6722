"""Setting and retiring the notes of Agent/Intentions, of which only a few may be open."""

from vaultagent.core.clock import Clock
from vaultagent.text.cut import shortened
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import INTENTIONS
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note
from vaultagent.vault.owner_time import OwnerTime
from vaultagent.vault.writer import Writer

MOST_OPEN = 3


class Intentions:
    def __init__(self, vault: Vault, writer: Writer, owner_time: OwnerTime, clock: Clock) -> None:
        self.folder = NoteFolder(vault, INTENTIONS, clock)
        self._shared = vault.privacy.shared
        self._writer = writer
        self._owner_time = owner_time

    def open(self, most: int | None = None) -> list[Note]:
        """Of the `most` oldest open intentions, what a model may see."""
        return list(filter(None, map(self._shared, self._every_open()[:most])))

    def room(self) -> int:
        """How many more may be opened. A private one takes up room too."""
        return MOST_OPEN - len(self._every_open())

    def _every_open(self) -> list[Note]:
        notes = (note for note in self.folder.notes() if not note.ticked("draft"))
        return [note for note in notes if note.get("agent_status").lower() in ("", "open")]

    def add(self, goal: str, key: str, outside: bool) -> str | None:
        """Returns the note's path, unless there is no room for it."""
        if not goal.strip() or self.room() <= 0:
            return None
        path, text = self.draft(goal, key, outside)
        self._writer.create(path, text, key)
        return path

    def draft(self, goal: str, key: str, outside: bool) -> tuple[str, str]:
        fields = {
            "agent_status": "open",
            "created": self._owner_time.today().isoformat(),
            "agent_origin": "outside" if outside else None,
        }
        text = properties.compose(fields, f"{inert_line(shortened(goal, 300))}\n")
        return self.folder.place(shortened(goal, 60).rstrip("…"), key), text
