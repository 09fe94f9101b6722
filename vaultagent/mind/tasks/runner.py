"""Works on the owner's tasks: each is judged, researched and written, and may then be revised."""

import logging
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Models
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
from vaultagent.mind.tasks import research, results, task_notes, writing
from vaultagent.mind.tasks.evidence import TaskEvidence
from vaultagent.mind.tasks.judge import Judgement, judge
from vaultagent.mind.tasks.research import NOTHING, TaskProgress
from vaultagent.mind.tasks.revisions import Revisions
from vaultagent.mind.tasks.sources import TaskSources
from vaultagent.mind.tasks.subject import title_for
from vaultagent.mind.tasks.task_notes import (
    MOST_ATTEMPTS,
    RESULT_IDS,
    key_of,
    links_of,
    request_of,
    status_of,
    title_of,
    words_of,
)
from vaultagent.mind.tasks.writing import Unwritten
from vaultagent.mind.turn import agent_notes, named_notes
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.needs import Receipt
from vaultagent.text.time_phrases import folded
from vaultagent.vault.folders.copies import possible_originals
from vaultagent.vault.handled import Deed
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, inert_value, link_or_name
from vaultagent.vault.note import Note, number

_FIRST_REST, _LONGEST_REST = 60, 3600
# With only such words beside its links, a task asks for no more than their notes.
_JUST_SAVE = re.compile(
    r"(?:[\W\d]*(?:save|read|keep|summari[sz]e|capture|this|these|it|the|links?|article|video|page"
    r"|for|me|later|please|guardar?|leer?|resumir|resume|est[eoa]s?|el|enlaces?|articulo|para|luego"
    r"|por favor)\b)*[\W\d]*"
)


