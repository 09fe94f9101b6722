"""Agent/Messages: one note for each message that is saved and not yet answered."""

from dataclasses import dataclass
from datetime import datetime

from vaultagent.channels.interface import CHANNELS, OBSIDIAN
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.layout import MESSAGES
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import contained, inert_line
from vaultagent.vault.note import Note, number

TERMINAL, INBOX, WAKE_UP = "terminal", "inbox", "wake-up"


@dataclass(frozen=True)
class Reference:
    """What a chat message points to, besides its words."""

    about: str = ""  # the note whose summary it replies to
    quoted: str = ""  # the message that it replies to
    recording: str = ""  # if it was spoken


@dataclass(frozen=True)
class OwnerMessage:
    path: str
    key: str
    channel: str
    text: str
    sent: datetime
    attempts: int
    outside: bool
    reference: Reference


class Unanswered(Bookkeeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self._folder = self._one_time_folder(MESSAGES)

    def post(
        self,
        text: str,
        channel: str,
        key: str,
        outside: bool = False,
        sent: datetime | None = None,
        reference: Reference | None = None,
    ) -> None:
        """Save a message to be answered, unless one was answered under `key` already."""
        if self._folder.has_finished(key):
            return
        pointers = vars(reference or Reference())
        fields = {
            "agent_id": key,
            "agent_channel": channel,
            "agent_time": self._owner_time.stored(sent or self._owner_time.now()),
            "agent_origin": "outside" if outside else None,
            **{f"agent_{name}": value or None for name, value in pointers.items()},
        }
        safe = inert_line(text) if channel == WAKE_UP else contained(text.strip())
        note = properties.compose(fields, f"{safe}\n")
        self._writer.create(self._path(channel, key), note, key)

    def holds(self, channel: str, key: str) -> bool:
        return self._vault.stamp(self._path(channel, key)) is not None

    def waiting(self) -> list[OwnerMessage]:
        self._folder.clear_spares()
        return sorted(map(self._message_in, self._folder.notes()), key=lambda message: message.sent)

    def begin(self, message: OwnerMessage) -> None:
        changes = {"agent_attempts": message.attempts + 1}
        self._writer.set_properties(message.path, changes, message.key)

    def finish(self, message: OwnerMessage) -> None:
        if note := self._vault.read(message.path):
            self._folder.finish(note)

    def _path(self, channel: str, key: str) -> str:
        return self._folder.place(channel, key, digits=len(key))

    def _message_in(self, note: Note) -> OwnerMessage:
        channel = note.get("agent_channel")
        return OwnerMessage(
            note.path,
            key_of(note),
            channel if channel in (TERMINAL, WAKE_UP, OBSIDIAN, *CHANNELS) else INBOX,
            note.body.strip(),
            self._owner_time.read(note.get("agent_time")) or self._owner_time.now(),
            int(number(note, "agent_attempts")),
            note.is_outside,
            Reference(*(note.get(f"agent_{name}") for name in vars(Reference()))),
        )
