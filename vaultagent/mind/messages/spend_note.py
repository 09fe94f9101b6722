"""Agent/Spend.md: the calls and dollars of each day."""

import re
from dataclasses import dataclass

from vaultagent.brain.budget import Spent
from vaultagent.core.cache import digest
from vaultagent.core.wording import Message
from vaultagent.mind.messages.outbox import Outbox
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.vault.layout import SPEND
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_RULE = "| --- | ---: | ---: |"


@dataclass
class SpendNote(Bookkeeper):
    _outbox: Outbox

    def today(self) -> Spent:
        note = self._vault.read(SPEND)
        return _spent(self._row(note.text if note else ""))

    def add(self, calls: int, usd: float) -> None:
        def entered(note: Note) -> str:
            row = self._row(note.text)
            old = _spent(row)
            new = f"| {self._day()} | {old.calls + calls} | {max(0, old.usd + usd):.6f} |"
            if row is None:
                return f"{note.text.rstrip()}\n{new}\n"
            return note.text[: row.start()] + new + note.text[row.end() :]

        head = f"{self._say('spend.help')}\n\n{self._say('spend.head')}\n{_RULE}\n"
        with self._writer.turn():
            self._writer.create(SPEND, head, "spend")
            self._writer.edit(SPEND, entered, "spend")

    def ran_out(self, reason: Message) -> None:
        text = inert_line(self._say("spend.ran_out", reason=reason))
        self._outbox.tell(self._say("spend.title"), text, digest("budget", self._day()))

    def _day(self) -> str:
        return self._owner_time.today().isoformat()

    def _row(self, text: str) -> re.Match[str] | None:
        return re.search(_row_of(self._day()), text)


def by_day(note: Note | None) -> dict[str, Spent]:
    rows = re.finditer(_row_of(r"\d{4}-\d\d-\d\d"), note.text if note else "")
    return {row[1]: _spent(row) for row in rows}


def _row_of(day: str) -> str:
    return rf"\| *({day}) *\| *(\d+) *\| *(\d+(?:\.\d*)?) *\|"


def _spent(row: re.Match[str] | None) -> Spent:
    return Spent(int(row[2]), float(row[3])) if row else Spent()
