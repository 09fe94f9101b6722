"""Agent/Tasks: the owner's requests. The agent judges each, and its workers carry it out."""

import logging
import re
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Asked, Models, Request
from vaultagent.brain.prompts import prompt
from vaultagent.brain.shapes import ask_for
from vaultagent.core import backoff, limits
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, Failure, TryLater, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message, say
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.library.intake.queue import Queue
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.talk import without_model
from vaultagent.mind.talk.recovery import recover_reminder
from vaultagent.mind.tasks import research
from vaultagent.mind.tasks.research import TaskPlan, TaskProgress
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.needs import Receipt
from vaultagent.text.cut import shortened
from vaultagent.text.time_phrases import folded
from vaultagent.vault.folders.copies import appended_to, possible_originals
from vaultagent.vault.folders.note_folder import WorkFolder
from vaultagent.vault.handled import Deed, Handled
from vaultagent.vault.layout import NOTES, TASKS
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, inert_value, link_or_name
from vaultagent.vault.note import Note, number
from vaultagent.web.urls import link_id

STATUSES = ("open", "working", "done", "declined", "needs_input", "failed")

_MOST_QUESTIONS = 4
_MOST_ATTEMPTS = 10
_FIRST_REST, _LONGEST_REST = 60, 3600
# With only such words beside its links, a task asks for no more than their notes.
_JUST_SAVE = re.compile(
    r"(?:[\W\d]*(?:save|read|keep|summari[sz]e|capture|this|these|it|the|links?|article|video|page"
    r"|for|me|later|please|guardar?|leer?|resumir|resume|est[eoa]s?|el|enlaces?|articulo|para|luego"
    r"|por favor)\b)*[\W\d]*"
)
_OWN_BLOCK = re.compile(r"^> \[!info\] (?:.*\n>)*.*\n?", re.MULTILINE)

log = logging.getLogger(__name__)


class _Judgement(BaseModel):
    decision: Literal["do", "ask", "propose", "decline"]
    message: str = ""
    title: str = ""
    find_out: list[str] = []


