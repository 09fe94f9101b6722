"""Setup's part for Telegram: the token, and then the pairing."""

import time
from contextlib import suppress

from vaultagent.app import terminal
from vaultagent.app.resident.loop import Locked, Resident
from vaultagent.app.setup.dialogue import Dialogue
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.configuration import load_config, set_in_config
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.wording import Message


def connect_telegram(
    dialogue: Dialogue, agent: Agent, wanted: bool | None, owner: int | None
) -> None:
    config, file = agent.config, agent.paths.config_file
    paired = bool(config.telegram_token and config.telegram_owner)
    if wanted is None:
        wanted = bool(owner) or (not paired and dialogue.agrees("telegram"))
    if not wanted or not (token := _token(dialogue, agent)):
        return
    set_in_config(file, {"telegram_token": token} | ({"telegram_owner": owner} if owner else {}))
    if owner or config.telegram_owner:
        return
    if dialogue.asking:
        with suppress(KeyboardInterrupt, Locked):
            _pair(dialogue, Agent(agent.vault.root, agent.clock))
            return
    dialogue.tell("pair_later")


def _token(dialogue: Dialogue, agent: Agent) -> str:
    """Ask for a token until Telegram accepts one. Empty if the owner gives up."""
    from vaultagent.channels.telegram.client import bot_name

    token = agent.config.telegram_token
    if not token and not dialogue.asking:
        raise NeedsOwner(Message("setup.no_token"))
    while token := token or dialogue.text("token", secret=True):
        try:
            dialogue.tell("bot", bot=bot_name(token, agent.config.telegram_api_url, agent.clock))
            return token
        except Failure as failure:
            refused = failure.message.key == "telegram.bad_token"
            dialogue.object_to(NeedsOwner(Message("setup.bad_token")) if refused else failure)
            token = ""
    return ""


def _pair(dialogue: Dialogue, agent: Agent) -> None:
    """The resident listens, so whatever is sent after the code is saved as usual."""
    resident = Resident(agent, lambda message: terminal.err(message.render(dialogue.language)))
    with resident.holding_lock():
        dialogue.tell("waiting")
        resident.listen()
        while not load_config(agent.paths.config_file)[0].telegram_owner:
            time.sleep(0.2)
