"""The agent's needs and mood as they are now, and the one way in which events change them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.wording import Language, Message, say, sentences
from vaultagent.insight import beats
from vaultagent.insight.beats import Beat
from vaultagent.mind.character import state_note
from vaultagent.mind.character.identity import PERSONALITY, Identity, drift
from vaultagent.mind.character.need_notes import NeedNotes
from vaultagent.mind.character.state_note import StoredState
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.psyche import affect, needs
from vaultagent.psyche.affect import Pad
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.inner import Inner
from vaultagent.psyche.needs import Need, Receipt
from vaultagent.vault import names, shipped
from vaultagent.vault.folders.day_notes import add_to_log
from vaultagent.vault.layout import AGENT, STATE
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note
from vaultagent.vault.owner_time import OwnerTime
from vaultagent.vault.places import Places
from vaultagent.vault.writer import Writer

DORMANT_AFTER = timedelta(days=7)

_COUNTED = 64  # receipts; one comes twice only when the work that a crash cut short is redone

# Takes the state, the needs and the trait stability. None leaves the state as it is.
_Change = Callable[[StoredState, Sequence[Need], float], StoredState | None]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    inner: Inner
    needs: Sequence[Need]
    traits: dict[str, float]
    note: Note  # State.md
    dormant: bool

    @property
    def pressures(self) -> dict[str, float]:
        return needs.pressures(self.needs, self.inner.levels)

    @property
    def pressing(self) -> list[str]:
        return needs.pressing(self.needs, self.inner.levels)

    def mood(self, language: Language) -> str:
        return say(f"mood.{affect.word_for(self.inner.mood)}", language)


@dataclass
class InnerState(Bookkeeper):
    _identity: Identity
    need_notes: NeedNotes

    def now(self) -> Snapshot:
        """The needs and mood at this moment. Nothing is written."""
        note = self._vault.read(STATE) or Note(STATE, b"")
        found, traits = self.need_notes.needs(), self._identity.traits()
        now = self._owner_time.now()
        inner = state_note.read(note, now, found, self.baseline_mood(traits)).inner
        times = (note.get(key) for key in ("agent_last_input", "agent_last_exchange", "agent_born"))
        last = max(filter(None, map(self._owner_time.read, times)), default=now)
        return Snapshot(inner, found, traits, note, now - last > DORMANT_AFTER)

    def beats_since(self, day: date) -> list[tuple[datetime, Beat]]:
        """The figures of each beat in the log, with its wall time."""
        return list(beats.read(self._vault, day))

    def problems(self) -> dict[str, Message]:
        """What is wrong in State.md and in the notes of the needs, by path."""
        now = self.now()
        found = state_note.faults(now.note, now.needs, self._language)
        if now.note.problem:
            found = [Message("note.bad_properties", reason=now.note.problem)]
        return self.need_notes.problems | ({STATE: found[0]} if found else {})

    def baseline_mood(self, traits: dict[str, float]) -> Pad:
        """The mood that the agent comes back to."""
        personality = self._vault.read(PERSONALITY)
        moved = Pad(*(drift(personality, part) for part in Pad._fields))
        return affect.baseline(traits).plus(moved.bounded(affect.MOST_DRIFT))

    def record_receipt(
        self, key: str, *receipts: Receipt, felt: Appraisal | None = None, by_owner: bool = False
    ) -> None:
        """One piece of work, or one event, counted once. It never stops the work that it is for."""
        mark = digest(key, *receipts)[:8]

        def change(old: StoredState, found: Sequence[Need], stability: float) -> StoredState | None:
            if mark in old.counted:
                return None
            inner = old.inner.earning(receipts, found)
            inner = inner.feeling(felt, stability) if felt else inner
            return StoredState(inner, (*old.counted, mark)[-_COUNTED:])

        now = self._owner_time.stored()
        more: dict[str, properties.Value | None] = {}
        if by_owner or "exchange" in receipts:
            more = {"agent_last_input": now, "agent_dormant": None}
        if "exchange" in receipts:
            more["agent_last_answer"] = now
        try:
            self._change(change, more, key)
        except (Failure, OSError) as error:  # the next beat fails for the same reason, and shows it
            log.warning("receipt: %s", error)

    def learn(self, key: str, anything: object, felt: Appraisal | None = None) -> None:
        """Thinking is work whether or not it turned up `anything` new."""
        if anything:
            self.record_receipt(key, "learned", felt=felt)
        else:
            self.record_receipt(key)

    def save(self, job: str, **more: properties.Value | None) -> None:
        """Bring State.md up to now."""
        self._change(lambda stored, *_: stored, more, job)

    def _change(self, change: _Change, more: properties.Changes, job: str) -> None:
        found, traits = self.need_notes.needs(), self._identity.traits()
        faults: list[Message] = []

        def changed(note: Note) -> str:
            if note.problem:
                raise NeedsOwner(Message("inner.broken", path=STATE, reason=note.problem))
            now = self._owner_time.zoned()
            stored = state_note.read(note, now, found, self.baseline_mood(traits))
            if (new := change(stored, found, traits["stability"])) is None:
                return note.text
            faults[:] = state_note.faults(note, found, self._language)
            return state_note.written(note, new, now, found, self._language, more)

        restore_state(self._vault, self._writer, self._owner_time)
        if self._writer.edit(STATE, changed, job):
            for fault in faults:
                told = f"{link_or_name(STATE)}: {inert_line(fault.render(self._language))}"
                add_to_log(self._writer, self._owner_time.wall(), told)


def restore_state(vault: Places, writer: Writer, owner_time: OwnerTime) -> None:
    """Make State.md anew if it was deleted. The writer refuses if the whole vault is gone."""
    if vault.stamp(STATE):
        return
    if names.name_key(STATE.rpartition("/")[2]) in vault.names_in(AGENT):
        raise TryLater(Message("inner.away", path=STATE))
    language, born = vault.settings.language, owner_time.stored()
    text = properties.splice(dict(shipped.notes(language))[STATE], {"agent_born": born})
    if writer.create(STATE, text, "init"):
        told = say("inner.restored", language, link=link_or_name(STATE))
        add_to_log(writer, owner_time.wall(), told)


def need_name(name: str, language: Language) -> str:
    return sentences(language).get(f"needs.{name}", name.replace("_", " "))
