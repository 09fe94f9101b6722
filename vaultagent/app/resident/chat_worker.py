"""The resident's side of chat: listening, and what is due, as jobs."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial

from vaultagent.app.resident.lanes import Job, Lane, Lanes
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.chat import ChatParts
from vaultagent.channels.interface import Arrival
from vaultagent.core.cache import digest
from vaultagent.core.errors import Cancelled, Failure, explain
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message, say
from vaultagent.library.intake.queue import MOST_INTERRUPTIONS, QueueEntry
from vaultagent.mind.chat import activity
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.chat.commands import is_on_demand
from vaultagent.mind.messages.outbox import Delivery
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_TURN_SECONDS = 10
_TOLD_AT_ATTEMPT = 2

log = logging.getLogger(__name__)


class ChatWorker:
    def __init__(
        self, agent: Agent, lanes: Lanes, wake: Callable[[], None], tell: Callable[[Message], None]
    ) -> None:
        self.next_look: float | None = None
        self.on_their_way: set[str] = set()  # notes of the outbox
        self._agent = agent
        self._lanes = lanes
        self._wake = wake
        self._tell = tell
        self._met: dict[str, float] = {}  # when each arrival was first seen

    @cached_property
    def _chat(self) -> ChatParts:
        return ChatParts(self._agent, self._tell)

    def listen(self) -> None:
        for channel in self._chat.channels.values():
            channel.listen(self._receive, self._wake)

    def collect(self) -> None:
        for channel in self._chat.channels.values():
            channel.collect(self._receive)

    def close(self) -> None:
        if chat := self.__dict__.pop("_chat", None):
            for channel in chat.channels.values():
                channel.close()

    def troubles(self) -> list[Message]:
        chat = self._chat
        found = [one.trouble for sender in chat.couriers for one in (sender.channel, sender)]
        found.append(chat.reply_media.trouble if self._agent.vault.settings.voice_replies else None)
        return list({repr(one): one for one in found if one}.values())

    def problems(self) -> dict[str, Message]:
        folder = self._chat.arrivals.folder
        failed = (note for note in folder.notes() if note.get("agent_error"))
        told = {note.path: Message("error.told", reason=note.get("agent_error")) for note in failed}
        return told | folder.problems

    def typing(self, channel: str) -> AbstractContextManager[None]:
        found = self._chat.channels.get(channel)
        return activity.typing(found) if found else nullcontext()

    def progress(self, entry: QueueEntry, report: Report) -> AbstractContextManager[Report]:
        chat = self.__dict__.get("_chat")  # a command that works alone opens no channel
        channels = list(chat.channels.values()) if chat else []
        return activity.progress(self._agent.kit, channels, entry, report)

    def jobs(self, entries: Sequence[QueueEntry], patient: bool) -> list[Job]:
        chat = self._chat
        waits = chat.voice_inbox.tend(patient)
        jobs = self._arrival_jobs(waits)
        for note in chat.awaited_sources.ready(entries):
            jobs.append(Job(note.path, note.path, "tidings", partial(self._tell_of, note.path)))
        sending, more = self.deliveries(patient)
        self.next_look = min(waits + more, default=None)
        return jobs + sending

    def deliveries(self, patient: bool) -> tuple[list[Job], list[float]]:
        """The jobs that send what is ready, and the seconds until each other message is."""
        chat, jobs, waits = self._chat, [], []
        couriers = [sender for sender in chat.couriers if sender.channel.has_owner]
        for note in chat.awaited_sources.untold_proposals() if couriers else ():
            chat.awaited_sources.tell_proposal(note)
        self.on_their_way = set()
        for sender in couriers:
            due = sender.look(patient)
            waits += due.waits
            lanes: dict[Lane, list[Note]] = {"send": due.written, "voice": due.spoken}
            for lane, notes in lanes.items():
                if paths := [note.path for note in notes]:
                    name = sender.channel.name
                    jobs.append(Job(f"{lane} {name}", name, lane, partial(sender.deliver, paths)))
                    self.on_their_way.update(paths)
        return jobs, waits

    def _receive(self, arrival: Arrival) -> None:
        """A file is fetched at once, since it is confirmed only when it is in the vault."""
        saved = self._chat.receiver.receive(arrival)
        if saved and saved.lacks_file:
            self._lanes.start(self._job(saved.path, saved))
        self._wake()

    def _arrival_jobs(self, waits: list[float]) -> list[Job]:
        chat, jobs = self._chat, []
        waiting = [(note, chat.arrivals.saved(note)) for note in chat.arrivals.waiting()]
        keys = {saved.key for _, saved in waiting}
        self._met = {key: self._met.get(key, self._agent.clock.ticks()) for key in keys}
        busy, held = {letter.channel for letter in self._agent.unanswered.waiting()}, set()
        for note, saved in waiting:
            wait = chat.arrivals.until_due(note)
            # An edit waits until the message that it corrects is in the conversation.
            early = saved.edits and (
                saved.edits in keys or self._agent.unanswered.holds(saved.channel, saved.edits)
            )
            if wait is None or early or (saved.lacks_file and saved.channel not in chat.channels):
                continue
            if _lane_of(saved) == "arrivals" and not wait:
                # A command may be about the message before it, so lets that go first for a while.
                turn = self._met[saved.key] + _TURN_SECONDS - self._agent.clock.ticks()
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
        return Job(path, path, _lane_of(saved), partial(self._attend, path, _lane_of(saved)))

    def _attend(self, path: str, lane: Lane, report: Report) -> None:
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
            with self.typing(saved.channel) if lane == "voice" else nullcontext():
                chat.dispatcher.act_on(saved, report)
            chat.arrivals.finish(note)
        except Cancelled:
            chat.arrivals.update(note, agent_attempts=attempt - 1 or None)
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("arrival %s", saved.key)
            if reason := chat.arrivals.fail(note, attempt, error):
                self._tell_failure(saved, "chat.not_handled", reason)
            elif attempt == _TOLD_AT_ATTEMPT:
                self._tell_failure(
                    saved, "chat.not_yet", explain(error).render(self._agent.language)
                )
            if saved.lacks_file and not saved.edits:
                chat.dispatcher.capture_links(saved)

    def _tell_failure(self, saved: SavedArrival, sentence: str, reason: str) -> None:
        agent = self._agent
        text = inert_line(say(sentence, agent.language, reason=reason))
        key = digest(saved.key, agent.owner_time.now().isoformat())
        delivery = Delivery(saved.channel, saved.message, ("retry",), saved.key)
        agent.outbox.tell(say("chat.reply", agent.language), text, key, delivery=delivery)

    def _tell_of(self, path: str, report: Report) -> None:
        chat, note = self._chat, self._agent.vault.read(path)
        if (
            note
            and chat.awaited_sources.tell(note)
            and (to := chat.channels.get(note.get("agent_channel")))
        ):
            activity.end_progress(to, note)


def _lane_of(saved: SavedArrival) -> Lane:
    if saved.lacks_file:
        return "files"
    if is_on_demand(saved):
        return "beat"
    return "voice" if saved.attached == "voice" else "arrivals"
