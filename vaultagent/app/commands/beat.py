"""`beat`."""

import json

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.requests import BeatRequest


def beat(vault: FoundVault = None, as_json: JsonOption = False) -> None:
    """Beat now, and print what the agent did or why it kept quiet."""
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        skeleton.prepare_aloud(agent)
        answer = client.ask(BeatRequest())
        client.deliver()
        failed = answer["by"] == "failed"
        if as_json:
            terminal.out(json.dumps(answer, indent=2))
        else:
            (terminal.err if failed else terminal.out)(answer["text"])
        if failed:
            raise typer.Exit(1)