log = logging.getLogger(__name__)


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
        self._sources = TaskSources(self._kit, self._queue, self._catalog)
        self._revisions = Revisions(self._kit, self._models, self.folder, self._sources)

    def due(self, wait_for_quiet: bool) -> tuple[list[str], float | None]:
        """The tasks to work on now, and the seconds until another may be ready."""
        paths, waits, notes = [], [], self.folder.notes()
        ended = (one.get("agent_read") for one in notes if status_of(one) == "done")
        research.clear_away(self._kit, ended)
        for note in filter(self._wants_work, notes):
            is_under_way = status_of(note) == "working" or note.get("agent_attempts")
            typing = wait_for_quiet and not is_under_way
            wait = self.folder.until_quiet(note.path) if typing else 0
            wait = max(wait, self._resting.get(note.path, (0, 0))[0] - self._clock.ticks())
            paths += [note.path] if wait <= 0 else []
            waits += [wait] if wait > 0 else []
        return paths, min(waits, default=None)

    def work_on(self, path: str, report: Report) -> None:
        with self._one_at_a_time:  # a beat may take one up too
            note = self.folder.at(path)
            if note is None or note.problem or not self._wants_work(note):
                return
            if status_of(note) == "done":
                self._revise(note, report)
                return
            with self._kit.writer.working_on("task", key_of(note)):
                self._work_on(note, report)

    def _revise(self, note: Note, report: Report) -> None:
        try:
            self._revisions.work_on(note, report)
            self._resting.pop(note.path, None)
        except BrainDown as failure:
            self.folder.set_progress(note, None, self._rest(note.path, failure))

    def _rest(self, path: str, failure: BrainDown) -> str:
        """Leave a task alone for a while. Gives the reason, as a property's value."""
        rest = backoff.next_rest(self._resting.get(path, (0, 0))[1], _FIRST_REST, _LONGEST_REST)
        self._resting[path] = (self._clock.ticks() + max(rest, failure.wait), rest)
        return inert_value(self._kit.say("task.waiting", reason=failure.message))

    def _work_on(self, note: Note, report: Report) -> None:
        path = note.path
        if ended := self.folder.ended_before(note):
            self._settle(note, ended)
            return
        self.folder.record_start(note)
        attempts = int(number(note, "agent_attempts")) if status_of(note) == "working" else 0
        try:
            if attempts >= MOST_ATTEMPTS:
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
            why = self._rest(path, failure)
            self.folder.set_status(note, "open", agent_attempts=None, agent_error=why)
        except (TryLater, OSError):  # the vault is at fault, and the task goes on once it is not
            raise
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("task %s", path)
            reason = self._kit.say("task.failed", reason=explain(error))
            self._close(note, "failed", inert_line(reason), agent_error=inert_value(reason))

    def _settle(self, note: Note, ended: Deed) -> None:
        """Give a task that came back the status that it had reached, and why. Nothing is sent."""
        kit = self._kit
        time = kit.owner_time.formatted(datetime.fromtimestamp(ended.time, UTC), kit.language)
        status, run = ended.detail.split()
        for text in (words_of(note), note.stem):
            without_model.recover_reminder(kit, text, run)
        result = link_or_name(path) if (path := agent_notes.written(kit, run)) else ""
        told, ids = kit.say("twice.task", time=time), {RESULT_IDS: [run] if path else None}
        self.folder.append_outcome(note, status, told, result, **ids)
        TaskProgress(kit, key_of(note)).end()

    def _wants_work(self, note: Note) -> bool:
        status, changed = status_of(note), note.get("agent_read") != key_of(note)
        if note.ticked("draft"):
            return False
        if status == "done":
            return self._revisions.is_wanted(note)
        if not self._has_request(note):
            return False
        if status == "working":
            return not self._sources.are_being_read(links_of(note))
        if status == "open":
            return changed or bool(self._models) or not note.get("agent_error")
        as_original = (digest(path, words_of(note)) for path in possible_originals(note))
        return status == "needs_input" and changed and note.get("agent_read") not in as_original

    def _has_request(self, note: Note) -> bool:
        """False for an empty task, and for one that a model may not see."""
        shared = self._kit.notes.shared(note)
        return bool(shared and (title_of(shared) or shared.body.strip()))

    def _work(self, note: Note, written: datetime, report: Report) -> None:
        kit = self._kit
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
        sources = self._sources.saved(turn, links_of(note))
        if sources is None:
            return self.folder.set_status(note, "working", agent_attempts=None)
        beside = folded(re.sub(r"https?://\S+", "", words_of(note))).strip()
        named = len(note.stem.split()) > 3 and not beside  # its name is the request
        if sources and not named and _JUST_SAVE.fullmatch(beside):
            return self._finish(note, *sources)
        if self._models is None:
            raise BrainDown(Message("brain.none"))
        self._sources.await_index(report)
        return self._research(note, turn, sources, self._models, report)

    def _research(
        self, note: Note, turn: Turn, sources: list[str], models: Models, report: Report
    ) -> None:
        kit, work = self._kit, TaskProgress(self._kit, key_of(note))
        if (shared := kit.notes.shared(note)) is None:
            raise Cancelled
        request = request_of(shared, kit.notes.resolve)
        words = f"{title_of(shared)}\n\n{words_of(shared)}".strip()
        turn.asked, turn.outside = words, note.get("agent_origin") == "outside"
        evidence = TaskEvidence.of(kit, words, self._sources.named(shared, words))
        work.take_up()
        if work.note is None:
            plan = judge(turn, models.main, request, evidence)
            if plan.judged.decision == "decline" and sources:  # a link is never declined
                return self._finish(note, *sources)
            if plan.judged.decision != "do":
                return self._turn_down(note, turn, plan.judged, evidence)
            title = title_for(words, plan.judged.title) if turn.outside else plan.judged.title
            title = results.apart_from(kit, note, title or note.stem)
            work.begin(title, plan, link_or_name(note.path), turn.outside)
        for question in [question for question, found in work.findings().items() if not found]:
            self._require_wanted(note, report)
            own = Turn(kit, turn.key, given=turn.given, outside=work.planned_outside)
            with replay.of(turn.key, question):
                found = research.gather(own, models.background, request, question, evidence)
                work.put(question, found)
        self._require_wanted(note, report)
        planned = work.note or note
        title, brief = planned.get("title") or note.stem, planned.get("agent_brief")
        if not (path := agent_notes.written(kit, turn.key, title)):
            evidence = research.with_findings(kit, evidence, work.findings())
            findings = {one: found for one, found in work.findings().items() if found != NOTHING}
            try:
                written = writing.write(turn, models.main, request, brief, findings, evidence)
            except Unwritten as refusal:
                told = f"{refusal.told}\n\n{kit.say('task.unwritten')}"
                return self._close(note, "needs_input", told, agent_origin="outside")
            path = results.create(kit, note.path, title, written, turn.key)
        return self._finish(note, path, **{RESULT_IDS: [turn.key]})

    def _turn_down(self, note: Note, turn: Turn, judged: Judgement, evidence: TaskEvidence) -> None:
        kit, reason = self._kit, checked(turn, judged.message).markdown
        status = "declined" if judged.decision == "decline" else "needs_input"
        told = "\n\n".join([reason or "—", *named_notes.not_found(kit, evidence.named)])
        origin = {"agent_origin": "outside"} if turn.outside else {}
        self._close(note, status, told, **origin)
        # After outside text, the answer may not be the agent's own idea.
        if reason and judged.decision != "ask" and not turn.outside:
            receipt: Receipt = "refusal" if status == "declined" else "alternative"
            kit.inner_state.record_receipt(key_of(note), receipt, by_owner=True)

    def _require_wanted(self, note: Note, report: Report) -> None:
        report(Progress("reading"))
        now = self.folder.at(note.path)
        same = now and status_of(now) == "working" and key_of(now) == key_of(note)
        if not now or not same or now.ticked("draft") or not self._has_request(now):
            TaskProgress(self._kit, key_of(note)).end()
            raise Cancelled

    def _finish(self, note: Note, *paths: str, **more: properties.Value) -> None:
        kit = self._kit
        if not all(map(kit.vault.stamp, paths)):
            raise Failure(Message("file.missing", path=", ".join(paths)))
        links = ", ".join(map(link_or_name, self._public(paths)))
        told = [kit.say("task.done" if links else "chat.kept", link=links)]
        if RESULT_IDS in more:
            told += results.remarks_in(kit.notes.peek(paths[0]))
        self._close(note, "done", "\n\n".join(told), link_or_name(paths[0]), True, **more)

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
        /,
        **more: properties.Value | None,
    ) -> None:
        """`told` is safe Markdown. It goes under the task, and to the owner."""
        kit, key = self._kit, key_of(note)
        message = markdown.after(f"{link_or_name(note.path)}:", told)
        run = self.folder.run_key(note)
        outside = outside or "agent_origin" in more
        kit.outbox.tell(note.stem, message, digest(run, status, told), outside)
        self.folder.append_outcome(note, status, told, result, **more)
        self.folder.record_end(note, status, run)
        if status == "done":
            felt = Appraisal(0, 0.6, "self")
            kit.inner_state.record_receipt(key, "finished", felt=felt, by_owner=True)
        elif status == "failed":
            felt = Appraisal(0, -0.6, "self", coping=kit.identity.traits()["stability"])
            kit.inner_state.record_receipt(digest(key, told), felt=felt, by_owner=True)
        if status != "failed":  # what was gathered serves another try
            TaskProgress(kit, key).end()
