"""What a beat counts in the agent's own notes, the withheld ones too. No words come out."""

import re
from datetime import date, datetime, timedelta

from vaultagent.insight import rumination
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.layout import JOURNAL, READING, STATE

DAY_LINE = re.compile(r"^- \d\d:\d\d .*", re.MULTILINE)


def last_beat(kit: Kit) -> datetime | None:
    state = unscreened(kit.notes).read(STATE)
    return kit.owner_time.read(state.get("agent_last_beat")) if state else None


def is_ruminating(kit: Kit) -> bool:
    since = kit.owner_time.today() - timedelta(days=7)
    return rumination.is_high(rumination.entries(unscreened(kit.notes), since))


def journal_entries(kit: Kit, day: date) -> int:
    """Not counting the one that a sleep wrote."""
    note = unscreened(kit.notes).read(f"{JOURNAL}/{day}.md")
    lines = DAY_LINE.findall(note.body) if note else []
    return sum(not re.search(r"\^[sd]-\w+$", line) for line in lines)


def studied(kit: Kit, day: date) -> list[str]:
    """The ids of the lines in that day's reading."""
    note = unscreened(kit.notes).read(f"{READING}/{day}.md")
    return re.findall(r"\^x-(\w+)", note.body) if note else []
