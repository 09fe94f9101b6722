"""Agent/Messages: one note for each message that is saved and not yet answered."""

from dataclasses import dataclass
from datetime import datetime

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.mind.calendar import Calendar
from vaultagent.mind.folder import Folder
from vaultagent.mind.identity import number
from vaultagent.vault import properties
from vaultagent.vault.files import MESSAGES, Note, Vault
from vaultagent.vault.inert import contained, inert_line
from vaultagent.vault.writer import Writer

TERMINAL, INBOX, WAKE_UP = "terminal", "inbox", "wake-up"


@dataclass(frozen=True)
class Letter:
    path: str
    key: str
    channel: str
    text: str
    sent: datetime
    attempts: int
    outside: bool


class Mailbox:
    def __init__(self, vault: Vault, writer: Writer, calendar: Calendar, clock: Clock) -> None:
        self._vault = vault
        self._writer = writer
        self._calendar = calendar
        self._folder = Folder(vault, MESSAGES, clock)

    def post(self, text: str, channel: str, key: str, outside: bool = False) -> None:
        fields = {
            "agent_id": key,
            "agent_channel": channel,
            "agent_time": self._calendar.stored(self._calendar.now()),
            "agent_origin": "outside" if outside else None,
        }
        safe = inert_line(text) if channel == WAKE_UP else contained(text.strip())
        note = properties.compose(fields, f"{safe}\n")
        self._writer.create(self._folder.place(channel, key), note, key)

    def waiting(self) -> list[Letter]:
        return sorted(map(self._letter, self._folder.notes()), key=lambda letter: letter.sent)

    def begin(self, letter: Letter) -> None:
        changes = {"agent_attempts": letter.attempts + 1}
        self._writer.set_properties(letter.path, changes, letter.key)

    def finish(self, letter: Letter) -> None:
        if note := self._vault.read(letter.path):
            self._writer.delete(note, letter.key)

    def _letter(self, note: Note) -> Letter:
        key, channel = note.get("agent_id"), note.get("agent_channel")
        return Letter(
            note.path,
            key if key.isalnum() and key.isascii() else digest(note.path, note.body),
            channel if channel in (TERMINAL, WAKE_UP) else INBOX,
            note.body.strip(),
            self._calendar.read(note.get("agent_time")) or self._calendar.now(),
            int(number(note, "agent_attempts")),
            note.is_outside,
        )
