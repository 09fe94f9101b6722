"""Revises a finished task's result, once for each request that the owner adds under the task.

The result alone is changed within the revision's job. So `undo` puts the result back and leaves
the outcome under the request, which keeps it from being carried out again.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Model, Models
from vaultagent.core import limits
from vaultagent.core.errors import Cancelled, Failure, TryLater, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.mind.tasks import follow_ups, results, writing
from vaultagent.mind.tasks.evidence import TaskEvidence
from vaultagent.mind.tasks.follow_ups import AddedLine
from vaultagent.mind.tasks.sources import TaskSources
from vaultagent.mind.tasks.subject import subject_of, title_for
from vaultagent.mind.tasks.task_notes import (
    MOST_ATTEMPTS,
    RESULT_IDS,
    TaskNotes,
    links_to_fetch,
    result_ids,
    status_of,
    title_of,
)
from vaultagent.mind.tasks.writing import ResultText, Unwritten
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.text.cut import up_to_each_stop
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note, number

log = logging.getLogger(__name__)


@dataclass
class Revisions:
    _kit: Kit
    _models: Models | None
    _folder: TaskNotes
    _sources: TaskSources

    def is_wanted(self, note: Note) -> bool:
        """For a task that is done."""
        lines = self._asked(note)
        if not lines or self._folder.was_a_remark(lines[-1].key):
            return False
        if self._sources.are_being_read(links_to_fetch(_joined(lines))):
            return False
        is_untold = follow_ups.plainly_asks(lines) and not note.get("agent_error")
        return bool(self._models) or is_untold

    def work_on(self, note: Note, report: Report) -> None:
        """Raises BrainDown, with the request still waiting."""
        if not (lines := self._asked(note)):
            return
        attempts, key = int(number(note, "agent_attempts")), lines[-1].key
        try:
            if self._settle(note, lines):
                return
            if attempts >= MOST_ATTEMPTS:
                raise Failure(Message("task.interrupted", times=attempts))
            self._folder.set_progress(note, attempts + 1)
            with replay.of(key):
                self._work(note, lines, report)
        except Cancelled:
            self._folder.set_progress(note, None)
        except (TryLater, OSError):
            raise
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("revision of %s", note.path)
            reason = inert_line(self._kit.say("task.unrevised", reason=explain(error)))
            self._close(note, lines[-1], reason, {})

    def _asked(self, note: Note) -> list[AddedLine]:
        """The lines that wait. None of those that an earlier version of the agent passed over."""
        lines = follow_ups.lines_under(note)
        if not note.get(RESULT_IDS):
            old = self._folder.lines_at_first_sight(follow_ups.stage_of(note), len(lines))
            lines = lines[old:]
        shared = self._kit.notes.shared(note) if lines else None
        return [line for line in lines if shared and line.text in shared.body]

    def _settle(self, note: Note, lines: list[AddedLine]) -> bool:
        """Close a request that was carried out before a crash, or before the task came back."""
        for line in reversed(lines):
            if self._folder.was_revised(line.key):
                self._folder.append_revision(note, line.end, self._kit.say("twice.revision"), {})
                return True
        result = None
        with suppress(Failure):  # which is told if the lines turn out to be a request
            result = results.of_task(self._kit, note)
        for line in reversed(lines):
            if result and result.get(results.REVISION) == line.key:
                self._finish(note, line, result.path, "task.revised")
                return True
        for line in (line for line in reversed(lines) if self._folder.began_revision(line.key)):
            if path := agent_notes.written(self._kit, line.key):
                self._finish(note, line, path, _outcome_beside(result))
                return True
        return False

    def _work(self, note: Note, lines: list[AddedLine], report: Report) -> None:
        kit, change, key = self._kit, _joined(lines), lines[-1].key
        if self._models is None:
            raise BrainDown(Message("brain.none"))
        if len(change) > limits.MESSAGE_CHARACTERS:
            raise Failure(Message("talk.too_long", limit=limits.MESSAGE_CHARACTERS))
        is_plain = follow_ups.plainly_asks(lines)
        if not is_plain and not follow_ups.asks_by_model(kit, self._models.background, change):
            self._folder.record_remark(key)
            raise Cancelled
        turn = Turn(kit, key, outside=True)
        if self._sources.saved(turn, links_to_fetch(change)) is None:
            raise Cancelled
        self._sources.await_index(report)
        self._folder.record_revision(key, has_ended=False)
        report(Progress("reading"))
        with kit.writer.working_on("task", key):
            try:
                path, outcome = self._revise(turn, note, change, self._models.main)
            except Unwritten as refusal:
                told = markdown.after(kit.say("task.unrevised_because"), refusal.told)
                self._tell(note, key, told)  # within the job, so it is as private as its sources
                path, outcome = "", told
        if path:
            self._finish(note, lines[-1], path, outcome)
        else:
            self._close(note, lines[-1], outcome, {"agent_origin": "outside"})

    def _revise(self, turn: Turn, note: Note, change: str, model: Model) -> tuple[str, str]:
        """The path of the revised result, and the key of the sentence that tells of it."""
        kit, result = self._kit, results.of_task(self._kit, note)
        if (shared := kit.notes.shared(note)) is None:
            raise Cancelled
        task = f"{title_of(note)}\n\n{follow_ups.first_request(shared)}".strip()
        turn.asked, but = f"{task}\n\n{change}", [result.path] if result else []
        evidence = TaskEvidence(turn.asked, self._sources.named(shared, turn.asked, *but))
        searches = [evidence.search(kit, subject_of(one), but) for one in (change, task)]
        evidence = evidence.with_first(*searches)
        if result is None:
            written = writing.write(turn, model, turn.asked, "", {}, evidence)
            self._require_wanted(note, turn.key)
            title = results.apart_from(kit, note, title_for(task, ""))
            path = results.create(kit, note.path, title, written, turn.key)
            return path, _outcome_beside(None)
        turn.drew_on(result.path)
        before, own = results.text_of(result), results.owners_words(result, result)
        turn.asked = "\n\n".join([turn.asked, *own])
        evidence = evidence.with_cited(kit, before)
        written = writing.revise(turn, model, task, before, own, change, evidence)
        self._require_wanted(note, turn.key)
        return self._put(note, result, _whole(kit, before, written, change), turn.key)

    def _put(self, note: Note, read: Note, written: ResultText, key: str) -> tuple[str, str]:
        """In place, unless the note has left Agent/ or it is not known who wrote what in it."""
        kit = self._kit
        path = (results.of_task(kit, note) or read).path  # it may have been renamed meanwhile
        change = partial(results.revised, kit, note.path, written, key, read)
        is_known = read.get(results.WRITTEN) or kit.writer.wrote(read)
        if is_known and names.within(path, AGENT) and kit.writer.edit(path, change, key):
            return path, "task.revised"
        title, own = read.get("title") or read.stem, results.owners_words(read, read)
        return results.create(kit, note.path, title, written, key, own), _outcome_beside(read)

    def _require_wanted(self, note: Note, key: str) -> None:
        now = self._folder.at(note.path)
        if not now or now.ticked("draft") or status_of(now) != "done":
            raise Cancelled
        if key not in (line.key for line in self._asked(now)):
            raise Cancelled

    def _finish(self, note: Note, line: AddedLine, path: str, outcome: str) -> None:
        kit, link = self._kit, link_or_name(path)
        result = kit.notes.peek(path)
        told = "\n\n".join([kit.say(outcome, link=link), *results.remarks_in(result)])
        ids = [result.get("agent_id") if result else "", *result_ids(note)]
        felt = Appraisal(0, 0.6, "self")
        kit.inner_state.record_receipt(line.key, "finished", felt=felt, by_owner=True)
        changes = {"agent_result": link, RESULT_IDS: [*dict.fromkeys(filter(None, ids))]}
        self._close(note, line, told, changes)

    def _close(self, note: Note, line: AddedLine, told: str, changes: properties.Changes) -> None:
        self._tell(note, line.key, told)
        self._folder.append_revision(note, line.end, told, changes)
        self._folder.record_revision(line.key, has_ended=True)

    def _tell(self, note: Note, key: str, told: str) -> None:
        message = markdown.after(f"{link_or_name(note.path)}:", told)
        self._kit.outbox.tell(note.stem, message, key, outside=True)


def _joined(lines: list[AddedLine]) -> str:
    return "\n".join(line.text for line in lines)


def _outcome_beside(result: Note | None) -> str:
    return "task.revised_apart" if result else "task.written_again"


def _whole(kit: Kit, before: str, written: ResultText, change: str) -> ResultText:
    """Asked to add a section, a small model may give only that, which must not replace the rest."""
    text = written.cited.markdown
    if text.split() == before.split():
        raise Failure(Message("task.unchanged"))
    old = [one.strip() for one in up_to_each_stop(before) if len(one.split()) > 3]
    keeps_some = any(one in text for one in old)
    if keeps_some or len(text) >= len(before) or not follow_ups.asks_to_add(change):
        return written
    earlier = replace(kit.linked(before), markdown=before)
    both = earlier.followed_by(written.cited)
    return replace(written, cited=replace(both, paths=tuple(dict.fromkeys(both.paths))))
