"""The inner state in Agent/State.md: rounded in its properties, and exact in a comment below.

A rounded value that was read back would never move by less than its last digit. So the comment is
what counts, except where a property no longer says what was written: that is the owner's edit.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from vaultagent.core.wording import LANGUAGES, Language, Message, say
from vaultagent.psyche import affect
from vaultagent.psyche.affect import EMOTIONS, MOODS, Pad
from vaultagent.psyche.appraisal import normalised
from vaultagent.psyche.inner import Inner
from vaultagent.psyche.needs import FULL, Need
from vaultagent.vault.layout import FORMAT
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note, number

_EXACT = re.compile(r"(?<!\n)\n*+^%% exact (.*) %%$", re.MULTILINE)
_FAINTEST = 1e-9
_MOODS = [f"mood_{name}" for name in Pad._fields]


@dataclass(frozen=True)
class StoredState:
    inner: Inner
    counted: tuple[str, ...] = ()  # the latest receipts


def read(note: Note, now: datetime, needs: Sequence[Need], home: Pad) -> StoredState:
    """The state in the note, brought up to `now`. What the owner has edited holds from now."""
    try:
        exact = json.loads(_EXACT.findall(note.body)[-1])
        renamed = _renamed(exact.get("fed_by", {}), needs)
        levels, habits = (
            {renamed.get(name, name): value for name, value in _numbers(exact[key]).items()}
            for key in ("levels", "habits")
        )
        emotions = _numbers(exact["emotions"])
        known = {name: strength for name, strength in emotions.items() if name in EMOTIONS}
        then = Inner(levels, Pad(**_numbers(exact["mood"])), known, habits)
        seconds, counted = now.timestamp() - float(exact["at"]), tuple(exact["counted"].split())
    except (IndexError, KeyError, TypeError, ValueError, AttributeError):
        then, seconds, counted, exact = Inner({}, home), 0, (), None
    written = _shown(then) if exact else {}
    edits = {
        key: value
        for key in (*_MOODS, *(f"need_{need.name}" for need in needs))
        if not math.isnan(value := number(note, key, math.nan)) and value != written.get(key)
    }
    inner = then.after(seconds, needs, home)
    levels = {k: min(FULL, max(0, edits.get(f"need_{k}", v))) for k, v in inner.levels.items()}
    mood, word = inner.mood, _word_in(note)
    if exact and word and word != affect.word_for(then.mood):
        mood = MOODS[word]
    if edits.keys() & _MOODS:
        mood = Pad(*(edits.get(key, now) for key, now in zip(_MOODS, mood, strict=True))).bounded()
    return StoredState(replace(inner, levels=levels, mood=mood), counted)


def faults(note: Note, needs: Sequence[Need], language: Language) -> list[Message]:
    """Of the owner's edits, those that cannot be obeyed."""
    ranges = dict.fromkeys(_MOODS, (-1.0, 1.0)) | {f"need_{one.name}": (0, FULL) for one in needs}
    found = [
        Message("inner.number", name=key, typed=typed[:40], least=f"{least:g}", most=f"{most:g}")
        for key, (least, most) in ranges.items()
        if (typed := note.get(key)) and not least <= number(note, key, math.nan) <= most
    ]
    if (typed := note.get("mood")) and not _word_in(note):
        known = ", ".join(say(f"mood.{word}", language) for word in MOODS)
        found.append(Message("inner.mood", typed=typed[:40], known=known))
    return found


def written(
    note: Note,
    stored: StoredState,
    now: datetime,
    needs: Sequence[Need],
    language: Language,
    more: properties.Changes,
) -> str:
    inner = stored.inner
    exact = {
        "at": now.timestamp(),
        "levels": inner.levels,
        "mood": inner.mood._asdict(),
        "emotions": {name: value for name, value in inner.emotions.items() if value > _FAINTEST},
        "habits": {name: value for name, value in inner.habits.items() if value > _FAINTEST},
        "fed_by": {need.name: sorted(need.satisfied_by) for need in needs},
        "counted": " ".join(stored.counted),
        # For the plugin, which may be in another time zone, and has no table of emotions.
        "offset": int((now.utcoffset() or timedelta()).total_seconds()),
        "stir": [round(part, 3) for part in affect.blend(inner.emotions)],
        "word": affect.word_for(inner.mood),
    }
    comment = f"%% exact {json.dumps(exact, separators=(',', ':'))} %%"
    gone = dict.fromkeys(key for key in note.properties if key.startswith("need_"))
    changes: properties.Changes = {
        **({} if "agent_format" in note.properties else {"agent_format": FORMAT}),
        **gone,
        **_shown(inner),
        "mood": say(f"mood.{affect.word_for(inner.mood)}", language),
        "agent_emotion": say(f"emotion.{inner.strongest}", language) if inner.strongest else None,
        **more,
    }
    body = f"{_EXACT.sub('', note.body).rstrip()}\n\n{comment}\n"
    return properties.splice(properties.with_body(note.text, body), changes)


def _renamed(fed_by: dict[str, list[str]], needs: Sequence[Need]) -> dict[str, str]:
    """From old names to new. A need that comes as one with the same receipts goes is that need."""
    found: dict[str, str] = {}
    gone = sorted(fed_by.keys() - {need.name for need in needs})
    for need in (need for need in needs if need.name not in fed_by):
        same = (old for old in gone if old not in found and set(fed_by[old]) == need.satisfied_by)
        if old := next(same, ""):
            found[old] = need.name
    return found


def _shown(inner: Inner) -> dict[str, float]:
    levels = {f"need_{name}": level for name, level in inner.levels.items()}
    values = levels | dict(zip(_MOODS, inner.mood.bounded(), strict=True))
    return {key: round(value, 2) + 0.0 for key, value in values.items()}


def _word_in(note: Note) -> str:
    typed = normalised(note.get("mood"))
    spelled = ((word, say(f"mood.{word}", one)) for word in MOODS for one in LANGUAGES)
    return next((word for word, text in spelled if normalised(text) == typed), "")


def _numbers(values: dict[str, float]) -> dict[str, float]:
    if not all(0 <= abs(value) < 1e6 for value in values.values()):
        raise ValueError("not a number")
    return values
