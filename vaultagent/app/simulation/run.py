"""Run the script's days in a scratch vault that has only the real one's personality."""

import os
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from pathlib import Path

from vaultagent.app.install import skeleton
from vaultagent.app.resident.loop import Resident
from vaultagent.app.simulation.script import WATCHED_FOLDER, Event, Script
from vaultagent.app.wiring.agent import Agent, Overrides
from vaultagent.app.wiring.paths import LocalPaths
from vaultagent.brain.budget import Budget, Metered
from vaultagent.brain.model import Model, Models, Reply, Request
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.settings import Config
from vaultagent.insight import beats
from vaultagent.insight.beats import Beat
from vaultagent.mind.character.identity import PERSONALITY
from vaultagent.mind.messages.unanswered import INBOX
from vaultagent.vault import layout
from vaultagent.vault.markup import properties

_COPIED_FOLDERS = (layout.IDENTITY, layout.KNOWLEDGE, layout.NEEDS)
_COPIED_NOTES = (layout.HEARTBEAT, layout.LEXICON)
_SHORTEST_BEAT = 5  # minutes


class FastClock(Clock):
    def __init__(self, start: datetime) -> None:
        self.time = start

    def now(self) -> datetime:
        return self.time.astimezone().replace(tzinfo=None)

    def moment(self) -> datetime:
        return self.time

    def ticks(self) -> float:
        return self.time.timestamp()


@dataclass(frozen=True)
class Received:
    after: timedelta
    wall: datetime
    text: str
    is_reply: bool


@dataclass
class SimulatedHistory:
    traits: dict[str, float] = field(default_factory=dict)
    calls: int = 0
    beats: list[tuple[datetime, Beat]] = field(default_factory=list)
    received: list[Received] = field(default_factory=list)

    @cached_property
    def dormant(self) -> list[bool]:
        return [beat.by == "dormant" for _, beat in self.beats]


@dataclass
class _Counted:
    model: Model
    history: SimulatedHistory
    name: str

    def complete(self, request: Request) -> Reply:
        self.history.calls += 1
        return self.model.complete(request)


def live(
    real: Agent,
    scratch: Path,
    script: Script,
    days: int,
    model: Model | None,
    changes: Mapping[str, float | str],
    report: Report,
) -> SimulatedHistory:
    """Run the simulation. `changes` has traits and settings that differ from the real vault's."""
    history = SimulatedHistory()
    start = real.owner_time.moment(datetime.combine(real.owner_time.today() + timedelta(1), time()))
    clock = FastClock(start.astimezone(UTC))
    _copy_personality(real, scratch / "vault", changes)
    state, cache = scratch / "state", scratch / "cache"
    paths = LocalPaths(scratch / "config.toml", scratch / "models", state, cache)
    config = Config.model_validate({"embedding_model": "none", "reranker_model": "none"})
    agent = Agent(scratch / "vault", clock, Overrides(paths, config, _metered(model, history)))
    skeleton.install(agent)
    history.traits = agent.kit.identity.traits()
    resident, events = Resident(agent, lambda _: None), deque(script.events)
    step = timedelta(minutes=max(_SHORTEST_BEAT, agent.vault.settings.heartbeat_minutes))
    try:
        while (after := clock.time - start) < timedelta(days):
            report(Progress("simulating", after / timedelta(days)))
            due = []
            while events and events[0].after <= after:
                due.append(events.popleft())
                _act(agent, due[-1], start + due[-1].after)
            if any(event.kind != "watched" for event in due):
                resident.once()
            else:
                agent.kit.agenda.tend(wait_for_quiet=False)
                agent.heartbeat.beat(ignore_progress, "once")
                agent.sleep.sleep_if_due()
            _read_messages(agent, history, after)
            clock.time += step
    finally:
        agent.index.close()
        agent.reader.close()
    history.beats = list(beats.read(agent.vault))
    return history


def _metered(model: Model | None, history: SimulatedHistory) -> Callable[[Budget], Models | None]:
    def models(budget: Budget) -> Models | None:
        if model is None:
            return None
        metered = Metered(_Counted(model, history, model.name), budget, lambda _: 0)
        return Models(metered, metered)

    return models


def _copy_personality(real: Agent, root: Path, changes: Mapping[str, float | str]) -> None:
    vault = real.vault
    paths = [path for folder in _COPIED_FOLDERS for path in vault.walk(folder).files]
    notes = (vault.read(path) for path in (*paths, *_COPIED_NOTES) if path.endswith(".md"))
    texts = {note.path: note.text for note in notes if note and not vault.privacy.is_withheld(note)}
    folders = {"watched_folders": [WATCHED_FOLDER], "private_folders": []}
    settings = vault.settings.model_dump() | folders
    traits = {key: value for key, value in changes.items() if key not in settings}
    settings |= {key: value for key, value in changes.items() if key in settings}
    texts[layout.SETTINGS] = properties.compose(settings, "")
    drifts = dict.fromkeys(f"agent_drift_{name}" for name in traits)
    texts[PERSONALITY] = properties.splice(texts.get(PERSONALITY, ""), traits | drifts)
    for folder in (WATCHED_FOLDER, layout.NEEDS):
        (root / folder).mkdir(parents=True)
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def _act(agent: Agent, event: Event, moment: datetime) -> None:
    vault = agent.vault
    if event.kind == "say":
        agent.unanswered.post(event.text, INBOX, digest(str(event.after)))
    elif event.kind == "discard":
        for path in sorted(vault.walk(vault.library).files)[:1]:
            (vault.root / path).unlink()
    else:
        (vault.root / event.path).write_text(event.text, encoding="utf-8")
        os.utime(vault.root / event.path, (moment.timestamp(),) * 2)


def _read_messages(agent: Agent, history: SimulatedHistory, after: timedelta) -> None:
    for note in agent.outbox.waiting():
        is_reply = bool(note.get("agent_channel"))
        history.received.append(Received(after, agent.owner_time.wall(), note.body, is_reply))
        (agent.vault.root / note.path).unlink()
