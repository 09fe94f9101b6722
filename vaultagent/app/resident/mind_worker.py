"""The mind's worker: reminders, replies, tasks, beats and sleep."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import partial

from vaultagent.app.resident import mcp_calls, requests
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.models import choices_in, lack_in
from vaultagent.channels.formatting import from_markdown
from vaultagent.core.progress import Report, ignore_progress
from vaultagent.core.wording import Language, Message
from vaultagent.core.worker import Due, Handlers, Job, Json, Lane, Notice, Tick, Worker, notices_of
from vaultagent.mind.beat import overlong
from vaultagent.mind.beat.heartbeat import Cause
from vaultagent.mind.messages.unanswered import TERMINAL, OwnerMessage
from vaultagent.mind.tasks.task_notes import is_waiting
from vaultagent.mind.tools import approvals
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, SETTINGS

BEAT, _TALK, _TASKS = Lane("beat"), Lane("talk"), Lane("tasks")
_CLAIM_SECONDS = 30  # for `say` to ask for the answer to the message that it has saved


@dataclass
class MindWorker(Worker):
    _agent: Agent
    _reindex: Callable[[], None]
    _typing: Callable[[str], AbstractContextManager[None]]

    def poll(self, tick: Tick) -> Due:
        """Reminders fire here and now, so that no slow job can hold one up."""
        agent = self._agent
        waits = [agent.kit.agenda.tend(tick.wait_for_quiet)]
        jobs = []
        for message in agent.unanswered.waiting():
            age = (agent.owner_time.now() - message.sent).total_seconds()
            is_new_from_say = message.channel == TERMINAL and not message.attempts
            if tick.wait_for_quiet and is_new_from_say and 0 <= age < _CLAIM_SECONDS:
                waits.append(_CLAIM_SECONDS - age)
            else:
                jobs.append(Job(message.key, message.path, _TALK, partial(self._reply, message)))
        if agent.kit.proposals.due():
            path = agent.kit.proposals.folder.path
            jobs.append(Job(path, path, _TALK, lambda _: approvals.carry_out(agent.kit)))
        paths, wait = agent.tasks.due(tick.wait_for_quiet)
        waits.append(wait)
        jobs += [Job(path, path, _TASKS, partial(agent.tasks.work_on, path)) for path in paths]
        if agent.sleep.is_unfinished:
            jobs.append(Job("sleep", "sleep", BEAT, lambda _: agent.sleep.sleep_if_due()))
        if until_beat := agent.heartbeat.until_due():
            return Due(jobs, [*waits, until_beat])
        cause: Cause = "clock" if tick.wait_for_quiet else "once"
        beat = Job("beat", "beat", BEAT, partial(self._beat_if_due, cause))
        return Due([*jobs, beat], waits) if tick.wait_for_quiet else Due(jobs, waits, [beat])

    def notices(self, language: Language) -> list[Notice]:
        agent = self._agent
        general = [agent.heartbeat.trouble, agent.sleep.trouble]
        general += [agent.ping_trouble, agent.sleep.digest_trouble]
        if trouble := lack_in(agent.config) or agent.summarizer.trouble:
            general.append(Message("problem.brain", reason=trouble))
        chosen, allowed = agent.vault.settings.use_model, choices_in(agent.config)
        if chosen and allowed and chosen not in allowed:
            general.append(Message("brain.not_allowed", name=chosen, allowed=", ".join(allowed)))
        return notices_of(language, general, self._problems_by_file())

    def handlers(self) -> Handlers:
        return {
            requests.SayRequest: self._say,
            requests.BeatRequest: self._beat_now,
            requests.SleepRequest: self._sleep_now,
            requests.BrainTrialRequest: self._try_brain,
            requests.ToolRequest: partial(mcp_calls.answer, self._agent, self._reindex),
        }

    def status(self) -> Json:
        trial = self._agent.trial.last
        return {"trial": asdict(trial) if trial else None}

    def close(self) -> None:
        self._agent.kit.recall.record()
        self._agent.kit.web.close()

    def _problems_by_file(self) -> dict[str, Message]:
        agent, kit, seeds = self._agent, self._agent.kit, self._agent.heartbeat.seeds
        found = {note.path: Message("propose.waiting") for note in kit.proposals.open()}
        tasks = [note for note in agent.tasks.folder.notes() if is_waiting(note)]
        for note in tasks + agent.outbox.waiting():
            if error := note.get("agent_error"):
                found[note.path] = Message("error.told", reason=error)
        found |= kit.agenda.problems | agent.tasks.folder.problems
        found |= agent.outbox.folder.problems | kit.proposals.folder.problems
        found |= overlong.problems(kit, seeds)
        for folder in (seeds.folder, kit.intentions.folder):
            folder.notes()
            found |= folder.problems
        for path in agent.vault.settings.watched_folders:
            if names.within(path, AGENT) or not (agent.vault.root / path).is_dir():
                found[SETTINGS] = Message("watched.missing", path=path)
        return found | kit.inner_state.problems() | agent.body_files.problems()

    def _beat_if_due(self, cause: Cause, report: Report) -> None:
        if not self._agent.heartbeat.until_due():
            self._agent.beat(report, cause)
            self._agent.sleep.sleep_if_due()

    def _reply(self, message: OwnerMessage, _: Report) -> None:
        with self._typing(message.channel):
            self._agent.catch_up_index()
            self._agent.conversation.answer(message.key, in_person=False)

    def _say(self, request: requests.SayRequest) -> Json:
        if request.alone:
            self._agent.index.catch_up(ignore_progress, patience=-1)
        reply = self._agent.conversation.answer(request.key, in_person=True)
        self._reindex()
        return {"reply": reply}

    def _beat_now(self, _: requests.BeatRequest) -> Json:
        """Beat for the owner. The answer is public, as `beat --json`."""
        self._agent.catch_up_index()
        try:
            result = self._agent.beat(ignore_progress, "owner")
        finally:
            self._reindex()
        outcome, text = result.outcome, from_markdown(result.line).text
        return {"action": outcome.action, "by": outcome.by, "gate": outcome.gate, "text": text}

    def _sleep_now(self, _: requests.SleepRequest) -> Json:
        """Sleep for the owner. The answer is public, as `sleep --json`."""
        self._agent.catch_up_index()
        try:
            return asdict(self._agent.sleep.sleep())
        finally:
            self._reindex()

    def _try_brain(self, _: requests.BrainTrialRequest) -> Json:
        models = self._agent.models
        return {"trial": asdict(self._agent.trial.run(models.main)) if models else None}