class Tasks:
    def __init__(
        self,
        kit: Kit,
        models: Models | None,
        queue: Queue,
        catalog: Catalog,
        handled: Handled,
        clock: Clock,
    ) -> None:
        self.folder = WorkFolder(kit.vault, handled, TASKS, clock)
        self._kit = kit
        self._models = models
        self._queue = queue
        self._catalog = catalog
        self._handled = handled
        self._clock = clock
        self._one_at_a_time = threading.Lock()
        self._resting: dict[str, tuple[float, float]] = {}  # until when, and for how long

    def add(self, text: str, key: str, sent: datetime) -> str:
        """`text` is the owner's, from a message, so there is no typing to wait for."""
        path = self.folder.place(shortened(text, 60), key)
        fields = {"agent_status": "working", "agent_time": self._kit.owner_time.stored(sent)}
        self._kit.writer.create(path, properties.compose(fields, f"{text}\n"), key)
        return path

    def due(self, patient: bool) -> tuple[list[str], float | None]:
        """The tasks to work on now, and the seconds until another may be ready."""
        paths, waits, notes = [], [], self.folder.notes()
        ended = (one.get("agent_read") for one in notes if status_of(one) == "done")
        research.clear_away(self._kit, ended)
        for note in filter(self._wants_work, notes):
            typing = patient and status_of(note) != "working"
            wait = self.folder.until_quiet(note.path) if typing else 0
            wait = max(wait, self._resting.get(note.path, (0, 0))[0] - self._clock.ticks())
            paths += [note.path] if wait <= 0 else []
            waits += [wait] if wait > 0 else []
        return paths, min(waits, default=None)

    def work_on(self, path: str, report: Report) -> None:
        with self._one_at_a_time:  # a beat may take one up too
            if note := self._kit.vault.read(path):
                with self._kit.writer.working_on("task", _key(note)):
                    self._work_on(note, report)

    def _work_on(self, note: Note, report: Report) -> None:
        path = note.path
        if note.problem or not self._wants_work(note):
            return
        if ended := self._ended_before(note):
            self._settle(note, ended)
            return
        self._record_start(note)
        attempts = int(number(note, "agent_attempts")) if status_of(note) == "working" else 0
        try:
            if attempts >= _MOST_ATTEMPTS:
                raise Failure(Message("task.interrupted", times=attempts))
            written = self._kit.owner_time.written(path)  # before the agent's own edit
            self._set(note, "working", agent_attempts=attempts + 1, agent_error=None)
            with replay.of(_key(note)):
                self._work(note, written, report)
            self._resting.pop(path, None)
        except Cancelled:
            self._kit.writer.set_properties(path, {"agent_attempts": attempts or None}, _key(note))
        except BrainDown as failure:
            rest = backoff.next_rest(self._resting.get(path, (0, 0))[1], _FIRST_REST, _LONGEST_REST)
            self._resting[path] = (self._clock.ticks() + max(rest, failure.wait), rest)
            reason = say("task.waiting", self._kit.language, reason=failure.message)
            self._set(note, "open", agent_attempts=None, agent_error=inert_value(reason))
        except (TryLater, OSError):  # the vault is at fault, and the task goes on once it is not
            raise
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("task %s", path)
            reason = say("task.failed", self._kit.language, reason=explain(error))
            self._close(note, "failed", inert_line(reason), agent_error=inert_value(reason))

    def _ended_before(self, note: Note) -> Deed | None:
        """How the run ended, if this is the note as it was before a run, and not a new request."""
        vault, stamp = self._kit.vault, self._kit.vault.stamp(note.path)
        back = self._handled.returned(TASKS, note.path, _stage(note), stamp) if stamp else None
        if back is None or (back.original and back.original not in possible_originals(note)):
            return None
        ended = self._handled.last(*_ending(back.deed.detail, note))
        if ended is None or ended.number < back.deed.number:
            return None
        beside_it = back.original and vault.stamp(back.original)
        return ended if back.certain or back.same_day or _is_under_way(note) or beside_it else None

    def _record_start(self, note: Note) -> None:
        if not (stamp := self._kit.vault.stamp(note.path)):
            return
        known = self._handled.returned(TASKS, note.path, _stage(note), stamp)
        if not (known and _is_under_way(note)):
            self._handled.take(TASKS, note.path, _stage(note), stamp, _key(note))

    def _settle(self, note: Note, ended: Deed) -> None:
        """It gets the status that it had reached, and the reason why. Nothing is sent."""
        kit = self._kit
        time = kit.owner_time.formatted(datetime.fromtimestamp(ended.time, UTC), kit.language)
        status, run = ended.detail.split()
        for text in (_words(note), note.stem):
            recover_reminder(kit, text, run)
        made = filter(None, map(kit.vault.read, kit.vault.walk(NOTES).files))
        result = next((link_or_name(one.path) for one in made if one.get("agent_id") == run), "")
        self._append(note, status, say("twice.task", kit.language, time=time), result)
        TaskProgress(kit, _key(note)).end()

    def _run_key(self, note: Note) -> str:
        """A task that is reopened or written anew gets a result and a message of its own."""
        ended = self._handled.last(*_ending(_key(note), note))
        earlier = [*appended_to(note), *([str(ended.number)] if ended else [])]
        return digest(_key(note), *earlier) if earlier else _key(note)

    def _wants_work(self, note: Note) -> bool:
        status, changed = status_of(note), note.get("agent_read") != _key(note)
        if note.ticked("draft") or self._kit.vault.is_withheld(note) or not _request(note):
            return False
        if status == "working":
            entries = (self._queue.find(link_id(url)) for url in _links(note))
            return all(entry is None or entry.status == "failed" for entry in entries)
        if status == "open":
            return changed or bool(self._models) or not note.get("agent_error")
        as_original = (digest(path, _words(note)) for path in possible_originals(note))
        return status == "needs_input" and changed and note.get("agent_read") not in as_original

    def _work(self, note: Note, written: datetime, report: Report) -> None:
        kit, key, request = self._kit, _key(note), _request(note)
        if len(_words(note)) > limits.MESSAGE_CHARACTERS:
            told = say("task.too_long", kit.language, limit=limits.MESSAGE_CHARACTERS)
            return self._close(note, "needs_input", told)
        if not note.get("agent_read"):  # so the owner has added nothing since they sent it
            written = kit.owner_time.sent(kit.owner_time.read(note.get("agent_time")) or written)
        turn = Turn(kit, self._run_key(note), given=frozenset(_links(note)), sent=written)
        try:
            if any(without_model.remind(turn, text, []) for text in (_words(note), note.stem)):
                link = str(turn.receipts[-1].values["link"])
                return self._close(note, "done", turn.receipts[-1].render(kit.language), link)
        except Unclear as unclear:
            return self._close(
                note, "needs_input", inert_line(unclear.message.render(kit.language))
            )
        sources = self._sources(note, turn)
        if sources is None:
            return self._set(note, "working", agent_attempts=None)
        beside = folded(re.sub(r"https?://\S+", "", _words(note))).strip()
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
            plan = TaskPlan(
                judged.title or note.stem,
                judged.message,
                questions or (shortened(request, 300),),
            )
            work.begin(plan, link_or_name(note.path))
        if public := self._public(sources):
            request += "\n\n" + turn.wrap_untrusted("\n".join(map(markdown.wikilink, public)))
        return self._finish(note, self._carry_out(note, turn, work, request, self._models, report))

    def _sources(self, note: Note, turn: Turn) -> list[str] | None:
        """The Library notes of its links. None while they are being read."""
        if _links(note):
            self._catalog.refresh()
        found = {url: self._catalog.find(link_id(url)) for url in _links(note)}
        missing = [url for url, path in found.items() if not path]
        for url in missing:
            if (entry := self._queue.find(link_id(url))) and entry.status == "failed":
                raise Failure(Message("problem.in", path=url, reason=entry.error))
        if missing:
            without_model.capture_links(turn, "\n".join(missing))
        return None if missing else [path for path in found.values() if path]

    def _judge(self, request: str, models: Models) -> _Judgement:
        kit = self._kit
        web = prompt("judge_web", kit.language) if kit.web.is_on else ""
        asked = Asked(f"{prompt('judge', kit.language, web=web)}\n\n<task>\n{request}\n</task>")
        seconds = kit.vault.settings.turn_seconds
        asking = Request(kit.identity.prompt(), (asked,), seconds=seconds)
        return ask_for(Fitted(models.main, kit, rules=""), asking, _Judgement)

    def _carry_out(
        self,
        note: Note,
        turn: Turn,
        work: TaskProgress,
        request: str,
        models: Models,
        report: Report,
    ) -> str:
        kit = self._kit

        def still_wanted() -> None:
            report(Progress("reading"))
            now = kit.vault.read(note.path)
            if (
                now is None
                or now.ticked("draft")
                or status_of(now) != "working"
                or _key(now) != _key(note)
            ):
                work.end()
                raise Cancelled

        for question in [question for question, found in work.findings().items() if not found]:
            still_wanted()
            own = Turn(kit, turn.key, given=turn.given, outside=turn.outside)
            with replay.of(turn.key, question):
                work.put(question, research.gather(own, models.background, request, question))
        still_wanted()
        plan = work.note or note
        if path := agent_notes.written(kit, plan.get("title"), turn.key):
            return path
        body = research.write(turn, models.main, request, plan.get("agent_brief"), work.findings())
        lead = say("task.for", kit.language, link=link_or_name(note.path))
        return agent_notes.write(
            kit, plan.get("title"), f"{lead}\n\n{body}", turn.key, outside=True
        )

    def _finish(self, note: Note, *results: str) -> None:
        if not all(map(self._kit.vault.stamp, results)):
            raise Failure(Message("file.missing", path=", ".join(results)))
        links = ", ".join(map(link_or_name, self._public(results)))
        told = say("task.done" if links else "chat.kept", self._kit.language, link=links)
        self._close(note, "done", told, link_or_name(results[0]), outside=True)

    def _public(self, paths: Sequence[str]) -> list[str]:
        """Those whose names may reach a model or a chat."""
        vault = self._kit.vault
        return [path for path in paths if (one := vault.read(path)) and not vault.is_withheld(one)]

    def _close(
        self,
        note: Note,
        status: str,
        told: str,
        result: str = "",
        outside: bool = False,
        agent_error: str | None = None,
    ) -> None:
        """`told` is safe Markdown. It goes under the task, and to the owner."""
        kit, key = self._kit, _key(note)
        message, run = markdown.after(f"{link_or_name(note.path)}:", told), self._run_key(note)
        kit.outbox.tell(note.stem, message, digest(run, status, told), outside)
        self._append(note, status, told, result, agent_error)
        self._handled.add(*_ending(key, note), detail=f"{status} {run}")
        if status == "done":
            kit.inner_state.record_receipt(
                key, "finished", felt=Appraisal(0, 0.6, "self"), by_owner=True
            )
        elif status == "failed":
            felt = Appraisal(0, -0.6, "self", coping=kit.identity.traits()["stability"])
            kit.inner_state.record_receipt(digest(key, told), felt=felt, by_owner=True)
        if status != "failed":  # what was gathered serves another try
            TaskProgress(kit, key).end()

    def _append(
        self, note: Note, status: str, told: str, result: str = "", error: str | None = None
    ) -> None:
        kit, key = self._kit, _key(note)
        block = markdown.quoted(f"[!info] {kit.owner_time.wall():%Y-%m-%d %H:%M}\n{told}")
        changes = {"agent_status": status, "agent_read": key, "agent_attempts": None}
        changes |= {"agent_result": result or None, "agent_error": error}

        def closed_note(now: Note) -> str:
            body = f"{now.body.rstrip()}\n\n{block}\n\n".lstrip("\n")
            return properties.splice(properties.with_body(now.text, body), changes)

        kit.writer.edit(note.path, closed_note, key)

    def _set(self, note: Note, status: str, **more: properties.Value | None) -> None:
        changes = {"agent_status": status, "agent_read": _key(note), **more}
        self._kit.writer.set_properties(note.path, changes, _key(note))


