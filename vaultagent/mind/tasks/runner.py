"""Works on the owner's tasks: the agent judges each, and research.py carries it out."""

import logging
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Asked, Models, Request
from vaultagent.brain.shapes import ask_for
from vaultagent.core import backoff, limits
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, Failure, TryLater, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.library.intake.queue import Queue
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.talk import without_model
from vaultagent.mind.tasks import research, task_notes
from vaultagent.mind.tasks.research import TaskProgress
from vaultagent.mind.tasks.task_notes import key_of, links_of, status_of, words_of
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.needs import Receipt
from vaultagent.text.cut import shortened
from vaultagent.text.time_phrases import folded
from vaultagent.vault.folders.copies import possible_originals
from vaultagent.vault.handled import Deed
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line, inert_value, link_or_name
from vaultagent.vault.note import Note, number
from vaultagent.web.urls import link_id

_MOST_QUESTIONS = 4
_MOST_ATTEMPTS = 10
_FIRST_REST, _LONGEST_REST = 60, 3600
# With only such words beside its links, a task asks for no more than their notes.
_JUST_SAVE = re.compile(
    r"(?:[\W\d]*(?:save|read|keep|summari[sz]e|capture|this|these|it|the|links?|article|video|page"
    r"|for|me|later|please|guardar?|leer?|resumir|resume|est[eoa]s?|el|enlaces?|articulo|para|luego"
    r"|por favor)\b)*[\W\d]*"
)


log = logging.getLogger(__name__)


class _Judgement(BaseModel):
    decision: Literal["do", "ask", "propose", "decline"]
    message: str = ""
    title: str = ""
    find_out: list[str] = []


