"""Upkeep of the agent's own notes, with no model: broken links, duplicates, stale entries."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial

from vaultagent.core.errors import Failure
from vaultagent.library.intake.inbox import free_path
from vaultagent.library.notes import headings
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.memory import episodes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.vault.layout import AGENT, ARCHIVE, CONCEPTS, EPISODES, LESSONS, NOTES
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note

# Only a link with a folder in it, as the agent writes them. A bare one may be a note yet to come.
_LINK = re.compile(
    r"(?<![!\\])\[\[([^\[\]|#\n]+/([^\[\]|#/\n]+))(#[^\[\]|\n]*)?(\|[^\[\]\n]*)?\]\]"
)
_EPISODE_FOLDERS = (EPISODES, f"{ARCHIVE}/Episodes")
# A concept's embed, which is a line of its own, or a lesson's link, which has a date for its label.
_CITATION = re.compile(
    rf"(?P<embed>(?<!\n)\n*+^!)?\[\[(?P<path>(?:{'|'.join(_EPISODE_FOLDERS)})/[^\[\]|#\n]+)"
    r"(?:#\^(?P<id>[\w-]+))?(?(embed)\]\]$|(?:\|(?P<label>[^\[\]\n]*))?\]\])",
    re.MULTILINE,
)
_NOTES_A_DAY = 200
_AT_ONCE = 20
_STALE = timedelta(days=14)


@dataclass(frozen=True)
class _Chore:
    kind: str
    path: str
    do: Callable[[], bool]


class Upkeep:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._vault = unscreened(kit.notes)
        self._chores: list[_Chore] = []
        self._surveyed: date | None = None

    def options(self, afresh: bool) -> list[Option]:
        today = self._kit.owner_time.today()
        if self._surveyed != today or afresh:
            self._surveyed = today
            self._chores = [*self._stale(), *self._duplicates(today), *self._broken(today)]
        return [Option("upkeep", "", None, self._do, len(self._chores) / 5)] if self._chores else []

    def _do(self) -> Done:
        kit, done = self._kit, []
        chores, self._chores = self._chores[:_AT_ONCE], self._chores[_AT_ONCE:]
        for chore in chores:
            with suppress(Failure):
                if chore.do():
                    there = kit.vault.stamp(chore.path)
                    named = link_or_name(chore.path) if there else inert_line(chore.path)
                    done.append(kit.say(f"upkeep.{chore.kind}", link=named))
        if done:
            felt = Appraisal(congruence=0.2, agency="self")
            kit.inner_state.record_receipt(f"upkeep {kit.owner_time.now()}", "upkeep", felt=felt)
        return Done(" ".join(done) or kit.say("upkeep.nothing"))

    def _stale(self) -> Iterator[_Chore]:
        """Archive proposals and the agent's own reminders, some time after they are done."""
        kit = self._kit
        made = [note for note in kit.agenda.folder.notes() if note.get("agent_item")]
        for note in [*made, *kit.proposals.folder.notes()]:
            stamp, due = kit.vault.stamp(note.path), kit.agenda.due(note)
            ended = max(stamp.mtime_ns / 1e9 if stamp else 0, due.timestamp() if due else 0)
            over = note.get("agent_status") == "done" and not note.get("agent_snoozed")
            old = kit.owner_time.now().timestamp() - ended > _STALE.total_seconds()
            if stamp and over and old and not self._vault.privacy.is_withheld(note):
                to = free_path(kit.vault, ARCHIVE + note.path.removeprefix(AGENT))
                move = partial(kit.writer.move, note.path, to, stamp, "beat")
                yield _Chore("stale", note.path, move)

    def _duplicates(self, today: date) -> Iterator[_Chore]:
        """Drop repeated episodes within each day. The same on two days may be two events."""
        paths = (f"{EPISODES}/{today - timedelta(back)}.md" for back in range(_STALE.days))
        return self._edits("duplicates", paths, _without_repeats)

    def _broken(self, today: date) -> Iterator[_Chore]:
        """Mend broken links. A large library is gone through over several days."""
        vault = self._vault
        listed = [*vault.walk(NOTES).files, *vault.walk(vault.library, [vault.attachments]).files]
        listed += [*vault.walk(LESSONS).files, *vault.walk(CONCEPTS).files]
        notes = sorted(path for path in listed if path.endswith(".md"))
        days = len(notes) // _NOTES_A_DAY + 1
        return self._edits("links", iter(notes[today.toordinal() % days :: days]), self._relinked)

    def _edits(
        self, kind: str, paths: Iterator[str], change: Callable[[Note], str]
    ) -> Iterator[_Chore]:
        for path in paths:
            with suppress(Failure, OSError):
                if (note := self._vault.read(path)) and change(note) != note.text:
                    yield _Chore(kind, path, partial(self._kit.writer.edit, path, change, "beat"))

    def _relinked(self, note: Note) -> str:
        """A link follows a note that has moved. One to a deleted note leaves the Related list."""
        if note.path.startswith((f"{LESSONS}/", f"{CONCEPTS}/")):
            return self._recited(note)
        if note.path.startswith(f"{NOTES}/"):
            mended = _LINK.sub(lambda link: self._followed(link) or link[0], note.text)
            return mended if mended != note.text and self._kit.writer.wrote(note) else note.text
        old, lines = headings.text_of(note.body, "related"), []
        for line in old.split("\n"):
            link = _LINK.fullmatch(line, 2)
            own = link and line.startswith("- ") and link[4] == f"|{link[2]}"
            if not (own and link):
                lines.append(line)
            elif followed := self._followed(link):
                lines.append(f"- {followed}")
        if (new := "\n".join(lines)) == old or note.problem:
            return note.text
        return properties.with_body(note.text, headings.put(note.body, "related", new, "en"))

    def _recited(self, note: Note) -> str:
        """A link follows its episode's id. If that is gone, the embed goes and the lesson stays."""
        vault = self._vault
        read = cache(vault.read)
        listings = cache(lambda: [vault.walk(folder) for folder in _EPISODE_FOLDERS])

        def holds(path: str, block: str | None) -> bool:
            return bool((there := read(path)) and (not block or f"^{block}" in there.text))

        def mended(link: re.Match[str]) -> str:
            path, block = link["path"].removesuffix(".md"), link["id"]
            if holds(f"{path}.md", block) or any(one.unavailable for one in listings()):
                return link[0]
            others = (one for listing in listings() for one in listing.files if one.endswith(".md"))
            if moved := block and next((one for one in others if holds(one, block)), ""):
                linkable = markdown.can_link(moved) and not vault.privacy.is_private(moved)
                return link[0].replace(path, moved.removesuffix(".md"), 1) if linkable else link[0]
            return "" if link["embed"] else link["label"] or path.rpartition("/")[2]

        return properties.with_body(note.text, _CITATION.sub(mended, note.body))

    def _followed(self, link: re.Match[str]) -> str:
        """The link to where its note is now. Empty if the note is nowhere."""
        vault, index = self._vault, self._kit.index
        folder = link[1].rpartition("/")[0]
        there = vault.names_in(folder) if ".." not in folder.split("/") else None
        if there is None or {f"{link[2]}.md".casefold(), link[2].casefold()} & there:
            return link[0]
        index.sweep(lambda _: None)
        moved = index.resolve(link[2], with_private=True)
        private = moved and vault.privacy.is_private(moved)
        if moved and (private or index.resolve(link[1]) or not markdown.can_link(moved)):
            return link[0]
        return f"[[{moved.removesuffix('.md')}{link[3] or ''}{link[4] or ''}]]" if moved else ""


def _without_repeats(note: Note) -> str:
    """A day's episodes, less the agent's own that repeat the same words in the same minute."""
    seen, gone, lines = set(), set(), note.text.split("\n")
    for one in episodes.of(note):
        if (one.time, one.words) in seen and not one.is_owners:
            at = one.number - 1
            gone |= {at} if lines[at - 1] or any(lines[at + 1 : at + 2]) else {at, at - 1}
        seen.add((one.time, one.words))
    return "\n".join(line for at, line in enumerate(lines) if at not in gone)