def status_of(note: Note) -> str:
    status = note.get("agent_status").lower()
    return status if status in STATUSES else "open"


def _words(note: Note) -> str:
    """The owner's, without what the agent has appended."""
    return re.sub(r"\n{3,}", "\n\n", _OWN_BLOCK.sub("", note.body)).strip()


def _request(note: Note) -> str:
    """With the agent's questions, which the owner's later words answer."""
    title = note.stem
    title = "" if re.fullmatch(r"(?i)(untitled|sin título)( \d+)?", title) else title
    return f"{title}\n\n{note.body.strip()}".strip()


def _links(note: Note) -> list[str]:
    """Those of a pasted article or newsletter are its author's, and are not fetched."""
    links = list(links_in(_words(note)))
    return [] if len(links) > 1 and is_document(_words(note)) else links


def _is_under_way(note: Note) -> bool:
    waiting = status_of(note) == "open" and note.get("agent_error") and not appended_to(note)
    return bool(note.get("agent_read") and (status_of(note) == "working" or waiting))


def _stage(note: Note) -> str:
    """With the outcomes so far, so a task that is reopened differs from an older copy of it."""
    return f"{note.body}\n{note.get('agent_result')}"


def _ending(key: str, note: Note) -> tuple[str, ...]:
    return ("task ended", key, *_stage(note).split())


def _key(note: Note) -> str:
    return digest(note.path, _words(note))
