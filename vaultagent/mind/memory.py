"""Agent/Memory/Episodes: what the agent remembers, one readable line each."""

import re
from datetime import timedelta
from typing import Literal

from vaultagent.core.wording import say
from vaultagent.mind import episodes
from vaultagent.mind.calendar import Calendar
from vaultagent.mind.episodes import Tag
from vaultagent.mind.life import Life
from vaultagent.mind.record import append_to_day
from vaultagent.vault import markdown
from vaultagent.vault.files import EPISODES, Note, Vault
from vaultagent.vault.inert import inert_line
from vaultagent.vault.writer import Writer

Origin = Literal["owner", "conversation", "question", "agent", "alone", "outside"]

# The first letter of an episode's id. Search reads x as "not first-hand".
_MARKS: dict[Origin, str] = {"question": "q", "alone": "w", "outside": "x"}
_SALIENCE: dict[Origin, float] = {"owner": 0.7, "agent": 0.6, "conversation": 0.3}
_LEAST_SALIENCE, _FOR_FEELING = 0.2, 0.3
_LONGEST = 2_000


class Memory:
    def __init__(self, vault: Vault, writer: Writer, calendar: Calendar, life: Life) -> None:
        self._vault = vault
        self._writer = writer
        self._calendar = calendar
        self._life = life

    def keep(self, text: str, origin: Origin, key: str) -> str:
        """Returns a link to the episode. It is tagged with how the agent feels now."""
        wall, inner, words = (
            self._calendar.wall(),
            self._life.now().inner,
            self._worded(text, origin),
        )
        stirred = min(1, max(inner.emotions.values(), default=0))
        salience = _SALIENCE.get(origin, _LEAST_SALIENCE) + _FOR_FEELING * stirred
        tag = Tag(inner.feeling_now, salience, episodes.seal_of(words))
        block = f"^{_MARKS.get(origin, 'e')}-{key[:10]}"
        line = f"- {wall:%H:%M} {words}{tag.written(self._vault.settings.language)} {block}"
        return markdown.wikilink(
            append_to_day(self._writer, EPISODES, wall.date(), line, key), block
        )

    def amend(self, old: str, new: str, key: str) -> bool:
        """The owner has corrected a message. False unless it was kept as it came, this week."""
        before, after = (self._worded(text, "owner") for text in (old, new))

        def amended(note: Note) -> str:
            own = (one.line for one in episodes.of(note) if one.id == f"e-{key[:10]}")
            return note.text.replace(line := next(own, before + "\0"), line.replace(before, after))

        for back in range(7):
            path = f"{EPISODES}/{self._calendar.wall().date() - timedelta(back)}.md"
            self._writer.edit(path, amended, key)
            if (note := self._vault.read(path)) and after in note.text:
                return True
        return False

    def _worded(self, text: str, origin: Origin) -> str:
        told = say(f"origin.{origin}", self._vault.settings.language)
        return f"{inert_line(shortened(text, _LONGEST))} *({told})*"


def shortened(text: str, most: int) -> str:
    text = re.sub(r"\[\[(?:[^\]|]*[|/])?([^\]]*)\]\]", r"\1", " ".join(text.split()))
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"
