"""Agent/Host.md holds the vault's id, and names the one machine that runs the vault.

It is not part of State.md, which the old host keeps writing until sync tells it of a takeover.
"""

import socket
from contextlib import suppress

from vaultagent.app.wiring import state_folders
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.machine_id import keep_id, stored_id
from vaultagent.core.cache import digest, load_json
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message, say
from vaultagent.vault.layout import HOST
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note

_NAME, _MACHINE = "agent_host", "agent_machine"


class OtherHost(NeedsOwner):
    """Another machine runs this vault."""


def this_host() -> str:
    return socket.gethostname().partition(".")[0].lower() or "unnamed"


def named_host(agent: Agent) -> str:
    return _name_in(agent.vault.read(HOST))


def check(agent: Agent, machine_id: str = "") -> None:
    """A resident gives the id that it started with, since its files may just have been deleted."""
    note = agent.vault.read(HOST)
    if note is None or not (named := _name_in(note)):
        return
    if mark := note.get(_MACHINE):
        is_here = mark == _machine_mark(machine_id or stored_id(agent.paths), named)
    else:  # release 0.1.0 wrote the name alone, and kept the one that it had last claimed by
        is_here = named in (this_host(), load_json(agent.paths.state / "host.json"))
    if not is_here:
        key = "host.namesake" if named == this_host() else "host.elsewhere"
        raise OtherHost(Message(key, host=named, path=HOST))


def claim(agent: Agent) -> None:
    check(agent)
    with suppress(OSError):  # a disk that is full or read-only is told of by the first round
        take_over(agent)


def take_over(agent: Agent) -> None:
    own = keep_id(agent.paths)
    values = {_NAME: this_host(), _MACHINE: _machine_mark(own, this_host()) if own else None}
    _write(agent, values | _lacking_id(agent), replace_broken=True)


def give_id(agent: Agent) -> None:
    """Write the vault's id. A vault that cannot be written goes on being known by its place."""
    with suppress(OSError):
        if values := _lacking_id(agent):
            _write(agent, values, replace_broken=False)


def _lacking_id(agent: Agent) -> dict[str, str | None]:
    record = agent.paths.record
    if record and not state_folders.id_in(agent.vault.root):
        return {state_folders.ID: record.id}
    return {}


def _write(agent: Agent, values: dict[str, str | None], replace_broken: bool) -> None:
    body = f"{say('host.note', agent.language)}\n"
    text = properties.compose({key: value for key, value in values.items() if value}, body)

    def changed(old: Note) -> str:
        if old.problem:
            return text if replace_broken else old.text
        return properties.splice(old.text, values)

    agent.writer.create_or_edit(HOST, text, changed, "host")


def _name_in(note: Note | None) -> str:
    return note.get(_NAME).lower() if note else ""


def _machine_mark(machine_id: str, name: str) -> str:
    """Identify a machine. `name` is the note's, as a laptop's own can change with the network."""
    return f"m{digest(machine_id, name)}"
