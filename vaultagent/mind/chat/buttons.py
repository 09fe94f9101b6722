"""What the buttons under a message do. Each is a command with the id of what it acts on."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from vaultagent.core.cache import digest
from vaultagent.core.wording import Message
from vaultagent.library.captures.capture import Extra
from vaultagent.library.intake.queue import Queue
from vaultagent.library.intake.submit import Intake
from vaultagent.library.notes.catalog import first_id
from vaultagent.library.views import view_files
from vaultagent.library.views.view_files import ViewFiles
from vaultagent.mind.chat.arrivals import Arrivals, SavedArrival
from vaultagent.mind.chat.awaited import AwaitedSources
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import call_checksum
from vaultagent.vault import names
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_SNOOZE = timedelta(hours=1)
_GONE = Message("button.gone")


class Buttons:
    def __init__(
        self,
        kit: Kit,
        queue: Queue,
        intake: Intake,
        arrivals: Arrivals,
        awaited_sources: AwaitedSources,
    ) -> None:
        self._kit = kit
        self._queue = queue
        self._intake = intake
        self._arrivals = arrivals
        self._awaited_sources = awaited_sources
        self.actions: dict[str, Callable[[str, SavedArrival], Message | None]] = {
            "retry": self._retry,
            "canvas": partial(self._make, "canvas"),
            "story": partial(self._make, "story"),
            "approve": partial(self._decide, True),
            "refuse": partial(self._decide, False),
            "done": partial(self._put_off, None),
            "snooze": partial(self._put_off, _SNOOZE),
        }

    def press(self, name: str, about: str, saved: SavedArrival) -> str:
        """The answer as safe Markdown, if it needs one."""
        with self._kit.writer.turn():
            answer = self.actions[name](about, saved)
        return inert_line(answer.render(self._kit.language)) if answer else ""

    def _retry(self, about: str, saved: SavedArrival) -> Message | None:
        """A source, a message that came in, or one that may not have gone out."""
        notes = [*self._arrivals.folder.notes(), *self._kit.outbox.folder.notes()]
        paths = [note.path for note in notes if key_of(note) == about]
        entries = [entry for entry in self._queue.scan() if entry.id == about]
        for path in [*paths, *(entry.path for entry in entries if entry.stuck)]:
            self._kit.writer.set_properties(path, {"retry": True}, saved.key)
        if entries:
            self._awaited_sources.expect(about, saved)
        return None if paths or entries else _GONE

    def _make(self, extra: Extra, about: str, saved: SavedArrival) -> Message:
        kit, path = self._kit, self._intake.own_note(about) if about else saved.about
        if not path or not (note := kit.vault.read(path)):
            return _GONE
        if not note.get("agent_kind") or not names.within(path, kit.vault.library):
            return Message("button.not_a_source")
        ViewFiles(kit.vault, kit.writer).add(note, first_id(note), [extra])
        private = kit.vault.is_withheld(note)
        return Message(
            "chat.kept" if private else "button.made", path=view_files.path_of(path, extra)
        )

    def _decide(self, approved: bool, about: str, saved: SavedArrival) -> Message:
        note = _found(self._kit.proposals.open(), call_checksum, about)
        if note is None:
            return _GONE
        if approved:
            self._kit.proposals.tick(note)
        else:
            self._kit.writer.delete(note, saved.key)
        return Message("button.approved" if approved else "button.refused")

    def _put_off(self, span: timedelta | None, about: str, saved: SavedArrival) -> Message:
        kit = self._kit
        note = _found(kit.agenda.folder.notes(), lambda one: digest(one.path), about)
        if note is None:
            return _GONE
        until = saved.sent + span if span else None
        kit.agenda.snooze(note.path, until, saved.key)
        if until:
            return Message("button.snoozed", time=kit.owner_time.formatted(until, kit.language))
        return Message("button.noted")


def _found(notes: list[Note], id_of: Callable[[Note], str], wanted: str) -> Note | None:
    return next((note for note in notes if id_of(note) == wanted), None)
