"""The resident's side of the mind: what is due, as jobs."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from vaultagent.app.resident.chat_worker import ChatWorker
from vaultagent.app.resident.lanes import Job
from vaultagent.app.wiring.agent import Agent
from vaultagent.channels.formatting import from_markdown
from vaultagent.core.progress import Report, ignore_progress
from vaultagent.mind.beat.heartbeat import Cause
from vaultagent.mind.messages.unanswered import TERMINAL, OwnerMessage
from vaultagent.mind.tools import approvals

_CLAIM_SECONDS = 30  # for `say` to ask for the answer to the message that it has saved


class MindWorker:
    def __init__(self, agent: Agent, chat_worker: ChatWorker) -> None:
        self.next_look: float | None = None
        self._agent = agent
        self._chat_worker = chat_worker

    def jobs(self, patient: bool) -> list[Job]:
        """Reminders fire here and now, so that no slow job can hold one up."""
        agent = self._agent
        waits = [agent.kit.agenda.tend(patient)]
        jobs = []
        for incoming in agent.unanswered.waiting():
            age = (agent.owner_time.now() - incoming.sent).total_seconds()
            if (
                patient
                and incoming.channel == TERMINAL
                and not incoming.attempts
                and 0 <= age < _CLAIM_SECONDS
            ):
                waits.append(_CLAIM_SECONDS - age)
            else:
                jobs.append(
                    Job(incoming.key, incoming.path, "talk", partial(self._answer, incoming))
                )
        proposals = agent.kit.proposals
        if proposals.due():
            path = proposals.folder.path
            jobs.append(Job(path, path, "talk", lambda _: approvals.carry_out(agent.kit)))
        paths, wait = agent.tasks.due(patient)
        jobs += [Job(path, path, "tasks", partial(agent.tasks.work_on, path)) for path in paths]
        if agent.sleep.is_unfinished:
            jobs.append(Job("sleep", "sleep", "beat", lambda _: agent.sleep.sleep_if_due()))
        if until := agent.heartbeat.until_due():
            waits.append(until)
        elif patient:  # `run --once` beats when all else is done
            jobs.append(Job("beat", "beat", "beat", partial(self.beat_if_due, "clock")))
        self.next_look = min((one for one in (*waits, wait) if one is not None), default=None)
        return jobs

    def answer(self, ask: str, changed: Callable[[], None]) -> dict[str, Any]:
        """The owner wants a beat or a sleep now. The JSON form of each is public."""
        agent = self._agent
        agent.settings.refresh()
        agent.index.catch_up(ignore_progress, patience=30)
        try:
            if ask == "sleep":
                return asdict(agent.sleep.sleep())
            beat_result = agent.beat(ignore_progress, "owner")
        finally:
            changed()
        outcome, text = beat_result.outcome, from_markdown(beat_result.line).text
        return {"action": outcome.action, "by": outcome.by, "gate": outcome.gate, "text": text}

    def beat_if_due(self, cause: Cause, report: Report) -> None:
        if not self._agent.heartbeat.until_due():
            self._agent.beat(report, cause)
            self._agent.sleep.sleep_if_due()

    def _answer(self, incoming: OwnerMessage, report: object) -> None:
        with self._chat_worker.typing(incoming.channel):
            self._agent.index.catch_up(lambda _: None, patience=30)
            self._agent.conversation.answer(incoming.key, in_person=False)
