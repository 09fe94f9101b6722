"""The notes that tune the inner life: Agent/Needs and Agent/Lexicon.md."""

import math
import re
from functools import lru_cache
from typing import get_args

from vaultagent.core.clock import Clock
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import LANGUAGES, Message, say
from vaultagent.psyche.appraisal import Lexicon, Tone, normalised
from vaultagent.psyche.needs import FULL, MOST_DRIFT, RECEIPTS, Need
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import LEXICON, NEEDS
from vaultagent.vault.markup import properties, sections
from vaultagent.vault.note import Note, number

_NUMBERS = {
    "agent_rate": (2.0, 1000.0),
    "agent_setpoint": (7.0, FULL),
    "agent_threshold": (3.0, FULL),
}


class NeedNotes:
    def __init__(self, vault: Vault, clock: Clock) -> None:
        self.problems: dict[str, Message] = {}
        self.folder = NoteFolder(vault, NEEDS, clock)
        self._vault = vault

    def needs(self) -> list[Need]:
        """A wrong value is reported and its default is used, so that a slip loses no level."""
        found, problems = {}, {}
        for note in sorted(self.folder.notes(broken_too=True), key=lambda note: note.path):
            need, problem = _need(note)
            if problem:
                problems[note.path] = problem
            if need.name:
                found[need.name] = need
        self.problems = problems | self.folder.problems
        return list(found.values())

    def lexicon(self) -> Lexicon:
        try:
            note = self._vault.read(LEXICON)
        except (NeedsOwner, OSError):
            return {}
        return _lexicon(note) if note else {}

    def last_line_of(self, tone: str) -> str:
        """The line of the lexicon to which a new phrase of this tone is added."""
        note = self._vault.read(LEXICON)
        section = sections.find(note.body, headings_of(tone)) if note else None
        return "".join(section.text.splitlines()[-1:]) if section else ""


def name_of(note: Note) -> str:
    return normalised(note.stem).replace(" ", "_")


def headings_of(tone: str) -> list[str]:
    return [say(f"tone.{tone}", language) for language in LANGUAGES]


@lru_cache(maxsize=64)
def _need(note: Note) -> tuple[Need, Message | None]:
    problem, values = None, []
    for key, (usual, most) in _NUMBERS.items():
        value = number(note, key, math.nan) if note.get(key) else usual
        if not 0 <= value <= most:
            problem = Message("need.number", name=key, most=f"{most:g}", usual=f"{usual:g}")
            value = usual
        values.append(value)
    rate, setpoint, threshold = values
    listed = properties.text_of(note.properties.get("agent_satisfied_by"))
    receipts = frozenset(re.findall(r"[^\s,;]+", listed.lower()))
    if not receipts or not receipts <= set(RECEIPTS):
        problem = Message("need.receipts", known=", ".join(RECEIPTS))
    if threshold > setpoint:
        problem = problem or Message("need.threshold")
    moved = max(-MOST_DRIFT, min(MOST_DRIFT, number(note, "agent_drift")))
    setpoint = min(FULL, max(min(threshold, setpoint), setpoint + moved))
    return Need(name_of(note), rate, setpoint, min(threshold, setpoint), receipts), problem


@lru_cache(maxsize=2)
def _lexicon(note: Note) -> Lexicon:
    found: dict[str, Tone] = {}
    for tone in get_args(Tone):
        section = sections.find(note.body, headings_of(tone))
        text = re.sub(r"%%.*?%%", "", section.text, flags=re.DOTALL) if section else ""
        found |= dict.fromkeys(filter(None, map(normalised, re.split(r"[,;\n]", text))), tone)
    return found
