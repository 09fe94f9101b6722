"""Agent/Memory/Sleep.md: which episodes have been slept on, and which week has had its digest."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.core.wording import say
from vaultagent.mind import episodes
from vaultagent.mind.episodes import Episode
from vaultagent.mind.turn import Kit
from vaultagent.search.dates import day_in
from vaultagent.vault import markdown, properties
from vaultagent.vault.files import CURSOR, EPISODES, Note

_OPEN_DAYS = 7  # a line that is added to an older day is recalled, but not slept on
_MARKS = re.compile(r"^```text\n(.*?)```", re.MULTILINE | re.DOTALL)


def every(kit: Kit, since: date = date.min) -> Iterator[Episode]:
    """Oldest first. A note whose name is no date is always read."""
    for path in sorted(kit.vault.walk(EPISODES).files):
        with suppress(Failure, OSError):
            wanted = path.lower().endswith(".md") and (day_in(path) or since) >= since
            if wanted and (note := kit.vault.read(path)) and not kit.vault.keeps_back(note):
                yield from episodes.of(note)


def unread(kit: Kit) -> list[Episode]:
    """A corrected episode is new again."""
    since, known = _read(kit)
    return [one for one in every(kit, since) if one.is_first_hand and mark_of(one) not in known]


def mark_of(one: Episode) -> str:
    return digest(str(one.day), one.time, one.words)[:8]


def advance(kit: Kit, marks: Sequence[str], sources: str) -> None:
    since, known = _read(kit)
    since = max(since, kit.calendar.wall().date() - timedelta(_OPEN_DAYS))
    kept = sorted({*known, *marks} & set(map(mark_of, every(kit, since))))
    rows = "\n".join(" ".join(kept[at : at + 8]) for at in range(0, len(kept), 8))
    body = f"{say('sleep.cursor', kit.language)}\n\n{markdown.fence(rows, 'text')}\n"
    _write(kit, {"agent_since": since.isoformat(), "agent_fed": sources or None}, body)


def fed(kit: Kit) -> str:
    return note.get("agent_fed") if (note := kit.vault.read(CURSOR)) else ""


def last_week(kit: Kit) -> str:
    return note.get("agent_week") if (note := kit.vault.read(CURSOR)) else ""


def set_last_week(kit: Kit, week: str) -> None:
    _write(kit, {"agent_week": week})


def _read(kit: Kit) -> tuple[date, set[str]]:
    note = kit.vault.read(CURSOR) or Note(CURSOR, b"")
    since = min(day_in(note.get("agent_since")) or date.min, kit.calendar.wall().date())
    return since, set(" ".join(_MARKS.findall(note.body)).split())


def _write(kit: Kit, values: properties.Changes, body: str | None = None) -> None:
    def changed(note: Note) -> str:
        return properties.splice(properties.with_body(note.text, body or note.body), values)

    first = properties.compose(values, body or f"{say('sleep.cursor', kit.language)}\n")
    if not kit.writer.create(CURSOR, first, "sleep"):
        kit.writer.edit(CURSOR, changed, "sleep")
