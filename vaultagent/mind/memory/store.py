"""Agent/Memory/Episodes: what the agent remembers, one readable line each."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Literal

from vaultagent.mind.character.inner_state import InnerState
from vaultagent.mind.memory import episodes
from vaultagent.mind.memory.episodes import Episode, EpisodeTag
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.text.cut import in_parts
from vaultagent.vault.folders.day_notes import append_to_day
from vaultagent.vault.layout import EPISODES
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.authors import of_model_line
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

# Of outside text, "passed_on" is what the owner sent, and "answer" what the agent told them.
Origin = Literal[
    "owner", "conversation", "question", "agent", "alone", "outside", "passed_on", "answer"
]

# The first letter of an episode's id. Search reads x as "not first-hand".
_MARKS: dict[Origin, str] = {
    "question": "q",
    "alone": "w",
    "outside": "x",
    "passed_on": "x",
    "answer": "x",
}
_SALIENCE: dict[Origin, float] = {"owner": 0.7, "agent": 0.6, "conversation": 0.3}
_LEAST_SALIENCE, _FOR_FEELING = 0.2, 0.3
_EPISODE_CHARACTERS = 2_000


@dataclass
class EpisodeStore(Bookkeeper):
    _inner_state: InnerState

    def keep(self, text: str, origin: Origin, key: str) -> str:
        """Returns a link to the episode. A long text is kept whole, as several."""
        return self.keep_parts(parts_of(text), origin, key)

    def keep_parts(self, parts: Sequence[str], origin: Origin, key: str) -> str:
        """One episode each, in one write. Returns a link to the first."""
        wall = self._owner_time.wall()
        lines = self._lines(parts, origin, key, f"{wall:%H:%M}")
        # What the owner dictates is made from nothing that the turn has read.
        with sources_read.begun(key) if origin == "owner" else nullcontext():
            path = append_to_day(self._writer, EPISODES, wall.date(), lines, key)
        return markdown.wikilink(path, f"^{_id(origin, key, 1)}")

    def amend(self, old: str, new: str, key: str) -> bool:
        """The owner has corrected a message. False unless it was kept as it came, this week."""
        before = [self._worded(part, "owner") for part in parts_of(old)]
        after = [self._worded(part, "owner") for part in parts_of(new)]

        def kept_in(note: Note) -> list[Episode]:
            return [one for one in episodes.of(note) if one.id.startswith(_id("owner", key, 1))]

        def amended(note: Note) -> str:
            kept = kept_in(note)
            if [one.words for one in kept] != before:
                return note.text
            if len(before) == len(after) == 1:
                lines = kept[0].line.replace(before[0], after[0])
            else:
                lines = self._lines(parts_of(new), "owner", key, kept[0].time)
            text = note.text
            for one in kept[1:]:
                text = re.sub(rf"(?<!\n)\n++{re.escape(one.line)}", "", text)
            return text.replace(kept[0].line, lines)

        for path in (f"{EPISODES}/{day}.md" for day in self._owner_time.last_days(7)):
            self._writer.edit(path, amended, key)
            if (note := self._vault.read(path)) and [one.words for one in kept_in(note)] == after:
                return True
        return False

    def _lines(self, parts: Sequence[str], origin: Origin, key: str, time: str) -> str:
        """The episodes' lines, each tagged with how the agent feels now."""
        inner = self._inner_state.now().inner
        stirred = min(1, max(inner.emotions.values(), default=0))
        salience = _SALIENCE.get(origin, _LEAST_SALIENCE) + _FOR_FEELING * stirred
        lines = []
        for number, part in enumerate(parts, 1):
            words = self._worded(part, origin)
            tag = EpisodeTag(inner.feeling_now, salience, episodes.checksum(words))
            block_id = _id(origin, key, number)
            lines.append(f"- {time} {words}{tag.written(self._language)} ^{block_id}")
        return "\n\n".join(lines)

    def _worded(self, text: str, origin: Origin) -> str:
        told = self._say(f"origin.{origin}")
        safe = inert_line(text) if _MARKS.get(origin) == "x" else of_model_line(text)
        return f"{safe} *({told})*"


def parts_of(text: str) -> list[str]:
    """All of the text, in lines that are short enough for an episode."""
    return in_parts(" ".join(text.split()), _EPISODE_CHARACTERS)


def _id(origin: Origin, key: str, part: int) -> str:
    """The parts of one memory begin alike, so they are forgotten together."""
    first = f"{_MARKS.get(origin, 'e')}-{key[:10]}"
    return first if part == 1 else f"{first}p{part}"
