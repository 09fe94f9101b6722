"""Agent/Agenda: reminders and small facts, one note each, which the owner can write too."""

import re
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal

from vaultagent.channels.formatting import VAULT_ONLY
from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, explain
from vaultagent.core.settings import known_zone
from vaultagent.core.wording import Message
from vaultagent.mind.agenda import schedule
from vaultagent.mind.agenda.schedule import Unclear, When
from vaultagent.mind.messages.outbox import Delivery, Outbox
from vaultagent.mind.messages.unanswered import WAKE_UP, Unanswered
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.folders.copies import gist_of, possible_originals
from vaultagent.vault.folders.note_folder import WorkFolder
from vaultagent.vault.layout import AGENDA
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import Note

Kind = Literal["reminder", "follow-up", "date", "preference", "place", "wake-up"]

_FACTS = ("preference", "place")
_WHEN_KEYS = ("when", "due", "cuando", "cuándo")
_REPEAT_KEYS = ("repeat", "repetir")
_LATE = timedelta(minutes=10)
_MISSET = timedelta(days=1)  # a repeat that rang so far ahead did so by a wrong clock


class Agenda(Bookkeeper):
    def __init__(self, storage: Storage, outbox: Outbox, unanswered: Unanswered) -> None:
        super().__init__(storage)
        self.folder = WorkFolder(self._vault, self._handled, AGENDA, self._clock)
        self.problems: dict[str, Message] = {}
        self._outbox = outbox
        self._unanswered = unanswered

    def understand(
        self, text: str, kind: Kind = "reminder", sent: datetime | None = None
    ) -> tuple[When, str]:
        """Split a text into its time and its other words. Raises Unclear for a time gone by."""
        now = sent or self._owner_time.now()
        found, rest = self._when(text, kind, now)
        if schedule.following(found, self._owner_time, now) is None:
            passed = self._owner_time.formatted(found.first, self._language, found.zone)
            raise Unclear(Message("when.past", time=passed))
        return found, rest

    def add(self, kind: Kind, text: str, when: When | None, key: str, outside: bool = False) -> str:
        """Returns the note's path."""
        fields: dict[str, properties.Value | None] = {"agent_item": kind}
        if when:
            fields["when"] = self._owner_time.stored(when.first, when.zone)
            fields |= {"repeat": inert_value(when.repeat) or None, "timezone": when.zone or None}
        fields["agent_origin"] = "outside" if outside else None
        path = self.folder.place(text, digest(key, text, str(fields.get("repeat"))))
        written = properties.compose(fields, f"{inert_line(text)}\n")
        if when:
            asked = when.asked or self._owner_time.now()
            due = schedule.following(when, self._owner_time, asked) or when.first
            note = Note(path, written.encode(errors="replace"))
            written = properties.splice(written, self._pinned(note, when, due))
        if self._writer.create(path, written, key) and when:
            asked = when.asked or self._owner_time.now()
            self._handled.add("set", key, detail=f"{digest(path)} {asked.isoformat()}")
        return path

    def lost(self, key: str) -> datetime | None:
        """When the job `key` was asked for a reminder, if that has yet to ring and has no note."""
        if (deed := self._handled.last("set", key)) is None:
            return None
        name, asked = deed.detail.split()
        there = any(digest(note.path) == name for note in self.folder.notes(broken_too=True))
        return None if there or self._handled.last("over", name) else datetime.fromisoformat(asked)

    def open_items(self) -> list[Note]:
        """What a model may see of the open items."""
        return list(filter(None, map(self._vault.privacy.shared, self.unscreened_items())))

    def unscreened_items(self) -> list[Note]:
        """Every open item, the private ones too."""
        return [note for note in self.folder.notes() if note.get("agent_status") != "done"]

    def due(self, note: Note) -> datetime | None:
        return self._owner_time.read(note.get("agent_due"), _zone(note))

    def due_of(self, path: str) -> datetime | None:
        return self.due(note) if (note := self._vault.read(path)) else None

    def close(self, path: str, job: str) -> None:
        self._writer.set_properties(path, {"agent_status": "done"}, job)
        self._handled.add("over", digest(path))

    def snooze(self, path: str, until: datetime | None, job: str) -> None:
        """Ring an item again at `until`. None takes that back. A repeat goes on either way."""
        stored = self._owner_time.stored(until) if until else None
        self._writer.set_properties(path, {"agent_snoozed": stored}, job)

    def tend(self, wait_for_quiet: bool) -> float | None:
        """Read what is new and fire what is due. Returns the seconds until there is more to do."""
        waits, problems = [], {}
        for note in self.folder.notes():
            try:
                waits += self._tend(note, wait_for_quiet) + self._tend_snooze(note)
            except (Failure, OSError) as error:
                problems[note.path] = explain(error)
        self.problems = self.folder.problems | problems
        return min(waits, default=None)

    def _tend(self, note: Note, wait_for_quiet: bool) -> list[float]:
        if note.get("agent_item") in _FACTS or note.ticked("draft") or note.ticked("done"):
            return []
        if not _timing_checksum(note):  # it gives no time, so it is a fact
            return []
        if note.get("agent_read") != _timing_checksum(note):
            if wait_for_quiet and (wait := self.folder.until_quiet(note.path)):
                return [wait]
            self._pin(note)
            note = self._vault.read(note.path) or note
        due = self.due(note)
        if due is None or note.get("agent_status") != "open":
            return []
        rang = self._owner_time.read(note.get("agent_rang"))
        if due <= self._owner_time.now():
            due = self._fire(note, due)
        elif rang and rang - self._owner_time.now() > _MISSET:
            due = self._move_on(note, due, rang=None)
        return [(due - self._owner_time.now()).total_seconds()] if due else []

    def _tend_snooze(self, note: Note) -> list[float]:
        until = self._owner_time.read(note.get("agent_snoozed"))
        if until is None or note.ticked("done"):
            return []
        if until > self._owner_time.now():
            return [(until - self._owner_time.now()).total_seconds()]
        if not self._has_rung(note, "snoozed", until.isoformat()):
            self._vault.privacy.require_sources(note)
            self._tell(note, "agenda.due", digest(note.path, "snoozed", until.isoformat()))
            self._handled.add(*_ringing_key(note.path, note, "snoozed", until.isoformat()))
        self.snooze(note.path, None, "agenda")
        return []

    def _when(self, text: str, kind: str, now: datetime, zone: str = "") -> tuple[When, str]:
        said = schedule.understand(text, day_first=self._language == "es")
        found = schedule.resolve(said, self._owner_time, now, zone)
        if kind == "date" and not found.repeat:
            found = replace(found, repeat=self._say("agenda.yearly"))
        return found, said.rest

    def _pin(self, note: Note) -> None:
        """Store when an item is due, so that a word such as "tomorrow" is worked out once."""
        written = self._written(note)
        try:
            if note.get("timezone") and not _zone(note):
                raise Unclear(Message("when.zone", name=note.get("timezone")))
            found, _ = self._when(_timing_of(note), _kind_of(note), written, _zone(note))
            due = schedule.following(found, self._owner_time, written) or found.first
            changes = self._pinned(note, found, due)
        except Unclear as unclear:
            question = unclear.message.render(self._language)
            key = digest(note.path, _timing_checksum(note))
            self._tell(note, "agenda.question", key, question=inert_line(question))
            changes = {"agent_status": "needs_input", "agent_error": inert_value(question)}
            changes |= {"agent_due": None, "agent_read": _timing_checksum(note)}
        self._writer.set_properties(note.path, changes, "agenda")

    def _written(self, note: Note) -> datetime:
        """A note that has come back was written when it first was, whatever its file says."""
        now, gist = self._owner_time.now(), gist_of(note)
        if not (stamp := self._vault.stamp(note.path)):
            return now
        back = self._handled.returned(AGENDA, note.path, gist, stamp)
        if back and (back.certain or (back.original and back.same_day)):
            return datetime.fromisoformat(back.deed.detail)
        written = min(now, datetime.fromtimestamp(stamp.mtime_ns / 1e9, UTC))
        self._handled.take(AGENDA, note.path, gist, stamp, written.isoformat())
        return written

    def _pinned(self, note: Note, when: When, due: datetime) -> dict[str, properties.Value | None]:
        own_zone = when.zone if when.zone != note.get("timezone") else ""
        return {
            "agent_status": "open",
            "agent_due": self._owner_time.stored(due, when.zone),
            "agent_first": self._owner_time.stored(when.first, when.zone) if when.repeat else None,
            "agent_repeat": inert_value(when.repeat) or None,
            "agent_zone": own_zone or None,
            "agent_rang": None,
            "agent_error": None,
            "agent_read": _timing_checksum(note),
        }

    def _fire(self, note: Note, due: datetime) -> datetime | None:
        """Ring an item, once for all the times missed. Returns when it is due next."""
        occasion, rang = [due.isoformat()], self._owner_time.read(note.get("agent_rang"))
        if rang and rang >= due and not note.get("agent_repeat"):  # the owner has reopened it
            occasion.append(rang.isoformat())
        if not self._has_rung(note, *occasion):
            self._vault.privacy.require_sources(note)
            self._announce(note, due, digest(note.path, *occasion))
            self._handled.add(*_ringing_key(note.path, note, *occasion))
        return self._move_on(note, due, self._owner_time.stored())

    def _has_rung(self, note: Note, *occasion: str) -> bool:
        paths = (note.path, *possible_originals(note))
        return any(self._handled.last(*_ringing_key(path, note, *occasion)) for path in paths)

    def _announce(self, note: Note, due: datetime, key: str) -> None:
        now, zone = self._owner_time.now(), _zone(note)
        if note.get("agent_item") == "wake-up":
            if shared := self._vault.privacy.shared(note):
                self._unanswered.post(text_of(shared), WAKE_UP, key, note.is_outside)
        elif now - due > _LATE:
            time = self._owner_time.formatted(due, self._language, zone)
            self._tell(note, "agenda.late", key, time=time)
        else:
            self._tell(note, "agenda.due", key)

    def _move_on(self, note: Note, due: datetime, rang: str | None) -> datetime | None:
        now, zone = self._owner_time.now(), _zone(note)
        first = self._owner_time.read(note.get("agent_first"), zone) or due
        when = When(min(first, due), note.get("agent_repeat"), zone)
        following = schedule.following(when, self._owner_time, now)
        changes: properties.Changes = {"agent_status": "done", "agent_rang": rang}
        if following:
            changes = {"agent_due": self._owner_time.stored(following, zone), "agent_rang": rang}
        else:
            self._handled.add("over", digest(note.path))
        self._writer.set_properties(note.path, changes, "agenda")
        return following

    def _tell(self, note: Note, sentence: str, key: str, **values: str) -> None:
        """What is told is recorded for the model, so a private note is not quoted."""
        shared = self._vault.privacy.shared(note)
        linkable = markdown.can_link(note.path)
        link = markdown.wikilink(note.path, label=VAULT_ONLY) if linkable else ""
        text = text_of(shared) if shared else self._say("agenda.private")
        told = self._say(sentence, text=inert_line(text), link=link if shared else "", **values)
        ringing = Delivery(buttons=("done snooze",), about=digest(note.path), on_time=True)
        delivery = None if sentence == "agenda.question" else ringing
        self._outbox.tell(text, told.strip(), key, note.is_outside, delivery)


