"""When the agent sleeps, and one sleep from start to end."""

import threading
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import accumulate

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDeclined
from vaultagent.brain.model import Models
from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, explain
from vaultagent.core.wording import Message
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.beat.log import add_line
from vaultagent.mind.body.diet import Diet
from vaultagent.mind.memory.episodes import Episode
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.sleep import body_growth, concepts, consolidate, cursor, decay, weekly_digest
from vaultagent.mind.sleep import plan as plans
from vaultagent.mind.sleep.plan import SleepPlan
from vaultagent.mind.turn.fitting import NoRoom
from vaultagent.mind.turn.kit import Kit
from vaultagent.vault.layout import JOURNAL
from vaultagent.vault.markup.inert import inert_line, link_or_name

_APART = timedelta(hours=20)
_IDLE = timedelta(minutes=30)
_AFTER_FAILING = timedelta(hours=2)
_CATALOG_SECONDS = 60
_AT_ONCE = (120, 40, 15)  # episodes for the model, at each try after an unusable answer
_BACKLOG = 360
_EPISODE_CHARACTERS = 600  # on average, of those shown at once
_COUNTED = (
    "lessons",
    "facts",
    "proposals",
    "intentions",
    "words",
    "concepts",
    "forgotten",
    "dropped",
    "waiting",
    "passed",
)


@dataclass(frozen=True)
class SleepResult:
    text: str
    counts: dict[str, int]