@dataclass
class TaskRunner:
    _kit: Kit
    _models: Models | None
    _queue: Queue
    _catalog: Catalog
    folder: task_notes.TaskNotes
    _clock: Clock

    def __post_init__(self) -> None:
        self._one_at_a_time = threading.Lock()
        self._resting: dict[str, tuple[float, float]] = {}  # until when, and for how long

    def due(self, wait_for_quiet: bool) -> tuple[list[str], float | None]:
        """The tasks to work on now, and the seconds until another may be ready."""
        paths, waits, notes = [], [], self.folder.notes()
        ended = (one.get("agent_read") for one in notes if status_of(one) == "done")
        research.clear_away(self._kit, ended)
        for note in filter(self._wants_work, notes):
            typing = wait_for_quiet and status_of(note) != "working"
            wait = self.folder.until_quiet(note.path) if typing else 0
            wait = max(wait, self._resting.get(note.path, (0, 0))[0] - self._clock.ticks())
            paths += [note.path] if wait <= 0 else []
            waits += [wait] if wait > 0 else []
        return paths, min(waits, default=None)

    def work_on(self, path: str, report: Report) -> None:
        with self._one_at_a_time:  # a beat may take one up too
            if note := self.folder.at(path):
                with self._kit.writer.working_on("task", key_of(note)):
                    self._work_on(note, report)

    def _work_on(self, note: Note, report: Report) -> None:
        path = note.path
        if note.problem or not self._wants_work(note):
            return
        if ended := self.folder.ended_before(note):
            self._settle(note, ended)
            return
        self.folder.record_start(note)
        attempts = int(number(note, "agent_attempts")) if status_of(note) == "working" else 0
        try:
            if attempts >= _MOST_ATTEMPTS:
                raise Failure(Message("task.interrupted", times=attempts))
            written = self._kit.owner_time.written(path)  # before the agent's own edit
            self.folder.set_status(note, "working", agent_attempts=attempts + 1, agent_error=None)
            with replay.of(key_of(note)):
                self._work(note, written, report)
            self._resting.pop(path, None)
        except Cancelled:
            changes = {"agent_attempts": attempts or None}
            self._kit.writer.set_properties(path, changes, key_of(note))
        except BrainDown as failure:
            rest = backoff.next_rest(self._resting.get(path, (0, 0))[1], _FIRST_REST, _LONGEST_REST)
            self._resting[path] = (self._clock.ticks() + max(rest, failure.wait), rest)
            reason = self._kit.say("task.waiting", reason=failure.message)
            why = inert_value(reason)
            self.folder.set_status(note, "open", agent_attempts=None, agent_error=why)
        except (TryLater, OSError):  # the vault is at fault, and the task goes on once it is not
            raise
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("task %s", path)
            reason = self._kit.say("task.failed", reason=explain(error))
            self._close(note, "failed", inert_line(reason), error=inert_value(reason))

    def _settle(self, note: Note, ended: Deed) -> None:
        """Give a task that came back the status that it had reached, and why. Nothing is sent."""
        kit = self._kit
        time = kit.owner_time.formatted(datetime.fromtimestamp(ended.time, UTC), kit.language)
        status, run = ended.detail.split()
        for text in (words_of(note), note.stem):
            without_model.recover_reminder(kit, text, run)
        result = link_or_name(path) if (path := agent_notes.written(kit, run)) else ""
        self.folder.append_outcome(note, status, kit.say("twice.task", time=time), result)
        TaskProgress(kit, key_of(note)).end()

    def _wants_work(self, note: Note) -> bool:
        status, changed = status_of(note), note.get("agent_read") != key_of(note)
        if note.ticked("draft") or not self._shown(note):
            return False
        if status == "working":
            entries = (self._queue.find(link_id(url)) for url in links_of(note))
            return all(entry is None or entry.status == "failed" for entry in entries)
        if status == "open":
            return changed or bool(self._models) or not note.get("agent_error")
        as_original = (digest(path, words_of(note)) for path in possible_originals(note))
        return status == "needs_input" and changed and note.get("agent_read") not in as_original

    def _shown(self, note: Note) -> str:
        """The request as a model may see it. Empty for a private task."""
        return task_notes.request_of(shared) if (shared := self._kit.notes.shared(note)) else ""

    def _work(self, note: Note, written: datetime, report: Report) -> None:
        kit, key, request = self._kit, key_of(note), self._shown(note)
        if len(words_of(note)) > limits.MESSAGE_CHARACTERS:
            told = kit.say("task.too_long", limit=limits.MESSAGE_CHARACTERS)
            return self._close(note, "needs_input", told)
        if not note.get("agent_read"):  # so the owner has added nothing since they sent it
            written = kit.owner_time.sent(kit.owner_time.read(note.get("agent_time")) or written)
        turn = Turn(kit, self.folder.run_key(note), given=frozenset(links_of(note)), sent=written)
        try:
            if any(without_model.remind(turn, text, []) for text in (words_of(note), note.stem)):
                link = str(turn.receipts[-1].values["link"])
                return self._close(note, "done", turn.receipts[-1].render(kit.language), link)
        except Unclear as unclear:
            question = inert_line(unclear.message.render(kit.language))
            return self._close(note, "needs_input", question)
        sources = self._sources(note, turn)
        if sources is None:
            return self.folder.set_status(note, "working", agent_attempts=None)
        beside = folded(re.sub(r"https?://\S+", "", words_of(note))).strip()
        named = len(note.stem.split()) > 3 and not beside  # its name is the request
        if sources and not named and _JUST_SAVE.fullmatch(beside):
            return self._finish(note, *sources)
        if self._models is None:
            raise BrainDown(Message("brain.none"))
        kit.index.look_for_private()
        work = TaskProgress(kit, key)
        work.take_up()
        if work.note is None:
            judged = self._judge(request, self._models)
            if judged.decision == "decline" and sources:  # a link is never declined
                return self._finish(note, *sources)
            if judged.decision != "do":
                status = "declined" if judged.decision == "decline" else "needs_input"
                self._close(note, status, (reason := kit.cited(judged.message).markdown) or "—")
                if reason and judged.decision != "ask":
                    receipt: Receipt = "refusal" if status == "declined" else "alternative"
                    kit.inner_state.record_receipt(key, receipt, by_owner=True)
                return None
            questions = tuple(filter(str.strip, judged.find_out))[:_MOST_QUESTIONS]
            questions = questions or (shortened(request, 300),)
            title, link = judged.title or note.stem, link_or_name(note.path)
            work.begin(title, judged.message, questions, link)
        if public := self._public(sources):
            request += "\n\n" + turn.wrap_untrusted("\n".join(map(markdown.wikilink, public)))
        return self._finish(note, self._carry_out(note, turn, request, self._models, report))

    def _sources(self, note: Note, turn: Turn) -> list[str] | None:
        """The Library notes of a task's links. None while they are being read."""
        if links_of(note):
            self._catalog.refresh()
        found = {url: self._catalog.find(link_id(url)) for url in links_of(note)}
        missing = [url for url, path in found.items() if not path]
        for url in missing:
            if (entry := self._queue.find(link_id(url))) and entry.status == "failed":
                raise Failure(Message("problem.in", path=url, reason=entry.error))
        if missing:
            without_model.capture_links(turn, "\n".join(missing))
        return None if missing else [path for path in found.values() if path]

    def _judge(self, request: str, models: Models) -> _Judgement:
        kit = self._kit
        web = kit.prompt("judge_web") if kit.web.is_on else ""
        asked = Asked(f"{kit.prompt('judge', web=web)}\n\n<task>\n{request}\n</task>")
        seconds = kit.vault.settings.turn_seconds
        asking = Request(kit.identity.prompt(), (asked,), seconds=seconds)
        return ask_for(Fitted(models.main, kit, rules=""), asking, _Judgement)

    def _carry_out(self, note: Note, turn: Turn, task: str, models: Models, report: Report) -> str:
        kit, work = self._kit, TaskProgress(self._kit, key_of(note))

        def still_wanted() -> None:
            report(Progress("reading"))
            now = self.folder.at(note.path)
            same = now and status_of(now) == "working" and key_of(now) == key_of(note)
            if not now or not same or now.ticked("draft") or not self._shown(now):
                work.end()
                raise Cancelled

        for question in [question for question, found in work.findings().items() if not found]:
            still_wanted()
            own = Turn(kit, turn.key, given=turn.given, outside=turn.outside)
            with replay.of(turn.key, question):
                work.put(question, research.gather(own, models.background, task, question))
        still_wanted()
        plan = work.note or note
        if path := agent_notes.written(kit, turn.key, plan.get("title")):
            return path
        body = research.write(turn, models.main, task, plan.get("agent_brief"), work.findings())
        lead = kit.say("task.for", link=link_or_name(note.path))
        text = f"{lead}\n\n{body}"
        return agent_notes.write(kit, plan.get("title"), text, turn.key, outside=True)

    def _finish(self, note: Note, *results: str) -> None:
        if not all(map(self._kit.vault.stamp, results)):
            raise Failure(Message("file.missing", path=", ".join(results)))
        links = ", ".join(map(link_or_name, self._public(results)))
        told = self._kit.say("task.done" if links else "chat.kept", link=links)
        self._close(note, "done", told, link_or_name(results[0]), outside=True)

    def _public(self, paths: Sequence[str]) -> list[str]:
        """The paths whose names may reach a model or a chat."""
        return [path for path in paths if self._kit.notes.peek(path)]

    def _close(
        self,
        note: Note,
        status: str,
        told: str,
        result: str = "",
        outside: bool = False,
        error: str | None = None,
    ) -> None:
        """`told` is safe Markdown. It goes under the task, and to the owner."""
        kit, key = self._kit, key_of(note)
        message = markdown.after(f"{link_or_name(note.path)}:", told)
        run = self.folder.run_key(note)
        kit.outbox.tell(note.stem, message, digest(run, status, told), outside)
        self.folder.append_outcome(note, status, told, result, error)
        self.folder.record_end(note, status, run)
        if status == "done":
            felt = Appraisal(0, 0.6, "self")
            kit.inner_state.record_receipt(key, "finished", felt=felt, by_owner=True)
        elif status == "failed":
            felt = Appraisal(0, -0.6, "self", coping=kit.identity.traits()["stability"])
            kit.inner_state.record_receipt(digest(key, told), felt=felt, by_owner=True)
        if status != "failed":  # what was gathered serves another try
            TaskProgress(kit, key).end()
