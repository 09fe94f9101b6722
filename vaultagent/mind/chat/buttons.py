"""What the buttons under a message do. Each is a command with the id of what it acts on."""

from collections.abc import Callable
from dataclasses import dataclass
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
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.vault import names
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_GONE = Message("button.gone")


@dataclass
class Buttons(Bookkeeper):
    _kit: Kit
    _queue: Queue
    _intake: Intake
    _arrivals: Arrivals
    _awaited_sources: AwaitedSources

    def press(self, name: str, about: str, saved: SavedArrival) -> str:
        """The answer as safe Markdown, if it needs one."""
        with self._writer.turn():
            answer = BUTTONS[name](self, about, saved)
        return inert_line(answer.render(self._language)) if answer else ""

    def retry(self, about: str, saved: SavedArrival) -> Message | None:
        """Try again a source, a message that came in, or one that may not have gone out."""
        notes = [*self._arrivals.folder.notes(), *self._kit.outbox.folder.notes()]
        paths = [note.path for note in notes if key_of(note) == about]
        entries = [entry for entry in self._queue.scan() if entry.id == about]
        for path in [*paths, *(entry.path for entry in entries if entry.stuck)]:
            self._writer.set_properties(path, {"retry": True}, saved.key)
        if entries:
            self._awaited_sources.expect(about, saved)
        return None if paths or entries else _GONE

    def make(self, about: str, saved: SavedArrival, extra: Extra) -> Message:
        path = self._intake.own_note(about) if about else saved.about
        if not path or not (note := self._vault.read(path)):
            return _GONE
        if not note.get("agent_kind") or not names.within(path, self._vault.library):
            return Message("button.not_a_source")
        ViewFiles(self._vault, self._writer).add(note, first_id(note), [extra])
        if self._vault.privacy.is_withheld(note):
            return Message("chat.kept")
        return Message("button.made", path=view_files.path_of(path, extra))

    def decide(self, about: str, saved: SavedArrival, approved: bool) -> Message:
        note = _found(self._kit.proposals.open(), call_checksum, about)
        if note is None:
            return _GONE
        if approved:
            self._kit.proposals.tick(note)
        else:
            self._writer.delete(note, saved.key)
        return Message("button.approved" if approved else "button.refused")

    def put_off(self, about: str, saved: SavedArrival, span: timedelta | None) -> Message:
        note = _found(self._kit.agenda.folder.notes(), lambda one: digest(one.path), about)
        if note is None:
            return _GONE
        until = saved.sent + span if span else None
        self._kit.agenda.snooze(note.path, until, saved.key)
        if not until:
            return Message("button.noted")
        time = self._owner_time.formatted(until, self._language)
        return Message("button.snoozed", time=time)


# By the name of the command. A button's label is the sentence button.<name>.
BUTTONS: dict[str, Callable[[Buttons, str, SavedArrival], Message | None]] = {
    "retry": Buttons.retry,
    "canvas": partial(Buttons.make, extra="canvas"),
    "story": partial(Buttons.make, extra="story"),
    "approve": partial(Buttons.decide, approved=True),
    "refuse": partial(Buttons.decide, approved=False),
    "done": partial(Buttons.put_off, span=None),
    "snooze": partial(Buttons.put_off, span=timedelta(hours=1)),
}


def _found(notes: list[Note], id_of: Callable[[Note], str], wanted: str) -> Note | None:
    return next((note for note in notes if id_of(note) == wanted), None)
