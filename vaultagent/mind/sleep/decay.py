"""The parts of a sleep that are only arithmetic: slow drift, forgetting, and a plain digest."""

import re
from collections.abc import Sequence
from datetime import timedelta
from statistics import fmean

from vaultagent.mind.character import need_notes
from vaultagent.mind.character.identity import PERSONALITY, drift
from vaultagent.mind.memory.episodes import Episode, made_from
from vaultagent.mind.sleep.plan import SleepPlan
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.psyche import affect, needs, remembering
from vaultagent.psyche.affect import Pad
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import ARCHIVE, CONCEPTS, LESSONS
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import number

_MOST_FORGOTTEN = 1_000


def drift_slowly(kit: Kit, plan: SleepPlan) -> None:
    """Drift mood and needs toward the last day's beats, beside the owner's own values."""
    now, since = kit.inner_state.now(), kit.owner_time.wall() - timedelta(days=1)
    lived = [beat for time, beat in kit.inner_state.beats_since(since.date()) if time >= since]
    moods = [*(beat.mood for beat in lived), now.inner.mood.bounded()]
    mood = Pad(*map(fmean, zip(*moods, strict=True)))
    if personality := unscreened(kit.notes).read(PERSONALITY):
        old = Pad(*(drift(personality, part) for part in Pad._fields))
        new = affect.drifted(old, affect.baseline(now.traits), mood)
        for part, value in new._asdict().items():
            plan.of(PERSONALITY).values[f"agent_drift_{part}"] = round(value, 3) or None
    found = {need.name: need for need in now.needs}
    for note in kit.inner_state.need_notes.folder.notes():
        if need := found.get(name := need_notes.name_of(note)):
            levels = [beat.levels[name] for beat in lived if name in beat.levels]
            level = fmean([now.inner.levels[name], *levels])
            moved = needs.matured(number(note, "agent_drift"), need.setpoint, level)
            plan.of(note.path).values["agent_drift"] = round(moved, 2) or None


def archive_faded(kit: Kit, everything: Sequence[Episode], plan: SleepPlan) -> None:
    """Move faded episodes to the archive, which is written first. Links to them follow."""
    today = kit.owner_time.today()
    faded = [
        one
        for one in everything
        if one.tag and one.day and not one.is_owners
        if remembering.has_faded(
            one.salience, one.tag.recalls, (today - (one.tag.recalled or one.day)).days
        )
    ][:_MOST_FORGOTTEN]
    moves = {}
    for one in faded:
        archive = f"{ARCHIVE}/Episodes/{one.day}"
        plan.of(f"{archive}.md", "").lines.append(one.line)
        plan.of(one.path).swaps[one.line] = ""
        moves[f"[[{one.path.removesuffix('.md')}#^{one.id}"] = f"[[{archive}#^{one.id}"
    vault = unscreened(kit.notes)
    citing = [*vault.walk(LESSONS).files, *vault.walk(CONCEPTS).files] if faded else []
    for note in filter(None, map(vault.read, citing)):
        for line in note.body.split("\n"):
            if (moved := _relinked(line, moves)) != line:
                plan.of(note.path).swaps[line] = moved
    for change in plan.changes.values():
        change.lines = [_relinked(line, moves) for line in change.lines]
    plan.count("forgotten", len(faded))


def digest_of(kit: Kit, new: Sequence[Episode]) -> str:
    """The journal's entry when no model writes one."""
    first = sorted(new, key=lambda one: -one.salience)[:3]
    quoted = " · ".join(shortened(without_markup(one.text), 120) for one in first)
    kept = sum(one.is_owners for one in new)
    told = kit.say("sleep.digest", count=len(new), kept=kept, first=quoted)
    return inert_line(told) + made_from(first)


def _relinked(line: str, moves: dict[str, str]) -> str:
    return re.sub(r"\[\[[^\]|]+", lambda link: moves.get(link[0], link[0]), line)
