"""Deliver the outbox. A note says that a send has begun before it does, so none goes twice."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from vaultagent.channels import formatting
from vaultagent.channels.formatting import Formatted
from vaultagent.channels.interface import Button, Channel, NotSent, Rejected, Unsure
from vaultagent.core import backoff
from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message, sentences
from vaultagent.mind.chat.reply_media import ReplyMedia
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.messages.outbox import Delivery, Outbox
from vaultagent.mind.turn import kept_answers
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.text.cut import shortened
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import Note, number

_FIRST_REST, _LONGEST_REST = 1, 120
_LONGEST_WAIT = 2 * 86_400
_SUSPECT = 3  # failed sends
_STALE = timedelta(hours=1)

log = logging.getLogger(__name__)

# Sends one part of a message. True if nothing after it is needed.
Part = Callable[[], bool]


@dataclass
class OutboxScan:
    """What one look at the outbox found."""

    written: list[Note] = field(default_factory=list)
    spoken: list[Note] = field(default_factory=list)  # slow to make, so they hold up no others
    waits: list[float] = field(default_factory=list)


@dataclass
class Sender(Bookkeeper):
    """Delivers to one channel. The first sender also takes the messages that name no channel."""

    channel: Channel
    _is_first: bool
    _outbox: Outbox
    _reply_media: ReplyMedia
    trouble: Message | None = None
    _rest: float = 0  # seconds, after the last failure
    _rested: float = float("-inf")  # when that rest is over, by the clock's ticks

    def look(self, wait_for_quiet: bool) -> OutboxScan:
        result = OutboxScan()
        self._outbox.folder.clear_spares()
        own = [note for note in self._outbox.folder.notes() if self._is_own(note)]
        asked = (self._owner_time.until(note.get("agent_next_try"), _LONGEST_WAIT) for note in own)
        held = max([self._rested - self._clock.ticks(), *asked])
        quiet_until = quiet_hours.asked_until(self._vault, self._owner_time) if own else None
        for note in sorted(own, key=lambda note: (_is_suspect(note), number(note, "agent_order"))):
            delivery, wait = Delivery.of(note), held
            if wait_for_quiet and not note.get("agent_id"):  # the owner may be writing it
                wait = max(wait, self._outbox.folder.until_quiet(note.path))
            if quiet_until and not (delivery.channel or delivery.on_time):
                wait = max(wait, (quiet_until - self._owner_time.now()).total_seconds())
            if wait > 0:
                result.waits.append(wait)
            else:
                (result.spoken if self._is_spoken(delivery) else result.written).append(note)
        return result

    def deliver(self, paths: list[str], report: Report) -> None:
        just_sent = False
        for path in paths:
            report(Progress("queued"))
            note = self._vault.read(path)
            if note is None or note.problem or not self._is_own(note):
                continue
            if not self._deliver(note, just_sent, report):
                return
            just_sent = not self._rest and not self._vault.stamp(path)

    def _is_own(self, note: Note) -> bool:
        stopped = note.get("agent_status") in ("unknown", "failed") and not note.ticked("retry")
        sendable = _words(note) and not stopped and not self._vault.privacy.is_withheld(note)
        named = note.get("agent_channel").lower()
        for_here = named == self.channel.name if named else self._is_first
        return bool(sendable) and for_here and not note.ticked("draft")

    def _is_spoken(self, delivery: Delivery) -> bool:
        return bool(delivery.heard) and self._vault.settings.voice_replies

    def _deliver(self, note: Note, just_sent: bool, report: Report) -> bool:
        """False if the channel is down."""
        if note.get("agent_status") == "sending":
            self._doubt(note)
            return True
        try:
            if self._rest:  # or an outage that swallows requests would put every message in doubt
                self.channel.check()
        except Failure as failure:
            return self._hold(note, failure)
        self._outbox.ensure_recorded(note)
        try:
            self._send(note, report)
        except NotSent as failure:
            if failure.wait or not (just_sent and _is_suspect(note)):
                return self._hold(note, failure)
            self._stop(note, "failed", failure.message)
        except Unsure as failure:
            self._doubt(note)
            self._rest = self._rest or _FIRST_REST
            log.warning("outbox: %s", failure)
        except Rejected as failure:
            self._stop(note, "failed", failure.message)
        else:
            self.trouble, self._rest = None, 0
            self._outbox.folder.finish(note)
        return True

    def _send(self, note: Note, report: Report) -> None:
        done = int(number(note, "agent_sent"))
        for at, prepare in enumerate(self._parts(note, report)):
            if at >= done and (part := prepare()):
                self._mark(note, agent_status="sending", agent_sent=at or None)
                if part():
                    return

    def _parts(self, note: Note, report: Report) -> Iterator[Callable[[], Part | None]]:
        """Voice, each piece of text, then a picture. Each keeps its place, needed or not."""
        delivery, text = _with_keep(note), formatting.from_markdown(_words(note))
        yield partial(self._voice, delivery, text, report)
        whole = formatting.from_markdown(self._framed(note, delivery))
        pieces = list(formatting.split(whole))
        for at, piece in enumerate(pieces):
            yield partial(self._text, delivery, piece, at == 0, at == len(pieces) - 1)
        yield partial(self._picture, delivery, report)

    def _framed(self, note: Note, delivery: Delivery) -> str:
        owner_time = self._owner_time
        blocks = [f"> 🎙 {inert_line(shortened(delivery.heard, 300))}"] if delivery.heard else []
        written = owner_time.read(note.get("agent_time"))
        if written and owner_time.now() - written > _STALE:
            time = owner_time.formatted(written, self._language)
            blocks.append(f"*{self._say('chat.written', time=time)}*")
        return "\n\n".join([*blocks, _words(note)])

    def _text(self, delivery: Delivery, piece: Formatted, first: bool, last: bool) -> Part:
        settings = self._vault.settings
        labels = sentences(settings.language)
        buttons = [
            [Button(labels.get(f"button.{one}", one), f"/{one} {delivery.about}") for one in row]
            for row in map(str.split, delivery.buttons if last else ())
        ]
        asked_for = delivery.channel or delivery.on_time
        silent = not asked_for and quiet_hours.in_quiet_hours(settings, self._owner_time.wall())

        def send() -> bool:
            self.channel.send(piece, buttons, delivery.reply_to if first else "", silent)
            return False

        return send

    def _voice(self, delivery: Delivery, text: Formatted, report: Report) -> Part | None:
        voice = self._is_spoken(delivery) and self._reply_media.voice(text, report)
        if not voice:
            return None
        return lambda: _accepted(partial(self.channel.send_voice, voice.sound)) and voice.complete

    def _picture(self, delivery: Delivery, report: Report) -> Part | None:
        sheet = delivery.frames_of and self._reply_media.frames(delivery.frames_of, report)
        if not sheet:
            return None
        return lambda: _accepted(partial(self.channel.send_picture, sheet.jpeg, sheet.caption))

    def _hold(self, note: Note, failure: Failure) -> bool:
        owner_time, wait = self._owner_time, getattr(failure, "wait", 0)
        self._rest = backoff.next_rest(self._rest, _FIRST_REST, _LONGEST_REST)
        self._rested = self._clock.ticks() + (wait or self._rest)
        self.trouble = None if wait else failure.message
        holds = min(_SUSPECT, int(number(note, "agent_holds")) + (not wait))
        until = owner_time.stored(owner_time.now() + timedelta(seconds=wait + 1)) if wait else None
        self._mark(note, agent_status=None, agent_next_try=until, agent_holds=holds or None)
        return False

    def _doubt(self, note: Note) -> None:
        """Ask the owner whether to repeat a doubtful send, unless it was that question."""
        delivery = Delivery.of(note)
        if note.get("agent_id").startswith("doubt"):
            return self._outbox.folder.finish(note)
        written = self._owner_time.read(note.get("agent_time")) or self._owner_time.now()
        time = f"{self._owner_time.wall(written):%H:%M}"
        text = self._say("chat.in_doubt", time=time)
        asking = Delivery(self.channel.name, delivery.reply_to, ("retry",), key_of(note))
        doubts = int(number(note, "agent_doubts")) + 1
        key = f"doubt{digest(key_of(note), str(doubts))}"
        self._outbox.tell(key[5:11], text, key, delivery=asking)
        return self._stop(note, "unknown", Message("chat.unknown_outcome"), agent_doubts=doubts)

    def _stop(self, note: Note, status: str, reason: Message, **more: int) -> None:
        error = inert_value(reason.render(self._language))
        self._mark(note, agent_status=status, agent_error=error, retry=False, **more)

    def _mark(self, note: Note, **changes: properties.Value | None) -> None:
        cleared = dict.fromkeys(("agent_next_try", "agent_error", "retry"))
        self._writer.set_properties(note.path, cleared | changes, key_of(note))


def _words(note: Note) -> str:
    """A note's text, less the owner's comments. In the agent's notes %% is quoted text."""
    own = note.get("agent_id")
    return (note.body if own else re.sub(r"%%.*?%%", "", note.body, flags=re.DOTALL)).strip()


def _with_keep(note: Note) -> Delivery:
    """How a message is delivered. An answer that cites a note has a button that keeps it."""
    delivery = Delivery.of(note)
    is_reply = delivery.channel and note.get("agent_id") and not delivery.buttons
    if is_reply and kept_answers.cites_a_note(note.body):
        return replace(delivery, buttons=("keep",), about=key_of(note))
    return delivery


def _is_suspect(note: Note) -> bool:
    """Whether a message keeps failing. It then goes last, and is given up if others arrive."""
    return number(note, "agent_holds") >= _SUSPECT


def _accepted(send: Callable[[], None]) -> bool:
    """Send a voice or a picture. False if it is refused, which does not hold the text back."""
    try:
        send()
    except (Rejected, Unsure) as failure:
        log.warning("outbox: %s", failure)
        return False
    return True
