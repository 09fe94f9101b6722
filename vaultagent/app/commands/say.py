"""`say`."""

import secrets
import sys
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.commands import add
from vaultagent.app.install import skeleton
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.requests import SayRequest
from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.messages.unanswered import TERMINAL
from vaultagent.text import encoding
from vaultagent.web.urls import link_id


def say(
    text: Annotated[list[str], typer.Argument(help="With -, the message is read from the input.")],
    vault: FoundVault = None,
) -> None:
    """Say something to the agent, and print its reply."""
    message = encoding.decode(sys.stdin.buffer.read()) if text == ["-"] else " ".join(text)
    if not message.strip():
        raise typer.BadParameter("the message is empty", param_hint="TEXT")
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        if len(message) > limits.MESSAGE_CHARACTERS:
            raise NeedsOwner(Message("talk.too_long", limit=limits.MESSAGE_CHARACTERS))
        links = {link_id(url): url for url in links_in(message)}
        skeleton.prepare_aloud(agent)
        key = secrets.token_hex(8)
        agent.unanswered.post(message, TERMINAL, key)
        alone = client.takes_charge()
        terminal.out(client.ask_with_bar(SayRequest(key, alone))["reply"])
        if not alone:
            return
        # With no resident, nothing else would read the links or fire what was just set.
        agent.queue.scan()
        if queued := {key: url for key, url in links.items() if agent.queue.find(key)}:
            add.show_notes(agent, client, queued)
        timed = any(agent.kit.agenda.due(note) for note in agent.kit.agenda.unscreened_items())
        if timed or agent.tasks.due(wait_for_quiet=False)[0]:
            terminal.err(agent.say("talk.not_running"))
