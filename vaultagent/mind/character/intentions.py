"""Setting and retiring the notes of Agent/Intentions, of which only a few may be open."""

from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.text.cut import shortened
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import INTENTIONS
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

MOST_OPEN = 3


class Intentions(Bookkeeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.folder = NoteFolder(self._vault, INTENTIONS, self._clock)

    def open(self, most: int | None = None) -> list[Note]:
        """Of the `most` oldest open intentions, what a model may see."""
        return list(filter(None, map(self._vault.privacy.shared, self._every_open()[:most])))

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