class Sleep:
    def __init__(self, kit: Kit, models: Models | None, catalog: Catalog, diet: Diet) -> None:
        self.trouble: Message | None = None
        self.digest_trouble: Message | None = None
        self.asleep = False
        self._kit = kit
        self._models = models
        self._catalog = catalog
        self._diet = diet
        self._one_at_a_time = threading.Lock()
        self._failed: datetime | None = None

    @property
    def is_unfinished(self) -> bool:
        return bool(self._kit.vault.stamp(plans.PATH)) and not self.asleep and self._may_try()

    def sleep_if_due(self) -> None:
        """Sleep and write the weekly digest, if due. A failure is shown on Home."""
        kit = self._kit
        try:
            if self.is_unfinished or (self._may_try() and self._is_due()):
                self.sleep()
        except (Failure, OSError) as error:
            self.trouble = Message("sleep.failed", reason=explain(error))
            self._failed = kit.owner_time.now()
        self.digest_trouble = None
        try:
            if path := weekly_digest.write_if_due(kit, self._catalog):
                add_line(kit, kit.say("sleep.week", link=link_or_name(path)))
        except (Failure, OSError) as error:
            self.digest_trouble = Message("week.failed", reason=explain(error))

    def sleep(self) -> SleepResult:
        kit = self._kit
        with self._one_at_a_time:
            self.asleep = True
            try:
                kit.recall.record()
                kit.index.look_for_private()
                with replay.of("sleep", *cursor.unread(kit).values()):
                    plan = plans.unfinished(kit) or self._planned()
                slept = self._carry_out(plan) if plan else SleepResult(kit.say("sleep.nothing"), {})
            finally:
                self.asleep = False
            self.trouble = self._failed = None
            return slept

    def _may_try(self) -> bool:
        return not self._failed or abs(self._kit.owner_time.now() - self._failed) >= _AFTER_FAILING

    def _is_due(self) -> bool:
        kit, state = self._kit, self._kit.inner_state.now().note
        owner_time, settings = kit.owner_time, kit.vault.settings
        if self._within("agent_last_sleep", _APART) or self._within("agent_last_input", _IDLE):
            return False
        new, fed = cursor.unread(kit), self._fed() != cursor.fed(kit)
        if not new and not fed:
            return False
        wall = owner_time.wall()
        if settings.quiet_hours == "none" or quiet_hours.in_quiet_hours(settings, wall):
            return True
        # Quiet hours were missed if they have ended since the oldest new episode or source.
        ended = datetime.combine(wall.date(), time.fromisoformat(settings.quiet_hours[-5:]))
        ended -= timedelta(days=ended > wall)
        times = [f"{one.day} {one.time or '24'}" for one in new if one.day]
        if fed and (last := owner_time.read(state.get("agent_last_input"))):
            times.append(f"{owner_time.wall(last):%Y-%m-%d %H:%M}")
        return any(one < f"{ended:%Y-%m-%d %H:%M}" for one in times)

    def _within(self, key: str, span: timedelta) -> bool:
        """Whether that time of State.md is so recent."""
        owner_time = self._kit.owner_time
        last = owner_time.read(self._kit.inner_state.now().note.get(key))
        return last is not None and timedelta(0) <= owner_time.now() - last < span

    def _fed(self) -> str:
        """A mark that changes when a source comes. Those are new too, but only to the body."""
        self._catalog.refresh(if_older_than=_CATALOG_SECONDS)
        sources = self._diet.sources()
        return digest(*sorted(sources))[:8] if sources else cursor.fed(self._kit)

    def _planned(self) -> SleepPlan | None:
        kit = self._kit
        new, fed = cursor.unread(kit), self._fed()
        if not new and fed == cursor.fed(kit):
            return None
        read, passed = list(new), list[Episode]()
        if self._models:  # the oldest first, so that an older fact never replaces a newer one
            passed = sorted(new, key=lambda one: one.salience)[:-_BACKLOG]
            most = _AT_ONCE[min(cursor.tries(kit), len(_AT_ONCE) - 1)]
            skipped = set(passed)
            read = [one for one in new if one not in skipped][:most]
            sizes = accumulate(len(one.words) for one in read)  # the others wait for the next
            read = read[: max(1, sum(size <= most * _EPISODE_CHARACTERS for size in sizes))]
        while True:
            try:
                return self._plan_of(new, read, passed, fed)
            except NoRoom as failure:
                if not _wants_fewer(failure, read):
                    raise
                read = read[: len(read) * 2 // 3]

    def _plan_of(
        self, new: dict[Episode, str], read: list[Episode], passed: list[Episode], fed: str
    ) -> SleepPlan:
        wall = self._kit.owner_time.wall()
        marks = [new[one] for one in (*read, *passed)]
        counts = {"episodes": len(read), "passed": len(passed), "waiting": len(new) - len(marks)}
        plan = SleepPlan(digest("sleep", str(wall.date()), fed, *marks), marks, counts, fed=fed)
        if read:
            try:
                entry, mark = self._entry(read, plan)
            except Failure as failure:
                if not _wants_fewer(failure, read):
                    self._do_without_model(failure, len(new), fed)
                raise
            line = f"- {wall:%H:%M} {entry} ^{mark}-{plan.key[:10]}"
            plan.of(f"{JOURNAL}/{wall.date()}.md", "").lines.append(line)
        return self._completed(plan)

    def _completed(self, plan: SleepPlan) -> SleepPlan:
        """Add to a plan the parts that need no model, and save it."""
        kit, everything = self._kit, list(cursor.every(self._kit))
        if not self._within("agent_settled", _APART):  # or it would drift twice in one day
            body_growth.grow(kit, self._diet, plan)
            decay.drift_slowly(kit, plan)
        concepts.gather(kit, everything, plan)
        decay.archive_faded(kit, everything, plan)
        plans.save(kit, plan)
        return plan

    def _do_without_model(self, failure: Failure, waiting: int, fed: str) -> None:
        """Sleep as far as needs no model: once a day, however often the model is tried."""
        kit = self._kit
        if not any(self._within(key, _APART) for key in ("agent_settled", "agent_last_sleep")):
            key = digest("sleep", kit.owner_time.now().isoformat())
            plan = SleepPlan(key, counts={"waiting": waiting}, fed=fed, awaits_model=True)
            self._carry_out(self._completed(plan))
            add_line(kit, inert_line(kit.say("sleep.failed", reason=failure.message)))

    def _entry(self, new: list[Episode], plan: SleepPlan) -> tuple[str, str]:
        """The journal's entry and its id's letter: s if the model wrote it, d for a digest."""
        kit = self._kit
        try:
            if self._models and (entry := consolidate.by_model(kit, self._models.main, new, plan)):
                return entry, "s"
        except BrainDeclined as failure:
            if _wants_fewer(failure, new):
                raise
            if (tries := cursor.tries(kit) + 1) < len(_AT_ONCE):
                cursor.set_tries(kit, tries)
                raise
            plan.count("passed", len(new))
        return decay.digest_of(kit, new), "d"

    def _carry_out(self, plan: SleepPlan) -> SleepResult:
        kit, counts = self._kit, {name: count for name, count in plan.counts.items() if count}
        with kit.writer.working_on("sleep", plan.key):
            plans.carry_out(kit, plan)
        cursor.advance(kit, plan.read, plan.fed)
        if counts.keys() & {"facts", "concepts", "forgotten"}:
            kit.inner_state.record_receipt(plan.key, "sleep", "upkeep")
        else:
            kit.inner_state.record_receipt(plan.key, "sleep")
        stamp = "agent_settled" if plan.awaits_model else "agent_last_sleep"
        kit.inner_state.save("sleep", **{stamp: kit.owner_time.stored()})
        plans.discard(kit)
        lead = "sleep.slept" if "episodes" in counts else "sleep.digested"
        lead = "sleep.without_model" if plan.awaits_model else lead
        told = [kit.say(lead, count=counts.get("episodes", 0))]
        told += [kit.say(f"slept.{one}", count=counts[one]) for one in _COUNTED if one in counts]
        add_line(kit, inert_line(" ".join(told)))
        return SleepResult(" ".join(told), counts)


def _wants_fewer(failure: Failure, read: list[Episode]) -> bool:
    return isinstance(failure, NoRoom) and len(read) > 1
