"""One beat: look for something to attend to, choose, act, pass the gate, and leave a line."""

import logging
import threading
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from vaultagent.brain.budget import OverBudget
from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.model import Models
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, Failure, explain
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.beat import choosing, tallies
from vaultagent.mind.beat.actions import intentions, journal, start_conversation, study, watch
from vaultagent.mind.beat.actions.seeds import Seeds
from vaultagent.mind.beat.actions.upkeep import Upkeep
from vaultagent.mind.beat.actions.watched_note import Watched
from vaultagent.mind.beat.ask_model import BeatModel
from vaultagent.mind.beat.log import BeatOutcome, add_line, write_line
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.beat.spending_policy import SpendingPolicy
from vaultagent.mind.character.inner_state import Snapshot
from vaultagent.mind.tasks.runner import TaskRunner
from vaultagent.mind.tasks.task_notes import status_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche.choice import ASKED_FOR
from vaultagent.vault.markup.inert import inert_line, link_or_name

# Only a beat by the clock waits for the owner to stop typing. One they ask for waits for nothing.
Cause = Literal["clock", "once", "owner"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BeatResult:
    line: str
    outcome: BeatOutcome


@dataclass
class Heartbeat:
    _kit: Kit
    _models: Models | None
    _tasks: TaskRunner
    _catalog: Catalog
    _spending_policy: SpendingPolicy
    _cache: Path
    _clock: Clock

    def __post_init__(self) -> None:
        self.trouble: Message | None = None
        self.seeds = Seeds(self._kit, self._clock)
        self._watched = Watched(self._kit, self._cache)
        self._upkeep = Upkeep(self._kit)
        self._one_at_a_time = threading.Lock()
        self._tried: datetime | None = None  # for when State.md cannot be written

    def until_due(self) -> float:
        """Seconds until the next beat. However many were missed, one is due."""
        owner_time, times = self._kit.owner_time, [self._tried, tallies.last_beat(self._kit)]
        last = max((one for one in times if one and one <= owner_time.now()), default=None)
        interval = 60 * self._kit.vault.settings.heartbeat_minutes
        return max(0, interval - (owner_time.now() - last).total_seconds()) if last else 0

    def beat(self, report: Report, cause: Cause = "clock") -> BeatResult:
        kit = self._kit
        with self._one_at_a_time:
            self._tried = began = kit.owner_time.now()
            now, stamp = kit.inner_state.now(), kit.owner_time.stored(began)
            try:
                outcome = self._released(self._run(now, report, cause))
                kit.recall.record()
                line = write_line(kit, now, outcome)
                if outcome.by != "failed":
                    dormant = outcome.by == "dormant" or None
                    kit.inner_state.save(
                        "beat", agent_last_beat=stamp, agent_pulse=stamp, agent_dormant=dormant
                    )
                    self.trouble = None
            except Cancelled:
                raise
            except Exception as error:  # the beat's boundary
                if not isinstance(error, Failure | OSError):
                    log.exception("beat")
                outcome = self._released(self._failed(error))
                line = write_line(kit, now, outcome)
            return BeatResult(line, outcome)

    def _run(self, now: Snapshot, report: Report, cause: Cause) -> BeatOutcome:
        kit = self._kit
        found = self._options(now, report, cause)
        options = {one: self._obstacle(one, now, cause) for one in found}
        for line in kit.unprompted.drop_moot():  # only now that the survey has followed any rename
            add_line(kit, line)
        obstacles = [obstacle for option, obstacle in options.items() if option.wakes]
        if not obstacles:
            why = "dormant" if now.dormant else "idle"
            return BeatOutcome("rest", why, kit.say(f"beat.{why}"))
        wanted = choosing.wanted(list(options), now, tallies.is_ruminating(kit))
        unfunded = BeatOutcome("rest", "rule", kit.say("beat.unfunded"))
        ranked = choosing.best([one for one in wanted if not options[one]])
        if all(obstacles) or not ranked:
            held = [one for one in wanted if options[one] not in ("", "beat.still_resting")]
            told = kit.say(obstacles[0] if all(obstacles) else "beat.rather_rest")
            return self._run_without_model(held, unfunded) or BeatOutcome("rest", "rule", told)
        kit.inner_state.save("beat", agent_last_beat=kit.owner_time.stored())
        try:
            key = digest("beat", kit.owner_time.now().isoformat())
            with kit.writer.working_on("beat", key):
                return self._act(ranked, now, key)
        except OverBudget as failure:
            told = inert_line(kit.say("beat.no_budget", reason=failure.message))
            return self._run_without_model(wanted, unfunded) or BeatOutcome("rest", "rule", told)
        except BrainDown as failure:
            failed = self._failed(failure)
            return self._run_without_model(wanted, failed) or failed
        except BrainDeclined:
            self._spending_policy.pause(now)
            raise

    def _run_without_model(self, wanted: list[Option], cause: BeatOutcome) -> BeatOutcome | None:
        """The first thing that can be done while the model is out of reach, told with why it is."""
        kit = self._kit
        with kit.writer.working_on("beat", digest("beat", kit.owner_time.now().isoformat())):
            for option in wanted:
                act = option.while_model_is_down if option.with_model else option.without_model
                if act and (done := act()):
                    return BeatOutcome(option.action, cause.by, f"{done.told} {cause.told}")
        return None

    def _failed(self, error: Exception) -> BeatOutcome:
        self.trouble = Message("beat.failed", reason=explain(error))
        return BeatOutcome("rest", "failed", inert_line(self.trouble.render(self._kit.language)))

    def _obstacle(self, option: Option, now: Snapshot, cause: Cause) -> str:
        """The key of the sentence that says why an option is not open now. Empty if it is."""
        if not self._models:
            return "" if option.without_model else "beat.no_model"
        own_ends = option.with_model and option.action not in ASKED_FOR
        return self._spending_policy.objection(now, cause == "owner") if own_ends else ""

    def _act(self, ranked: list[Option], now: Snapshot, key: str) -> BeatOutcome:
        kit = self._kit
        model = self._models.background if self._models else None
        if model and any(option.with_model for option in ranked):
            kit.index.look_for_private()
            withheld = kit.notes.is_withheld
            ranked = [one for one in ranked if not (one.subject and withheld(one.subject))]
        chosen = choosing.choose(ranked, now, BeatModel(kit, model, key) if model else None)
        by = "model" if chosen.by_model else "rule"
        if (option := chosen.option) is None:
            self._spending_policy.pause(now)
            return BeatOutcome("rest", by, kit.say("beat.chose_rest"), chosen.reason)
        if model and option.with_model:
            try:
                done = option.with_model(BeatModel(kit, model, key))
            except BrainDeclined:
                # Or this one thing would be paid for, and fail, again and again.
                if settle := option.declined or option.without_model:
                    settle()
                raise
            if option.action not in ASKED_FOR:
                self._spending_policy.resume(now)
        else:
            assert option.without_model
            done = option.without_model()
        return BeatOutcome(option.action, by, done.told, chosen.reason, done.gate)

    def _options(self, now: Snapshot, report: Report, cause: Cause) -> list[Option]:
        kit = self._kit
        asked, wait_for_quiet = cause == "owner", cause == "clock"
        self._catalog.refresh(if_older_than=0 if asked else 60)
        sources = study.fresh_sources(kit, self._catalog, newest_too=asked)
        # Unless the owner asked for this beat, the tasks that are due have begun already.
        paths = self._tasks.due(wait_for_quiet=False)[0] if asked else []
        options = [Option("task", path, None, partial(self._work, path, report)) for path in paths]
        options += watch.options(kit, self._watched, wait_for_quiet)
        options += self._upkeep.options(afresh=asked)
        options += self.seeds.options(sources, wait_for_quiet) + study.options(kit, sources)
        if not now.dormant:
            options += intentions.options(kit) + start_conversation.options(kit, now)
        return options + journal.options(kit, tallies.is_ruminating(kit)) if options else []

    def _work(self, path: str, report: Report) -> Done:
        self._tasks.work_on(path, report)
        status = inert_line(status_of(note)) if (note := self._tasks.folder.at(path)) else "—"
        return Done(self._kit.say("beat.worked", link=link_or_name(path), status=status))

    def _released(self, outcome: BeatOutcome) -> BeatOutcome:
        sent, delay = self._kit.unprompted.release()
        return replace(outcome, gate=(*outcome.gate, *["sent"] * sent, *filter(None, [delay])))
