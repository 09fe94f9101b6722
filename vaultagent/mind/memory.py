"""Agent/Memory/Episodes: what the agent remembers, one readable block each."""

import re
from datetime import timedelta
from typing import Literal

from vaultagent.core.wording import say
from vaultagent.mind.calendar import Calendar
from vaultagent.mind.record import append_to_day
from vaultagent.vault import markdown
from vaultagent.vault.files import EPISODES, Vault
from vaultagent.vault.inert import inert_line
from vaultagent.vault.writer import Writer

Origin = Literal["owner", "conversation", "question", "agent", "outside"]

# The first letter of an episode's id. Search reads x as "not first-hand".
_MARKS: dict[Origin, str] = {"question": "q", "outside": "x"}
_LONGEST = 2_000


class Memory:
    def __init__(self, vault: Vault, writer: Writer, calendar: Calendar) -> None:
        self._vault = vault
        self._writer = writer
        self._calendar = calendar

    def keep(self, text: str, origin: Origin, key: str) -> str:
        """Returns a link to the episode."""
        wall, worded = self._calendar.wall(), self._worded(text, origin, key)
        path = append_to_day(self._writer, EPISODES, wall.date(), f"- {wall:%H:%M} {worded}", key)
        return markdown.wikilink(path, worded.rpartition(" ")[2])

    def amend(self, old: str, new: str, key: str) -> bool:
        """The owner has corrected a message. False unless it was kept as it came, this week."""
        before, after = (self._worded(text, "owner", key) for text in (old, new))
        for back in range(7):
            path = f"{EPISODES}/{self._calendar.wall().date() - timedelta(back)}.md"
            self._writer.edit(path, lambda note: note.text.replace(before, after), key)
            if (note := self._vault.read(path)) and after in note.text:
                return True
        return False

    def _worded(self, text: str, origin: Origin, key: str) -> str:
        told = say(f"origin.{origin}", self._vault.settings.language)
        block = f"{_MARKS.get(origin, 'e')}-{key[:10]}"
        return f"{inert_line(shortened(text, _LONGEST))} *({told})* ^{block}"


def shortened(text: str, most: int) -> str:
    text = re.sub(r"\[\[(?:[^\]|]*[|/])?([^\]]*)\]\]", r"\1", " ".join(text.split()))
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"
