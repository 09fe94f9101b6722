"""`mcp`."""

from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import skeleton


def mcp(vault: FoundVault = None) -> None:
    """Share the agent's search, memory, capture and agenda with an MCP client, over stdio."""
    from vaultagent.app.commands import mcp_server  # the SDK is slow to load

    with agent_for(vault) as agent:
        skeleton.require(agent)
        mcp_server.serve(agent.vault.root)
