"""`init` and `demo`, the commands that make a vault."""

from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, LanguageOption, agent_for
from vaultagent.app.commands.add import capture_items
from vaultagent.app.commands.run import run_resident
from vaultagent.app.install import skeleton
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault.layout import HOME, STATE


def init(vault: FoundVault = None, language: LanguageOption = None) -> None:
    """Add what is missing from the agent's folders and notes. Nothing is overwritten."""
    with agent_for(vault or Path.cwd().resolve(), afresh=True) as agent:
        told = skeleton.install(agent, language)
        for message in told or [Message("init.complete", vault=agent.vault.root)]:
            terminal.out(message.render(agent.language))


def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(help="Default: ./demo-vault")] = None,
    vault: Annotated[Path | None, typer.Option(help="The same as FOLDER.")] = None,
    language: LanguageOption = None,
    once: Annotated[bool, typer.Option("--once", help="Exit after the samples.")] = False,
) -> None:
    """Make a vault, process a bundled article and video, then keep watching it."""
    root = (folder or vault or context.obj or Path("demo-vault")).expanduser().resolve()
    with agent_for(root, afresh=True) as agent:
        listing = agent.vault.walk()
        if listing.files and STATE not in listing.files:
            raise NeedsOwner(Message("demo.not_empty", path=root))
        skeleton.install(agent, language)
        terminal.err(agent.say("demo.start", vault=root))
        samples = sorted((Path(__file__).parents[1] / "samples").iterdir(), key=lambda f: f.suffix)
        complete = capture_items(agent, [str(sample) for sample in samples])
        for canvas in sorted((root / agent.vault.library).glob("*.canvas")):
            terminal.out(str(canvas))
        terminal.out(str(root / HOME))
        terminal.err(agent.say("demo.open", vault=root))
        if not once:
            run_resident(agent, once=False)
        elif not complete:
            raise typer.Exit(1)
