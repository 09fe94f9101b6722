"""What the running agent found when it called the brain, and what to do about it."""

import time

from vaultagent.app.resident import ipc
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import TrialOutcome
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message

_START_SECONDS = 30
_LOOK_SECONDS = 0.2


def told(outcome: TrialOutcome) -> Message:
    return Message(f"served.{outcome.state}", **vars(outcome))


def remedy(config: Config) -> Message:
    if config.brain != "cli":
        return Message("served.mend_server")
    return Message(f"served.mend_{'command' if config.cli_command else config.cli_preset}")


def awaited(agent: Agent) -> Message:
    """Wait for a new service's brain trial. Raises if the brain does not answer the service."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        status = ipc.status(agent.paths.state)
        if status.get("trial"):
            outcome = TrialOutcome(**status["trial"])
            if outcome.state == "worked":
                return told(outcome)
            if outcome.state == "failed":
                fix = remedy(agent.config)
                raise NeedsOwner(Message("served.with_remedy", text=told(outcome), fix=fix))
            deadline = time.monotonic() + _START_SECONDS  # the call has a limit of its own
        time.sleep(_LOOK_SECONDS)
    raise NeedsOwner(Message("served.silent", log=agent.paths.log))
