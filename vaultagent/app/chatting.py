"""The resident's side of chat: listening, and what is due, as jobs."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial

from vaultagent.app.agent import Agent
from vaultagent.app.lanes import Job, Lane, Lanes
from vaultagent.app.phone import Phone
from vaultagent.channels.interface import Arrival
from vaultagent.core.cache import digest
from vaultagent.core.errors import Cancelled, Failure, explain
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message, say
from vaultagent.library.queue import MOST_INTERRUPTIONS, Entry
from vaultagent.mind.chat import signs
from vaultagent.mind.chat.arrivals import Saved
from vaultagent.mind.chat.commands import is_on_demand
from vaultagent.mind.outbox import Delivery
from vaultagent.vault.files import Note
from vaultagent.vault.inert import inert_line

_TURN_SECONDS = 10
_TOLD_AT_ATTEMPT = 2

log = logging.getLogger(__name__)


class Chatting:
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
    def _phone(self) -> Phone:
        return Phone(self._agent, self._tell)

    def listen(self) -> None:
        for channel in self._phone.channels.values():
            channel.listen(self._receive, self._wake)

    def collect(self) -> None:
        for channel in self._phone.channels.values():
            channel.collect(self._receive)

    def close(self) -> None:
        if phone := self.__dict__.pop("_phone", None):
            for channel in phone.channels.values():
                channel.close()

    def troubles(self) -> list[Message]:
        phone = self._phone
        found = [one.trouble for courier in phone.couriers for one in (courier.channel, courier)]
        found.append(phone.renditions.trouble if self._agent.vault.settings.voice_replies else None)
        return list({repr(one): one for one in found if one}.values())

    def problems(self) -> dict[str, Message]:
        folder = self._phone.arrivals.folder
        failed = (note for note in folder.notes() if note.get("agent_error"))
        told = {note.path: Message("error.told", reason=note.get("agent_error")) for note in failed}
        return told | folder.problems

    def typing(self, channel: str) -> AbstractContextManager[None]:
        found = self._phone.channels.get(channel)
        return signs.typing(found) if found else nullcontext()

    def progress(self, entry: Entry, report: Report) -> AbstractContextManager[Report]:
        phone = self.__dict__.get("_phone")  # a command that works alone opens no channel
        channels = list(phone.channels.values()) if phone else []
        return signs.progress(self._agent.kit, channels, entry, report)

    def jobs(self, entries: Sequence[Entry], patient: bool) -> list[Job]:
        phone = self._phone
        waits = phone.dictation.tend(patient)
        jobs = self._arrival_jobs(waits)
        for note in phone.tidings.ripe(entries):
            jobs.append(Job(note.path, note.path, "tidings", partial(self._tell_of, note.path)))
        sending, more = self.deliveries(patient)
        self.next_look = min(waits + more, default=None)
        return jobs + sending

    def deliveries(self, patient: bool) -> tuple[list[Job], list[float]]:
        """The jobs that send what is ready, and the seconds until each other message is."""
        phone, jobs, waits = self._phone, [], []
        couriers = [courier for courier in phone.couriers if courier.channel.has_owner]
        for note in phone.tidings.untold_proposals() if couriers else ():
            phone.tidings.tell_proposal(note)
        self.on_their_way = set()
        for courier in couriers:
            due = courier.look(patient)
            waits += due.waits
            lanes: dict[Lane, list[Note]] = {"send": due.written, "voice": due.spoken}
            for lane, notes in lanes.items():
                if paths := [note.path for note in notes]:
                    name = courier.channel.name
                    jobs.append(Job(f"{lane} {name}", name, lane, partial(courier.deliver, paths)))
                    self.on_their_way.update(paths)
        return jobs, waits

    def _receive(self, arrival: Arrival) -> None:
        """A file is fetched at once, since it is confirmed only when it is in the vault."""
        saved = self._phone.porter.receive(arrival)
        if saved and saved.lacks_file:
            self._lanes.start(self._job(saved.path, saved))
        self._wake()

    def _arrival_jobs(self, waits: list[float]) -> list[Job]:
        phone, jobs = self._phone, []
        waiting = [(note, phone.arrivals.saved(note)) for note in phone.arrivals.waiting()]
        keys = {saved.key for _, saved in waiting}
        self._met = {key: self._met.get(key, self._agent.clock.ticks()) for key in keys}
        busy, held = {letter.channel for letter in self._agent.mailbox.waiting()}, set()
        for note, saved in waiting:
            wait = phone.arrivals.until_due(note)
            # An edit waits until the message that it corrects is in the conversation.
            early = saved.edits and (
                saved.edits in keys or self._agent.mailbox.holds(saved.channel, saved.edits)
            )
            if wait is None or early or (saved.lacks_file and saved.channel not in phone.channels):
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

    def _job(self, path: str, saved: Saved) -> Job:
        return Job(path, path, _lane_of(saved), partial(self._attend, path, _lane_of(saved)))

    def _attend(self, path: str, lane: Lane, report: Report) -> None:
        phone, note = self._phone, self._agent.vault.read(path)
        if note is None or phone.arrivals.until_due(note) != 0:
            return None
        if _lane_of(saved := phone.arrivals.saved(note)) != lane:
            return None
        attempt = phone.arrivals.begin(note)
        try:
            if attempt > 2 * MOST_INTERRUPTIONS:
                raise Failure(Message("queue.interrupted", times=attempt - 1))
            if saved.lacks_file:
                return phone.porter.fetch(note, phone.channels[saved.channel])
            with self.typing(saved.channel) if lane == "voice" else nullcontext():
                phone.reception.act_on(saved, report)
            phone.arrivals.finish(note)
        except Cancelled:
            phone.arrivals.update(note, agent_attempts=attempt - 1 or None)
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("arrival %s", saved.key)
            if reason := phone.arrivals.fail(note, attempt, error):
                self._tell_failure(saved, "chat.not_handled", reason)
            elif attempt == _TOLD_AT_ATTEMPT:
                self._tell_failure(
                    saved, "chat.not_yet", explain(error).render(self._agent.language)
                )
            if saved.lacks_file and not saved.edits:
                phone.reception.capture_links(saved)

    def _tell_failure(self, saved: Saved, sentence: str, reason: str) -> None:
        agent = self._agent
        text = inert_line(say(sentence, agent.language, reason=reason))
        key = digest(saved.key, agent.calendar.now().isoformat())
        delivery = Delivery(saved.channel, saved.message, ("retry",), saved.key)
        agent.outbox.tell(say("chat.reply", agent.language), text, key, delivery=delivery)

    def _tell_of(self, path: str, report: Report) -> None:
        phone, note = self._phone, self._agent.vault.read(path)
        if (
            note
            and phone.tidings.tell(note)
            and (to := phone.channels.get(note.get("agent_channel")))
        ):
            signs.end_progress(to, note)


def _lane_of(saved: Saved) -> Lane:
    if saved.lacks_file:
        return "files"
    if is_on_demand(saved):
        return "beat"
    return "voice" if saved.attached == "voice" else "arrivals"
