"""`sleep`, `forget` and `report`."""

import json
import sys
from datetime import timedelta
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption, agent_for
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.resident import erase
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.requests import ForgetRequest, SleepRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.mind.forget.removal import SHORTEST, Removal, plan_removal
from vaultagent.mind.report import measure
from vaultagent.psyche.appraisal import normalised
from vaultagent.vault.note import EPISODE_TAG, MADE_FROM


def sleep(vault: FoundVault = None, as_json: JsonOption = False) -> None:
    """Sleep now on what is new: draw lessons, update what it knows, and forget the trivial."""
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        skeleton.prepare_aloud(agent)
        answer = client.ask_with_bar(SleepRequest())
        terminal.out(json.dumps(answer, indent=2) if as_json else answer["text"])


def forget(
    words: Annotated[list[str], typer.Argument(help="Words of the memory, or its block's id.")],
    vault: FoundVault = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove it without asking.")] = False,
) -> None:
    """Remove a memory from the agent's notes, the index and the undo journal, for good."""
    if len(normalised(wanted := " ".join(words))) < SHORTEST:
        raise typer.BadParameter("give a whole word at least", param_hint="WORDS")
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        skeleton.require(agent)
        host_claim.check(agent)  # the journal and the index to be scrubbed are the host's
        if resumed := erase.is_pending(agent):
            client.ask(ForgetRequest())
            terminal.out(agent.say("forget.resumed"))
        removal = plan_removal(agent.kit, wanted)
        for path in removal.left:
            terminal.err(agent.say("forget.elsewhere", path=path))
        if removal.traces or removal.marks:
            _confirm(agent, removal, yes)
            erase.save(agent, removal)
            client.ask(ForgetRequest())
            terminal.out(agent.say("forget.done", count=len(removal.traces)))
        elif not (resumed or removal.left):
            raise NeedsOwner(Message("forget.nothing"))
        if removal.marks:
            terminal.out(agent.say("forget.unrecalled"))


def _confirm(agent: Agent, removal: Removal, yes: bool) -> None:
    for trace in removal.traces:
        words = MADE_FROM.sub("", EPISODE_TAG.sub("", trace.text)).split()
        terminal.out(f"{trace.path}: {' '.join(words)}")
    question = agent.say("forget.sure", count=len(removal.traces))
    if not (yes or (sys.stdin.isatty() and input(question).lower().startswith(("y", "s")))):
        raise NeedsOwner(Message("forget.unconfirmed"))


def report(
    vault: FoundVault = None,
    days: Annotated[int, typer.Option(min=1, max=3660, help="How far back to look.")] = 30,
    as_json: JsonOption = False,
) -> None:
    """Measure coherence, rumination, voice and cost, and write a note with charts."""
    with agent_for(vault) as agent:
        skeleton.prepare_aloud(agent)
        found = measure.measure(agent.kit, agent.owner_time.wall().date() - timedelta(days - 1))
        path = str(agent.vault.root / measure.write(agent.kit, found))
        terminal.out(json.dumps(found | {"report": path}, indent=2) if as_json else path)
