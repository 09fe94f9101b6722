"""`beat`."""

import json

import typer

from vaultagent.app import skeleton, terminal
from vaultagent.app.client import Client
from vaultagent.app.command import JsonOption, VaultOption, agent_for
from vaultagent.app.places import find_vault


def beat(context: typer.Context, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Beat now, and print what the agent did or why it kept quiet."""
    with agent_for(find_vault(vault or context.obj)) as agent, Client(agent) as client:
        skeleton.prepare_aloud(agent)
        answer = client.ask({"ask": "beat"}, lambda _: None)
        if client.takes_charge():
            client.resident.deliver()
        failed = answer["by"] == "failed"
        if as_json:
            terminal.out(json.dumps(answer, indent=2))
        else:
            (terminal.err if failed else terminal.out)(answer["text"])
        if failed:
            raise typer.Exit(1)
