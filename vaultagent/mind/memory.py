"""Agent/Memory/Episodes: what the agent remembers, one readable block each."""

import re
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
        wall, block = self._calendar.wall(), f"{_MARKS.get(origin, 'e')}-{key[:10]}"
        told = say(f"origin.{origin}", self._vault.settings.language)
        line = f"- {wall:%H:%M} {inert_line(shortened(text, _LONGEST))} *({told})* ^{block}"
        path = append_to_day(self._writer, EPISODES, wall.date(), line, key)
        return markdown.wikilink(path, f"^{block}")


def shortened(text: str, most: int) -> str:
    text = re.sub(r"\[\[(?:[^\]|]*[|/])?([^\]]*)\]\]", r"\1", " ".join(text.split()))
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"
