"""Sleep's edits to Agent/Knowledge: a line at a time, and never one of the owner's."""

import re
from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel

from vaultagent.brain.prompts import abridged
from vaultagent.core.cache import digest
from vaultagent.mind.character import identity
from vaultagent.mind.sleep.plan import SleepPlan
from vaultagent.mind.tools.character import NOTE_CHARACTERS
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche.appraisal import normalised
from vaultagent.text.cut import shortened
from vaultagent.vault import names
from vaultagent.vault.layout import KNOWLEDGE, SUPERSEDED
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import MADE_FROM, Note

_NEARLY_FULL = NOTE_CHARACTERS - 300
_MOST_DROPPED = 1 / 3  # of a note, in one sleep


class Fact(BaseModel):
    note: int
    text: str
    replaces_line: int = 0
    episodes: list[int]


class Knowledge:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        own = [note for note in kit.identity.notes() if names.within(note.path, KNOWLEDGE)]
        self._notes = [note for note in own if not note.is_outside]
        self._sizes = {note.path: len(note.body) for note in self._notes}
        self._left_out = kit.identity.left_out()
        self._dropped: Counter[str] = Counter()
        self._edits: Counter[str] = Counter()

    def shown(self) -> Iterator[str]:
        for number, note in enumerate(self._notes, 1):
            full = self._kit.prompt("full") if len(note.body) > _NEARLY_FULL else ""
            yield f"## {number}. {note.stem} {full}".rstrip()
            lines = (_bare(_uncited(line)) for line in _lines(note))
            text = "\n".join(f"[{at}] {line}" for at, line in enumerate(lines, 1))
            room = max(NOTE_CHARACTERS, len(text) - self._left_out.get(note.path, 0))
            if text:
                yield abridged(text, room, self._kit.language)

    def take(self, fact: Fact, cited: str, plan: SleepPlan) -> bool:
        """Add a fact to the plan. False if it is unsound, known already, or has no room."""
        if not 1 <= fact.note <= len(self._notes):
            return False
        note, text = self._notes[fact.note - 1], shortened(fact.text.removeprefix("- "), 250)
        lines, change = _lines(note), plan.of(note.path)
        if not 0 <= fact.replaces_line <= len(lines):
            return False
        old = lines[fact.replaces_line - 1] if fact.replaces_line else ""
        known = normalised(" ".join([*lines, *change.lines, *change.swaps.values()]))
        if old in change.swaps or not (text or old) or (not old and normalised(text) in known):
            return False
        today = self._kit.owner_time.today()
        dated = text and self._kit.say("sleep.since", text=text, day=today)
        new = dated and identity.sealed(f"- {inert_line(dated)}{cited}")
        if why := old and self._objection(note, old, new):
            call = {"note": note.stem, "add": dated, "remove": old}
            plan.proposals.append((why, {**call, "cited": cited}))
            plan.count("proposals")
            return True
        size = self._sizes[note.path] + len(new) - len(old) + 2
        if size > max(NOTE_CHARACTERS, len(note.body)):
            return False
        self._sizes[note.path], change.apart = size, False
        if old:
            self._dropped[note.path] += self._lost(note, old, new)
            self._edits[note.path] += 1
            change.swaps[old] = new
            link = link_or_name(note.path)
            told = self._kit.say("sleep.until", text=_bare(old), day=today, link=link)
            plan.of(SUPERSEDED, "").lines.append(f"- {told} ^s-{digest(plan.key, old)[:10]}")
        else:
            change.lines.append(new)
        plan.count("facts")
        return True

    def _objection(self, note: Note, old: str, new: str) -> str:
        """One line can always give way to one of its like, however short the note is."""
        if not identity.is_own(old):
            return "propose.owners_line"
        lost = self._dropped[note.path] + self._lost(note, old, new)
        return "propose.drops_much" if lost > _MOST_DROPPED * len(_uncited(note.body)) else ""

    def _lost(self, note: Note, old: str, new: str) -> int:
        return len(_uncited(old)) - (0 if self._edits[note.path] else len(_uncited(new)))


def _lines(note: Note) -> list[str]:
    visible = re.sub(r"%%.*?%%", "", _uncited(note.body), flags=re.DOTALL)
    whole = {_uncited(line): line for line in note.body.split("\n")}
    return [whole[line] for line in visible.split("\n") if line.strip() and line in whole]


def _uncited(text: str) -> str:
    return MADE_FROM.sub("", text)


def _bare(line: str) -> str:
    return re.sub(r"^- | \^a-\w+$", "", line)
