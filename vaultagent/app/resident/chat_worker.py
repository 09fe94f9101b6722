"""The chat worker: it listens to the channels, acts on what arrives and sends the outbox."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

from vaultagent.app.resident.lanes import Lanes
from vaultagent.app.resident.mind_worker import BEAT
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.chat import ChatParts
from vaultagent.channels.interface import Arrival
from vaultagent.core.cache import digest
from vaultagent.core.errors import Cancelled, Failure, explain
from vaultagent.core.progress import Report
from vaultagent.core.wording import Language, Message
from vaultagent.core.worker import Due, Job, Lane, Notice, Tell, Tick, Worker, notices_of
from vaultagent.library.intake.queue import MOST_INTERRUPTIONS, QueueEntry
from vaultagent.mind.chat import activity
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.chat.commands import is_on_demand
from vaultagent.mind.messages.outbox import Delivery
from vaultagent.vault.markup.inert import inert_line

_ARRIVALS, _FILES, _VOICE = Lane("arrivals"), Lane("files", 3), Lane("voice")
_AWAITED, _SEND = Lane("awaited"), Lane("send", 2)
_TURN_SECONDS = 10
_TOLD_AT_ATTEMPT = 2

log = logging.getLogger(__name__)


@dataclass
class ChatWorker(Worker):
    _agent: Agent
    _lanes: Lanes
    _wake: Callable[[], None]
    _tell: Tell
    _queued: Callable[[], Sequence[QueueEntry]]

    def __post_init__(self) -> None:
        self.on_their_way: set[str] = set()  # notes of the outbox
        self._opened: ChatParts | None = None  # a command that works alone opens no channel
        self._first_seen: dict[str, float] = {}  # in ticks, by the arrival's key

    @property
    def _chat(self) -> ChatParts:
        self._opened = self._opened or ChatParts(self._agent, self._tell)
        return self._opened

    def poll(self, tick: Tick) -> Due:
        chat = self._chat
        if tick.is_first and not tick.wait_for_quiet:  # `run --once` does not listen
            for channel in chat.channels.values():
                channel.collect(self._receive)
        waits = chat.voice_inbox.tend(tick.wait_for_quiet)
        jobs = self._arrival_jobs(waits)
        for note in chat.awaited_sources.ready(self._queued()):
            jobs.append(Job(note.path, note.path, _AWAITED, partial(self._tell_outcome, note.path)))
        return Due(jobs, waits) + self.deliveries(tick.wait_for_quiet)

    def notices(self, language: Language) -> list[Notice]:
        if not (chat := self._opened):
            return []
        general = [one.trouble for sender in chat.senders for one in (sender.channel, sender)]
        if self._agent.vault.settings.voice_replies:
            general.append(chat.reply_media.trouble)
        folder = chat.arrivals.folder
        failed = (note for note in folder.notes() if note.get("agent_error"))
        told = {note.path: Message("error.told", reason=note.get("agent_error")) for note in failed}
        return notices_of(language, general, told | folder.problems)

    def listen(self) -> None:
        for channel in self._chat.channels.values():
            channel.listen(self._receive, self._wake)

    def close(self) -> None:
        chat, self._opened = self._opened, None
        for channel in chat.channels.values() if chat else ():
            channel.close()

    def typing(self, channel: str) -> AbstractContextManager[None]:
        found = self._chat.channels.get(channel)
        return activity.typing(found) if found else nullcontext()

    def progress(self, entry: QueueEntry, report: Report) -> AbstractContextManager[Report]:
        channels = list(self._opened.channels.values()) if self._opened else []
        return activity.progress(self._agent.kit, channels, entry, report)

    def deliveries(self, wait_for_quiet: bool) -> Due:
        """The jobs that send what is ready, and the seconds until each other message is."""
        chat, jobs, waits = self._chat, [], []
        senders = [sender for sender in chat.senders if sender.channel.has_owner]
        for note in self._agent.kit.proposals.untold() if senders else ():
            chat.awaited_sources.tell_proposal(note)
        self.on_their_way = set()
        for sender in senders:
            due = sender.look(wait_for_quiet)
            waits += due.waits
            for lane, notes in ((_SEND, due.written), (_VOICE, due.spoken)):
                if paths := [note.path for note in notes]:
                    name = sender.channel.name
                    key = f"{lane.name} {name}"
                    jobs.append(Job(key, name, lane, partial(sender.deliver, paths)))
                    self.on_their_way.update(paths)
        return Due(jobs, waits)

    def _receive(self, arrival: Arrival) -> None:
        """A file is fetched at once, since it is confirmed only when it is in the vault."""
        saved = self._chat.receiver.receive(arrival)
        if saved and saved.lacks_file:
            self._lanes.start(self._job(saved.path, saved))
        self._wake()

    def _arrival_jobs(self, waits: list[float]) -> list[Job]:
        chat, jobs = self._chat, []
        waiting = [(note, chat.arrivals.saved(note)) for note in chat.arrivals.waiting()]
        keys, now = {saved.key for _, saved in waiting}, self._agent.clock.ticks()
        self._first_seen = {key: self._first_seen.get(key, now) for key in keys}
        busy, held = {message.channel for message in self._agent.unanswered.waiting()}, set()
        for note, saved in waiting:
            wait = chat.arrivals.until_due(note)
            # An edit waits until the message that it corrects is in the conversation.
            edits = saved.edits
            early = edits and (edits in keys or self._agent.unanswered.holds(saved.channel, edits))
            if wait is None or early or (saved.lacks_file and saved.channel not in chat.channels):
                continue
            if _lane_of(saved) == _ARRIVALS and not wait:
                # A command may be about the message before it, so lets that go first for a while.
                turn = self._first_seen[saved.key] + _TURN_SECONDS - self._agent.clock.ticks()
                overtakes = saved.text.startswith("/") and saved.channel in busy
                if turn > 0 and (overtakes or saved.channel in held):
                    wait = turn
                    held.add(saved.channel)
                busy.add(saved.channel)
            if wait > 0:
                waits.append(wait)
            else:
                jobs.append(self._job(note.path, saved))
        return jobs

    def _job(self, path: str, saved: SavedArrival) -> Job:
        return Job(path, path, _lane_of(saved), partial(self._handle, path, _lane_of(saved)))

    def _handle(self, path: str, lane: Lane, report: Report) -> None:
        chat, note = self._chat, self._agent.vault.read(path)
        if note is None or chat.arrivals.until_due(note) != 0:
            return None
        if _lane_of(saved := chat.arrivals.saved(note)) != lane:
            return None
        attempt = chat.arrivals.begin(note)
        try:
            if attempt > 2 * MOST_INTERRUPTIONS:
                raise Failure(Message("queue.interrupted", times=attempt - 1))
            if saved.lacks_file:
                return chat.receiver.fetch(note, chat.channels[saved.channel])
            with self.typing(saved.channel) if lane == _VOICE else nullcontext():
                chat.dispatcher.act_on(saved, report)
            chat.arrivals.folder.finish(note)
        except Cancelled:
            chat.arrivals.update(note, agent_attempts=attempt - 1 or None)
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("arrival %s", saved.key)
            if reason := chat.arrivals.fail(note, attempt, error):
                self._tell_failure(saved, "chat.not_handled", reason)
            elif attempt == _TOLD_AT_ATTEMPT:
                why = explain(error).render(self._agent.language)
                self._tell_failure(saved, "chat.not_yet", why)
            if saved.lacks_file and not saved.edits:
                chat.dispatcher.capture_links(saved)

    def _tell_failure(self, saved: SavedArrival, sentence: str, reason: str) -> None:
        agent = self._agent
        text = inert_line(agent.say(sentence, reason=reason))
        key = digest(saved.key, agent.owner_time.now().isoformat())
        delivery = Delivery(saved.channel, saved.message, ("retry",), saved.key)
        agent.outbox.tell(agent.say("chat.reply"), text, key, delivery=delivery)

    def _tell_outcome(self, path: str, report: Report) -> None:
        chat, note = self._chat, self._agent.vault.read(path)
        channel = chat.channels.get(note.get("agent_channel")) if note else None
        if note and chat.awaited_sources.tell(note) and channel:
            activity.end_progress(channel, note)


def _lane_of(saved: SavedArrival) -> Lane:
    if saved.lacks_file:
        return _FILES
    if is_on_demand(saved):
        return BEAT
    return _VOICE if saved.attached == "voice" else _ARRIVALS
