"""Whether the brain answers the running agent, which may lack a login that this terminal has."""

from collections.abc import Iterator
from typing import Any

from vaultagent.app.doctor.finding import Finding
from vaultagent.app.doctor.vault_checks import ResidentStatus
from vaultagent.app.service import trial
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import TrialOutcome
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message


def service(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    if resident.get("trial"):
        yield finding_of(agent.config, resident["trial"])
    elif resident.get("service") and agent.config.brain != "offline":
        yield Finding("warning", Message("served.untried"), Message("served.install_again"))


def finding_of(config: Config, answer: dict[str, Any]) -> Finding:
    """The finding for a brain trial, given as the resident reports it."""
    outcome = TrialOutcome(**answer)
    if outcome.state == "failed":
        return Finding("fault", trial.told(outcome), trial.remedy(config))
    if outcome.reason:
        doubt = Message("error.told", reason=outcome.reason)
        return Finding("warning", doubt, Message("served.mend_model"))
    return Finding("ok", trial.told(outcome))
