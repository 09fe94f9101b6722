"""Whether the brain answers this very process. A service lacks much that a terminal has."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from vaultagent.brain.adapters import login
from vaultagent.brain.adapters.presets import PRESETS
from vaultagent.brain.budget import OverBudget
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Model, Reply, Request
from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.clock import Clock
from vaultagent.core.errors import explain
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.vault.places import Places

State = Literal["trying", "worked", "failed"]

_FILE = "brain-trial.json"
_BRAIN_SETTINGS = {"brain", "brain_url", "api_key", "model", "cli_preset", "cli_command"}


@dataclass(frozen=True)
class TrialOutcome:
    state: State
    name: str
    at: str
    reason: str = ""  # in the owner's language


def is_service() -> bool:
    return login.FILE_VARIABLE in os.environ


def forget_failure(state: Path) -> None:
    """Delete a failed trial, so that the service tries again when it next starts."""
    stored = _stored(state / _FILE)
    if stored and stored[1].state != "worked":
        (state / _FILE).unlink(missing_ok=True)


class BrainTrial:
    """A service tries each brain and login once, and from then on learns from its real calls."""

    def __init__(self, config: Config, state: Path, vault: Places, clock: Clock) -> None:
        self._file = state / _FILE
        self._vault = vault
        self._clock = clock
        self._digest = _brain_digest(config)
        self._one_at_a_time = threading.Lock()
        stored = _stored(self._file) if is_service() else None
        self.last = stored[1] if stored and stored[0] == self._digest else None

    def begin_if_untried(self, model: Model) -> None:
        if is_service() and self.last is None:
            self.last = self._outcome("trying", model.name)
            threading.Thread(target=self.run, args=(model,), daemon=True).start()

    def run(self, model: Model) -> TrialOutcome:
        """Make one small call, which counts in the budget."""
        from vaultagent.brain import probe

        with self._one_at_a_time:
            # Saved first, so that a service that keeps crashing does not keep calling.
            self._save(self._outcome("failed", model.name, Message("trial.cut_short")))
            try:
                trial = probe.try_out(model, self._vault.settings.turn_seconds)
            except Exception as error:  # noqa: BLE001 - the thread's boundary
                outcome = self._outcome("failed", model.name, explain(error))
            else:
                doubt = None if trial.used_tool else trial.message
                outcome = self._outcome("worked", model.name, doubt)
            self._save(outcome)
            self.last = outcome
            return outcome

    def watching(self, model: Model) -> Model:
        return _Watched(model, self._saw) if is_service() else model

    def _saw(self, name: str, failure: Message | None) -> None:
        if not self._one_at_a_time.locked():  # a trial tells its own outcome
            self.last = self._outcome("failed" if failure else "worked", name, failure)
            self._save(self.last)

    def _outcome(self, state: State, name: str, reason: Message | None = None) -> TrialOutcome:
        told = reason.render(self._vault.settings.language) if reason else ""
        return TrialOutcome(state, name, f"{self._clock.now():%Y-%m-%d %H:%M}", told)

    def _save(self, outcome: TrialOutcome) -> None:
        if is_service():
            with suppress(OSError):
                save_json(self._file, [self._digest, asdict(outcome)])


@dataclass
class _Watched:
    _model: Model
    _saw: Callable[[str, Message | None], None]

    @property
    def name(self) -> str:
        return self._model.name

    def complete(self, request: Request) -> Reply:
        try:
            reply = self._model.complete(request)
        except BrainDown as failure:
            if not isinstance(failure, OverBudget):
                self._saw(self.name, failure.message)
            raise
        self._saw(self.name, None)
        return reply


def _brain_digest(config: Config) -> str:
    """A digest of whatever decides which brain is reached, and as whom."""
    variables = ("PATH", *(preset.folder_variable for preset in PRESETS.values()))
    surroundings = login.kept() | {name: os.environ.get(name, "") for name in variables}
    brain = config.model_dump_json(include=_BRAIN_SETTINGS)
    return digest(brain, json.dumps(surroundings, sort_keys=True))


def _stored(file: Path) -> tuple[str, TrialOutcome] | None:
    with suppress(TypeError, ValueError):
        mark, outcome = load_json(file)
        return mark, TrialOutcome(**outcome)
    return None