def text_of(note: Note) -> str:
    """An item's words as plain text, cut only at the limit of a message."""
    return shortened(without_markup(note.body), limits.MESSAGE_CHARACTERS) or note.stem


def _ringing_key(path: str, note: Note, *occasion: str) -> tuple[str, ...]:
    """Names one ringing of what the note says, were it at `path`."""
    return ("rang", path, *note.body.split(), *occasion)


def _zone(note: Note) -> str:
    return next(filter(known_zone, [note.get("agent_zone"), note.get("timezone")]), "")


def _timing_of(note: Note) -> str:
    """The words that time an item: the first of its properties, name, opening and `date`."""
    values = {key.lower(): note.get(key) for key in note.properties}
    stated, repeat, dated, clock = (
        next(filter(None, map(values.get, keys)), "")
        for keys in (_WHEN_KEYS, _REPEAT_KEYS, ("date", "fecha"), ("time", "hora"))
    )
    repeat = re.sub(r"(?i)^(semanal|mensual|anual)$", r"\1mente", repeat)
    opening = re.sub(r"https?://\S+", "", " ".join(note.body[:1000].split("\n")[:10]))
    worded = (note.stem, opening)
    stated = stated or next(filter(_names_a_time, worded), dated)
    if stated or repeat:
        return f"{stated} {repeat} {clock}".strip()
    return note.stem if note.get("agent_item") else ""


def _names_a_time(text: str) -> bool:
    try:
        said = schedule.understand(text, False)
    except Unclear:
        return True
    return bool(said.names_a_day or said.after or said.every or said.clock)


def _kind_of(note: Note) -> str:
    yearly = re.search(r"(?i)birthday|anniversary|cumplea|aniversario", note.stem)
    return note.get("agent_item") or ("date" if yearly else "reminder")


@lru_cache(maxsize=1024)
def _timing_checksum(note: Note) -> str:
    """A checksum of the time that a note gives, not of its other words. Empty for none."""
    if not (text := _timing_of(note)):
        return ""
    with suppress(Unclear):
        text = repr(astuple(replace(schedule.understand(text, False), rest="")))
    return digest(text, note.get("timezone"))
