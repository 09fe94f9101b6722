"""Agent/Seeds: topics with no deliverable, which gather thoughts until they ripen or go dormant."""

from datetime import timedelta
from functools import lru_cache, partial

from vaultagent.core import backoff
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.mind.beat import dated_lines
from vaultagent.mind.beat.actions.study import gist_of
from vaultagent.mind.beat.ask_model import BeatModel, Thought
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.tasks.research import gather
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.unscreened import unscreened
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.search.filters import Filters
from vaultagent.search.passages import without_markup
from vaultagent.text import terms
from vaultagent.text.cut import clipped, in_parts
from vaultagent.text.words import language_of
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import AGENT, SEEDS
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import Note, number

_LONGEST_DAYS = 32
_VISITS_TO_RIPEN = 3
_DRY_VISITS = 3  # in a row, with nothing new to link
_LINKS = 3
_PART_CHARACTERS = 1_000
_NEW = 99  # days that a seed which was just planted or edited counts as having waited


class _Visit(Thought):
    thought: str
    ripe_title: str = ""
    ripe_note: str = ""


class Seeds:
    def __init__(self, kit: Kit, clock: Clock) -> None:
        self.folder = NoteFolder(unscreened(kit.notes), SEEDS, clock)
        self._kit = kit

    def options(self, sources: list[Note], wait_for_quiet: bool) -> list[Option]:
        found = []
        for note in self.folder.notes():
            held = note.ticked("draft") or not self._kit.notes.shared(note)
            typing = wait_for_quiet and self.folder.until_quiet(note.path)
            if held or typing or not dated_lines.topic_of(note):
                continue
            unlinked = {one.path: gist_of(one) for one in sources if not _links_to(note, one.path)}
            arrived = {path: gist for path, gist in unlinked.items() if _is_about(note, gist)}
            if (waited := self._waited(note, bool(arrived))) is None:
                continue
            tend, near = partial(self._tend, note, arrived), partial(self._gather, note, arrived)
            link = partial(self._link, note, arrived)
            found.append(Option("seed", note.path, tend, near, waited, while_model_is_down=link))
            if _count(note, "agent_visits"):
                deeper = partial(self._tend, note, arrived, research=True)
                found.append(Option("research", note.path, deeper, None, waited))
        return found

    def _waited(self, note: Note, arrived: bool) -> float | None:
        """For how many days a seed has been due. None if it is not due."""
        owner_time, status = self._kit.owner_time, note.get("agent_status").lower()
        if note.get("agent_read") != digest(dated_lines.topic_of(note)):
            return _NEW
        if status == "ripe" or (status == "dormant" and not arrived):
            return None
        due = owner_time.read(note.get("agent_next")) or owner_time.now()
        days = (owner_time.now() - due) / timedelta(days=1)
        return max(days, 0) if days >= 0 or days < -2 * _LONGEST_DAYS or arrived else None

    def _material(self, note: Note, arrived: dict[str, str]) -> dict[str, str]:
        """By path, excerpts of the notes on a seed's topic that it has no link to yet."""
        filters = Filters(without=(AGENT, self._kit.vault.inbox))
        found = dict(arrived)
        find = partial(self._kit.index.find, filters=filters, limit=20, embed_first=False)
        for hit in found_for(dated_lines.topic_of(note), find):
            if hit.kind != "canvas" and not _links_to(note, hit.path):
                found.setdefault(hit.path, f"{hit.title}. {without_markup(hit.text)}")
        return found

    def _near(self, note: Note, arrived: dict[str, str]) -> list[str]:
        material = self._material(note, arrived)
        near = [path for path, text in material.items() if _is_about(note, text)]
        return list(dict.fromkeys([*arrived, *near[:_LINKS]]))

    def _gather(self, note: Note, arrived: dict[str, str]) -> Done:
        return self._visited(note, "", self._near(note, arrived), outside=False)

    def _link(self, note: Note, arrived: dict[str, str]) -> Done | None:
        """Add links while the model is down: daily, or as sources come. The seed stays due."""
        kit = self._kit
        linked_today = f"- {kit.owner_time.today()} " in note.body
        if not (links := list(arrived) if linked_today else self._near(note, arrived)):
            return None
        line = kit.say("beat.goes_with", links=", ".join(map(link_or_name, links)))
        dated_lines.add(kit, note, line, False, {"agent_status": "growing", "agent_next": None})
        kit.inner_state.learn(f"seed {note.path} {digest(*links)}", links)
        return Done(kit.say("beat.linked", link=link_or_name(note.path)))

    def _tend(
        self, note: Note, arrived: dict[str, str], beat_model: BeatModel, research: bool = False
    ) -> Done:
        kit, topic = self._kit, dated_lines.shown_topic(self._kit, note)
        material = list(self._material(note, arrived).items())[:_LINKS]
        excerpts = (f"{link_or_name(path)}\n{clipped(text, 450)}" for path, text in material)
        found = "\n\n".join(excerpts)
        if research:
            found = gather(beat_model.turn, beat_model.model, "", topic)
        may_ripen = _count(note, "agent_visits") + 1 >= _VISITS_TO_RIPEN
        parts = ("beat_seed", "beat_ripe" if may_ripen else "beat_unripe")
        task = " ".join(kit.prompt(part) for part in parts)
        outside = bool(found) or note.holds_outside_text
        shown = f"{dated_lines.shown(kit, note)}\n\n{found}".strip()
        visit = beat_model.ask(task, shown, _Visit, outside)
        cited = [path for path in kit.linked(visit.thought).paths if not _links_to(note, path)]
        ripe_note = ""
        if may_ripen and visit.ripe_note.strip():
            lead = kit.say("beat.grown_from", link=link_or_name(note.path))
            ripe = kit.cited(visit.ripe_note, top_heading=2, seen=beat_model.turn.seen)
            body = f"{lead}\n\n{ripe.markdown}"
            key = digest(note.path, note.get("agent_visits"))
            title = visit.ripe_title or note.stem
            ripe_note = agent_notes.write(kit, title, body, key, beat_model.turn.outside)
        links = list(dict.fromkeys([*arrived, *cited]))
        thought = beat_model.line(visit.thought)
        return self._visited(note, thought, links, beat_model.turn.outside, ripe_note)

    def _visited(
        self, note: Note, thought: str, links: list[str], outside: bool, ripe_note: str = ""
    ) -> Done:
        kit, read = self._kit, digest(dated_lines.topic_of(note))
        visits = _count(note, "agent_visits") + 1
        dry = 0 if links or note.get("agent_read") != read else _count(note, "agent_dry") + 1
        status = "ripe" if ripe_note else "dormant" if dry >= _DRY_VISITS else "growing"
        days = backoff.doubled(1, _LONGEST_DAYS, visits - 1)
        following = kit.owner_time.now() + timedelta(days=days)
        parts = [thought]
        if unnamed := [link_or_name(path) for path in links if path[:-3] not in thought]:
            parts.append(kit.say("beat.goes_with", links=", ".join(unnamed)))
        parts += [kit.say("beat.ripened", link=link_or_name(ripe_note))] if ripe_note else []
        changes: properties.Changes = {
            "agent_status": status,
            "agent_next": kit.owner_time.stored(following) if status == "growing" else None,
            "agent_visits": visits,
            "agent_dry": dry or None,
            "agent_read": read,
        }
        dated_lines.add(kit, note, " ".join(filter(None, parts)), outside, changes)
        key = f"seed {note.path} {visits}"
        if ripe_note:
            felt = Appraisal(0.6, 0.6, "self")
            kit.inner_state.record_receipt(key, "learned", "finished", felt=felt)
        else:
            kit.inner_state.learn(key, links)
        return Done(kit.say(f"beat.seed_{status}", link=link_or_name(note.path)))


def _count(note: Note, key: str) -> int:
    return max(0, int(number(note, key)))


def _links_to(seed: Note, path: str) -> bool:
    """Match by name alone, which Obsidian keeps when a note is moved or a link is shortened."""
    name = path.rpartition("/")[2].removesuffix(".md")
    named = any(f"{before}{name}{after}" in seed.body for before in "[/" for after in "]|#")
    return named or link_or_name(path) in seed.body


def _is_about(seed: Note, text: str) -> bool:
    """The text has half of the words of one part of the topic, or three of them."""
    held = set(terms.terms(text, language_of(text)))
    return any(
        len(wanted & held) >= max(1, min(3, len(wanted) // 2 + (len(wanted) > 2)))
        for wanted in _words_by_part(dated_lines.topic_of(seed))
    )


@lru_cache(maxsize=64)
def _words_by_part(topic: str) -> list[set[str]]:
    language = language_of(topic)
    return [set(terms.terms(part, language)) for part in in_parts(topic, _PART_CHARACTERS)]
