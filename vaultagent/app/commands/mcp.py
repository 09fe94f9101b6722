"""`mcp`."""

import typer

from vaultagent.app.command_base import VaultOption, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.wiring.paths import find_vault


def mcp(context: typer.Context, vault: VaultOption = None) -> None:
    """Share the agent's search, memory, capture and agenda with an MCP client, over stdio."""
    from vaultagent.app.commands import mcp_server  # the SDK is slow to load

    with agent_for(find_vault(vault or context.obj)) as agent:
        skeleton.require(agent)
        mcp_server.serve(agent.vault.root)
