"""Stop, and say so, when Agent/ has been renamed."""

from contextlib import suppress

from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure, TryLater
from vaultagent.core.wording import say
from vaultagent.vault.markup import blocks, markdown
from vaultagent.vault.markup.inert import inert_line


def stop_if_renamed(agent: Agent) -> None:
    """Raise, and say why on Home, which has moved with the folder and is where the owner looks."""
    if (renamed := agent.writer.renames.of_agent()) is None:
        return
    item = markdown.listing([inert_line(renamed.message.render(agent.language))])
    text = f"\n## {say('home.heading', agent.language)}\n\n{item}\n\n"
    with suppress(OSError, Failure):
        if renamed.now:
            agent.writer.edit_moved_home(
                renamed.now, lambda home: blocks.put(home.text, "attention", text)
            )
    raise TryLater(renamed.message)
