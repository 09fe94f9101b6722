"""Agent/Outbox: what the agent has to tell the owner outside a turn, until it is delivered."""

from vaultagent.core.clock import Clock
from vaultagent.mind.calendar import Calendar
from vaultagent.mind.folder import Folder
from vaultagent.mind.record import Record
from vaultagent.vault import properties
from vaultagent.vault.files import OUTBOX, Note, Vault
from vaultagent.vault.writer import Writer


class Outbox:
    def __init__(
        self, vault: Vault, writer: Writer, record: Record, calendar: Calendar, clock: Clock
    ) -> None:
        self._writer = writer
        self._record = record
        self._calendar = calendar
        self._folder = Folder(vault, OUTBOX, clock)

    def tell(self, title: str, text: str, key: str, outside: bool = False) -> None:
        """`text` is Markdown that is safe already. What was told under `key` is not told again."""
        with self._writer.turn():
            if self._record.reply(key):
                return
            fields = {"agent_id": key, "agent_time": self._calendar.stored(self._calendar.now())}
            note = properties.compose(fields, f"{text}\n")
            self._writer.create(self._folder.place(title, key), note, key)
            self._record.add("x" if outside else "r", key, "outbox", text)

    def waiting(self) -> list[Note]:
        return self._folder.notes(broken_too=True)
