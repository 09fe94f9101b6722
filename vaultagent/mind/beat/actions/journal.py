"""Agent/Journal: the agent's own reflections, within a daily budget. They feed no need."""

import re
from functools import partial

from vaultagent.mind.beat import tallies
from vaultagent.mind.beat.actions import study
from vaultagent.mind.beat.ask_model import BeatModel, Thought
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.cut import clipped
from vaultagent.vault.folders.day_notes import append_to_day
from vaultagent.vault.layout import EPISODES, JOURNAL
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import EPISODE_TAG
from vaultagent.vault.privacy import sources_read

_LOOK_BACK = 4  # days


class _Entry(Thought):
    entry: str


def options(kit: Kit, ruminating: bool) -> list[Option]:
    """The option to write an entry, while the day's budget lasts."""
    budget = kit.vault.settings.daily_journal_entries
    budget //= 2 if ruminating else 1
    counts = [tallies.journal_entries(kit, day) for day in kit.owner_time.last_days(_LOOK_BACK)]
    if counts[0] >= budget:
        return []
    waited = next((back for back, count in enumerate(counts) if count), _LOOK_BACK)
    return [Option("journal", "", partial(_write, kit), None, waited, wakes=False)]


def lived(kit: Kit) -> str:
    """What the agent has read and been told lately. Its journal would feed on itself."""
    paths = (f"{EPISODES}/{day}.md" for day in kit.owner_time.last_days(2))
    days = filter(None, map(kit.notes.peek, paths))
    told = [line for note in days for line in reversed(tallies.DAY_LINE.findall(note.body))]
    latest = [*study.lately(kit, 2)[:4], *told[:6]]
    sources_read.saw_records("\n".join(latest))
    lines = (re.sub(r" \^\w-\w+$", "", EPISODE_TAG.sub("", line)) for line in latest)
    return "\n".join(clipped(line, 360) for line in lines)


def _write(kit: Kit, beat_model: BeatModel) -> Done:
    material = lived(kit)
    entry = beat_model.ask(kit.prompt("beat_journal"), material, _Entry, bool(material)).entry
    wall, mark = kit.owner_time.wall(), "x" if beat_model.turn.outside else "r"
    words = beat_model.line(entry, 1500) or "—"
    line = f"- {wall:%H:%M} {words} ^{mark}-{beat_model.turn.key[:10]}"
    path = append_to_day(kit.writer, JOURNAL, wall.date(), line, "beat")
    kit.inner_state.record_receipt(f"journal {beat_model.turn.key}")
    return Done(kit.say("beat.journalled", link=link_or_name(path)))
