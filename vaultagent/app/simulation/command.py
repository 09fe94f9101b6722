"""The `simulate` command: try a personality on a scratch vault, and write a report."""

import json
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption, agent_for
from vaultagent.app.install import skeleton
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.mind.character.identity import TRAITS

Owner = StrEnum("Owner", ["busy", "absent", "returning"])
Brain = StrEnum("Brain", ["scripted", "offline", "configured"])
Initiative = StrEnum("Initiative", ["never", "useful", "social"])


def simulate(
    vault: FoundVault = None,
    days: Annotated[int, typer.Option(min=1, max=366, help="How many days to live.")] = 30,
    owner: Annotated[
        Owner, typer.Option(help="A returning owner is absent, and writes on one day more.")
    ] = Owner.busy,
    trait: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Such as openness=0.9.")
    ] = None,
    initiative: Annotated[Initiative | None, typer.Option(help="In place of the setting.")] = None,
    brain: Annotated[
        Brain, typer.Option(help="The configured one spends today's real budget.")
    ] = Brain.scripted,
    as_json: JsonOption = False,
) -> None:
    """Try the personality on a scratch copy with a fast clock, and write a report."""
    from vaultagent.app.simulation import findings, run, script, scripted_model

    changes: dict[str, float | str] = dict(map(_trait, trait or ()))
    changes |= {"initiative": initiative.value} if initiative else {}
    with agent_for(vault) as agent:
        skeleton.prepare_aloud(agent)
        if brain is Brain.configured and not agent.models:
            raise NeedsOwner(Message("simulation.no_model"))
        planned = script.script_for(owner.value, days, agent.language, agent.vault.inbox)
        real = agent.models.background if agent.models and brain is Brain.configured else None
        model = scripted_model.ScriptedModel(planned) if brain is Brain.scripted else real
        length = days + (owner is Owner.returning)
        bar = terminal.progress_bar(agent.say("simulation.title"), agent.language)
        with tempfile.TemporaryDirectory() as folder, bar as show:
            scratch = Path(folder).resolve()
            history = run.live(agent, scratch, planned, length, model, changes, show)
        found = {"days": length, "owner": owner.value, "brain": brain.value}
        found |= findings.figures(history, planned, agent.vault.settings)
        report = str(agent.vault.root / findings.write(agent.kit, found, history))
        if as_json:
            terminal.out(json.dumps(found | {"report": report}, indent=2))
        else:
            terminal.out("\n".join([*findings.lines(found, agent.kit), report]))


def _trait(typed: str) -> tuple[str, float]:
    name, _, value = typed.lower().partition("=")
    try:
        if name.strip() in TRAITS and 0 <= (number := float(value.replace(",", "."))) <= 1:
            return name.strip(), number
    except ValueError:
        pass
    wanted = f"give one of {', '.join(TRAITS)}, then = and a number from 0 to 1"
    raise typer.BadParameter(wanted, param_hint="--trait")
