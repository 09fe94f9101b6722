"""Agent/Host.md names the one machine that runs the vault.

It is not part of State.md, which the old host keeps writing until sync tells it of a takeover.
"""

import socket
from contextlib import suppress

from vaultagent.app.agent import Agent
from vaultagent.core.cache import load_json, save_json
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message, say
from vaultagent.vault import properties
from vaultagent.vault.files import HOST


class Elsewhere(NeedsOwner):
    """Another machine runs this vault."""


def this_host() -> str:
    return socket.gethostname().partition(".")[0].lower() or "unnamed"


def named_host(agent: Agent) -> str:
    return note.get("agent_host").lower() if (note := agent.vault.read(HOST)) else ""


def check(agent: Agent) -> None:
    """A laptop's name can change with the network, so the name that it last claimed by counts."""
    named = named_host(agent)
    if named not in ("", this_host()) and named != load_json(agent.places.state / "host.json"):
        raise Elsewhere(Message("host.elsewhere", host=named, path=HOST))


def claim(agent: Agent) -> None:
    check(agent)
    if named_host(agent) != this_host() or not (agent.places.state / "host.json").exists():
        with suppress(OSError):  # a disk that is full or read-only is told of by the first round
            take_over(agent)


def take_over(agent: Agent) -> None:
    values = {"agent_host": this_host()}
    text = properties.compose(values, f"{say('host.note', agent.language)}\n")
    if not agent.writer.create(HOST, text, "host"):
        agent.writer.edit(
            HOST, lambda old: text if old.problem else properties.splice(old.text, values), "host"
        )
    with suppress(OSError):
        save_json(agent.places.state / "host.json", this_host())
