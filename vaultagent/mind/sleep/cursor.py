"""Agent/Memory/Sleep.md: which episodes have been slept on, and which week has had its digest."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.mind.memory import episodes
from vaultagent.mind.memory.episodes import Episode
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.text.dates import day_in
from vaultagent.vault.layout import CURSOR, EPISODES
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.note import Note, number

_OPEN_DAYS = 7  # a line that is added to an older day is recalled, but not slept on
_MARKS = re.compile(r"^```text\n(.*?)```", re.MULTILINE | re.DOTALL)


def every(kit: Kit) -> Iterator[Episode]:
    """The episodes that a model may see, oldest first."""
    for note in kit.notes.list(EPISODES):
        yield from episodes.of(note)


def unread(kit: Kit) -> dict[Episode, str]:
    """The marks of the episodes to sleep on. A corrected one is new; an undated one never old."""
    return _unread(_marked(kit), *_read(kit))


def advance(kit: Kit, marks: Sequence[str], sources: str) -> None:
    """Record a sleep. A day stays open while an episode waits; old marks stay for a rename."""
    (since, known), marked = _read(kit), _marked(kit)
    kept = sorted({*known, *marks} & set(marked.values()))
    waiting = (one.day for one in _unread(marked, since, set(kept)) if one.day)
    since = max(since, min([kit.owner_time.today() - timedelta(_OPEN_DAYS), *waiting]))
    rows = "\n".join(" ".join(kept[at : at + 8]) for at in range(0, len(kept), 8))
    body = f"{kit.say('sleep.cursor')}\n\n{markdown.fence(rows, 'text')}\n"
    values: properties.Changes = {"agent_since": since.isoformat(), "agent_fed": sources or None}
    _write(kit, {**values, "agent_tries": None} if marks else values, body)


def tries(kit: Kit) -> int:
    """How many answers in a row have been unusable."""
    return max(0, int(number(_note(kit), "agent_tries")))


def set_tries(kit: Kit, count: int) -> None:
    _write(kit, {"agent_tries": count})


def fed(kit: Kit) -> str:
    return _note(kit).get("agent_fed")


def last_week(kit: Kit) -> str:
    return _note(kit).get("agent_week")


def set_last_week(kit: Kit, week: str) -> None:
    _write(kit, {"agent_week": week})


def _days(kit: Kit) -> Iterator[Note]:
    for path in sorted(unscreened(kit.notes).walk(EPISODES).files):
        with suppress(Failure, OSError):
            if path.lower().endswith(".md") and (note := unscreened(kit.notes).read(path)):
                yield note


def _marked(kit: Kit) -> dict[Episode, str]:
    """A mark owes nothing to the note's name. Lines typed alike are told apart by count."""
    seen: Counter[tuple[str, ...]] = Counter()
    marked = {}
    # Each idle beat comes here. A day that is closed is not slept on, so it needs no screening.
    since = _read(kit)[0]
    notes = (n if (day_in(n.path) or since) < since else kit.notes.shared(n) for n in _days(kit))
    found = (one for note in notes if note for one in episodes.of(note))
    for one in (one for one in found if one.is_first_hand):
        seen[key := (one.time, one.words, one.id if one.tag else "")] += 1
        marked[one] = digest(*key, str(seen[key]))[:8]
    return marked


def _unread(marked: dict[Episode, str], since: date, known: set[str]) -> dict[Episode, str]:
    recent = (one for one in marked if (one.day or since) >= since)
    return {one: marked[one] for one in recent if marked[one] not in known}


def _note(kit: Kit) -> Note:
    return unscreened(kit.notes).read(CURSOR) or Note(CURSOR, b"")


def _read(kit: Kit) -> tuple[date, set[str]]:
    note = _note(kit)
    since = min(day_in(note.get("agent_since")) or date.min, kit.owner_time.today())
    return since, set(" ".join(_MARKS.findall(note.body)).split())


def _write(kit: Kit, values: properties.Changes, body: str | None = None) -> None:
    def changed(note: Note) -> str:
        return properties.splice(properties.with_body(note.text, body or note.body), values)

    first = properties.compose(values, body or f"{kit.say('sleep.cursor')}\n")
    kit.writer.create_or_edit(CURSOR, first, changed, "sleep")
