"""Study: a new source is connected to older notes, in one line of Agent/Memory/Reading."""

from datetime import timedelta
from functools import partial

from vaultagent.library.notes import headings
from vaultagent.library.notes.catalog import Catalog, first_id
from vaultagent.mind.beat import tallies
from vaultagent.mind.beat.ask_model import BeatModel, Thought, as_shown
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.search.filters import Filters
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import clipped
from vaultagent.vault.folders.day_notes import append_to_day
from vaultagent.vault.layout import AGENT, EPISODES, LESSONS, READING
from vaultagent.vault.markup import block_ids
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import Note

FRESH_DAYS = 7  # a source that is still unread then is left so

_MOST_FRESH = 40
_LINKED = "links"  # ends the id of a line that does not count as having read its source
_SETTLING_SECONDS = 600  # the owner may still be adding their note to it


class _Study(Thought):
    thought: str
    intention: str = ""


def fresh_sources(kit: Kit, catalog: Catalog, newest_too: bool) -> list[Note]:
    """The last days' sources that a model may see, the newest first."""
    since, now = (kit.owner_time.today() - timedelta(FRESH_DAYS), kit.owner_time.now().timestamp())
    found = []
    for path in catalog.created_since(since)[:_MOST_FRESH]:
        stamp, note = kit.vault.stamp(path), kit.notes.peek(path)
        age = now - stamp.mtime_ns / 1e9 if stamp else 0
        settled = newest_too or abs(age) > _SETTLING_SECONDS
        if note and (settled or _was_only_cited(kit, note)) and gist_of(note):
            found.append(note)
    return found


def _was_only_cited(kit: Kit, note: Note) -> bool:
    """An id for a citation makes the file new, though the owner is not writing in it."""
    return bool(block_ids.given_in(note.text)) and kit.writer.wrote(note)


def options(kit: Kit, sources: list[Note]) -> list[Option]:
    days = kit.owner_time.last_days(FRESH_DAYS + 1) if sources else []
    done = {mark for day in days for mark in tallies.studied(kit, day)}
    if not (unread := [note for note in sources if first_id(note) not in done]):
        return []
    study, connect = partial(_study, kit, unread[0]), partial(_connect, kit, unread[0])
    unlinked = (note for note in unread if first_id(note) + _LINKED not in done)
    link = next((partial(_connect, kit, note, _LINKED) for note in unlinked), None)
    return [Option("study", unread[0].path, study, connect, while_model_is_down=link)]


def lately(kit: Kit, days: int) -> list[str]:
    """The reading lines of the last days that a model may see, the newest first."""
    paths = (f"{READING}/{day}.md" for day in kit.owner_time.last_days(days))
    shared = filter(None, map(kit.notes.peek, paths))
    return [line for note in shared for line in reversed(note.body.split("\n")) if line[:2] == "- "]


def gist_of(note: Note) -> str:
    parts = (headings.text_of(note.body, name) for name in ("summary", "your_note", "key_points"))
    text = " ".join(filter(None, (without_markup(part[:3000]) for part in parts)))
    return f"{note.get('title') or note.stem}. {text}" if text else ""


def _study(kit: Kit, note: Note, beat_model: BeatModel) -> Done:
    filters = Filters(without=(AGENT, kit.vault.inbox, note.path, f"{note.path[:-3]}.canvas"))
    hits = kit.recall.find(gist_of(note)[:400], filters, 12)
    older = list({hit.path: hit for hit in reversed(hits)}.values())[::-1][:3]
    shown = [f"{link_or_name(note.path)}\n{clipped(gist_of(note), 1600)}"]
    if (owners := without_markup(headings.text_of(note.body, "your_note"))) not in shown[0]:
        shown.append(f"{kit.prompt('owners_note')}\n{as_shown(kit, owners)}")
    shown += [
        f"{link_or_name(hit.path)}\n{clipped(without_markup(hit.text), 400)}" for hit in older
    ]
    own = kit.recall.find(gist_of(note)[:400], Filters((EPISODES, LESSONS), first_hand=True), 2)
    kit.recall.used(own)
    shown += [f"{link_or_name(hit.path)}\n{clipped(without_markup(hit.text), 200)}" for hit in own]
    study = beat_model.ask(kit.prompt("beat_study"), "\n\n".join(shown), _Study, outside=True)
    told = _keep(kit, note, beat_model.line(study.thought))
    if path := kit.intentions.add(study.intention, first_id(note), outside=True):
        told += f" {kit.say('did.intended', link=link_or_name(path))}"
    return Done(told)


def _connect(kit: Kit, note: Note, mark: str = "") -> Done:
    links = ", ".join(link_or_name(one.path) for one in kit.index.related_to(note.path).notes)
    thought = kit.say("beat.goes_with", links=links) if links else ""
    return Done(_keep(kit, note, thought, mark))


def _keep(kit: Kit, note: Note, thought: str, mark: str = "") -> str:
    """Add a source's line to the day's reading. With no thought, it earns nothing."""
    link, wall = link_or_name(note.path), kit.owner_time.wall()
    line = f"- {wall:%H:%M} {link}: {thought or kit.say('beat.stands_alone')}"
    line += f" ^x-{first_id(note)}{mark}"
    path = append_to_day(kit.writer, READING, wall.date(), line, "beat")
    kit.inner_state.learn(f"study {first_id(note)}", thought, Appraisal(0.7, 0.1, "self"))
    return kit.say("beat.linked" if mark else "beat.studied", link=link, where=link_or_name(path))
