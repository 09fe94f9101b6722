"""Agent/Arrivals: one note for each chat message that is saved and not yet acted on."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta

from vaultagent.core import backoff
from vaultagent.core.errors import explain
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.layout import ARRIVALS
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value
from vaultagent.vault.note import Note, number

_WAITS = (2, *backoff.LADDER)
_AFRESH = dict.fromkeys(
    ("agent_attempts", "agent_status", "agent_error", "agent_next_try", "retry")
)


@dataclass(frozen=True)
class SavedArrival:
    """`text` is safe Markdown. Each field after `outside` is the note's property agent_<name>."""

    key: str
    sent: datetime
    text: str
    outside: bool = False
    channel: str = ""
    message: str = ""
    sender: str = ""  # of a forward
    edits: str = ""  # the key of the message that this corrects
    album: str = ""
    about: str = ""  # the note that the message it replies to was about
    quoted: str = ""
    unknown: str = ""
    attached: str = ""  # the kind of file that came with it
    handle: str = ""
    name: str = ""
    mime: str = ""
    file: str = ""  # where that file is in the vault
    source: str = ""  # the file's id, if the library reads its kind
    lost: str = ""  # why the file cannot be had

    @property
    def path(self) -> str:
        return f"{ARRIVALS}/{self.channel} {self.key}.md"

    @property
    def lacks_file(self) -> bool:
        return bool(self.attached) and not (self.file or self.source or self.lost)


_TEXTS = [field.name for field in fields(SavedArrival)][4:]


class Arrivals(Bookkeeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.folder = self._one_time_folder(ARRIVALS)

    def put(self, saved: SavedArrival) -> bool:
        """Write a message's note. False if the note is there already."""
        values: dict[str, properties.Value | None] = {
            "agent_id": saved.key,
            "agent_time": self._owner_time.stored(saved.sent),
            "agent_origin": "outside" if saved.outside else None,
        }
        values |= {f"agent_{name}": getattr(saved, name) or None for name in _TEXTS}
        text = properties.compose(values, f"{saved.text}\n")
        return self._writer.create(saved.path, text, saved.key)

    def waiting(self) -> list[Note]:
        """The notes in the order in which they were sent. An empty one is still being written."""
        self.folder.clear_spares()
        notes = (note for note in self.folder.notes() if note.raw)
        return sorted(notes, key=lambda one: (one.get("agent_time"), number(one, "agent_message")))

    def saved(self, note: Note) -> SavedArrival:
        sent = self._owner_time.read(note.get("agent_time")) or self._owner_time.now()
        texts = (note.get(f"agent_{name}") for name in _TEXTS)
        return SavedArrival(key_of(note), sent, note.body.strip(), note.is_outside, *texts)

    def until_due(self, note: Note) -> float | None:
        """Seconds until the next attempt. None if it has failed and waits for the owner."""
        if note.ticked("retry"):
            return 0
        if note.get("agent_status") == "failed":
            return None
        return self._owner_time.until(note.get("agent_next_try"), _WAITS[-1])

    def begin(self, note: Note) -> int:
        """Count an attempt before it starts. Returns its number."""
        attempt = 1 if note.ticked("retry") else int(number(note, "agent_attempts")) + 1
        self.update(note, agent_attempts=attempt)
        return attempt

    def update(self, note: Note, **changes: properties.Value | None) -> None:
        """Set these properties, and clear the traces of earlier attempts."""
        self._writer.set_properties(note.path, _AFRESH | changes, key_of(note))

    def fail(self, note: Note, attempt: int, error: Exception) -> str:
        """Record a failed attempt. Returns the reason if the message is given up, or else ""."""
        reason = explain(error).render(self._language)
        next_try = None
        if wait := backoff.on_ladder(error, attempt, _WAITS, _WAITS[-1]):
            next_try = self._owner_time.stored(self._owner_time.now() + timedelta(seconds=wait + 1))
        self.update(
            note,
            agent_attempts=attempt,
            agent_status="waiting" if wait else "failed",
            agent_error=inert_value(reason),
            agent_next_try=next_try,
            retry=False,
        )
        return "" if wait else reason
