"""`import-telegram`."""

from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import skeleton
from vaultagent.channels.telegram import export as telegram_export
from vaultagent.mind.chat import imported_chat
from vaultagent.vault.layout import IMPORTED


def import_telegram(
    export: Annotated[Path, typer.Argument(help="The export's result.json, or its folder.")],
    vault: FoundVault = None,
    links: Annotated[bool, typer.Option("--links", help="Queue its links as sources.")] = False,
) -> None:
    """Turn a Telegram Desktop export into conversation notes that can be searched."""
    with agent_for(vault) as agent:
        file = export.expanduser()
        file = file / "result.json" if file.is_dir() else file
        chats = telegram_export.read(file, agent.config.telegram_owner)
        skeleton.prepare_aloud(agent)
        imported = [imported_chat.add(agent.kit, chat) for chat in chats]
        added = sum(one.added for one in imported)
        total, folder = sum(len(chat.messages) for chat in chats), agent.vault.root / IMPORTED
        terminal.out(agent.say("export.imported", added=added, total=total, path=folder))
        if edited := sum(one.edited for one in imported):
            terminal.out(agent.say("export.updated", count=edited))
        if unread := sum(chat.unread for chat in chats):
            terminal.err(agent.say("export.unread", count=unread))
        found = {capture.id: capture for chat in chats for capture in imported_chat.links(chat)}
        if links:
            agent.catalog.refresh()
            queued = {entry.id for entry in agent.queue.scan()}
            new = [c for c in found.values() if c.id not in queued and not agent.catalog.find(c.id)]
            for start in range(0, len(new), 50):  # a resident can write between the batches
                agent.intake.submit(new[start : start + 50])
            terminal.out(agent.say("export.queued", count=len(new)))
        elif found:
            terminal.err(agent.say("export.has_links", count=len(found)))
