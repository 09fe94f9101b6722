"""`run` and `takeover`."""

from contextlib import suppress
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.resident import cleanup
from vaultagent.app.resident.loop import Resident
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.wording import Message


def run(
    vault: FoundVault = None,
    once: Annotated[bool, typer.Option("--once", help="Do all that is due, then exit.")] = False,
) -> None:
    """Watch the vault and turn what lands in its inbox into notes."""
    with agent_for(vault, unattended=True) as agent:
        skeleton.prepare_aloud(agent)
        run_resident(agent, once)


def takeover(vault: FoundVault = None) -> None:
    """Make this machine the one that runs the vault."""
    with agent_for(vault) as agent:
        skeleton.require(agent)
        host_claim.take_over(agent)
        terminal.out(agent.say("host.taken", host=host_claim.this_host()))


def run_resident(agent: Agent, once: bool) -> None:
    host_claim.claim(agent)
    cleanup.share_one_heap()
    resident = Resident(agent, lambda message: terminal.err(message.render(agent.language)))
    if once:
        with resident.holding_lock():
            resident.once()
        return
    with suppress(KeyboardInterrupt), resident.holding_lock():
        resident.step()
        resident.listen()
        resident.tell(Message("run.watching", inbox=agent.vault.root / agent.vault.inbox))
        resident.watch()
