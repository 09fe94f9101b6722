"""The `vaultagent` command."""

import io
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from vaultagent import __version__
from vaultagent.app import interrupts, terminal
from vaultagent.app.command_base import (
    JsonOption,
    LanguageOption,
    VaultOption,
    agent_for,
    language_of,
)
from vaultagent.app.commands import add as adding
from vaultagent.app.commands import beat, import_telegram, mcp, memory, search, undo, upgrade_ytdlp
from vaultagent.app.commands import say as say_command
from vaultagent.app.commands import status as report
from vaultagent.app.doctor.command import doctor
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.resident import cleanup
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.loop import Resident
from vaultagent.app.service.command import service
from vaultagent.app.setup.command import setup
from vaultagent.app.simulation.command import simulate
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.paths import find_vault
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.wording import Message, say
from vaultagent.library.captures.capture import EXTRAS, Extra
from vaultagent.vault.layout import HOME, STATE

app = typer.Typer(
    help="A resident agent for an Obsidian vault. Drop a link in the inbox and get a note.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        terminal.out(f"vaultagent {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    vault: VaultOption = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    context.obj = vault


app.command()(setup)


@app.command()
def init(
    context: typer.Context, vault: VaultOption = None, language: LanguageOption = None
) -> None:
    """Add what is missing from the agent's folders and notes. Nothing is overwritten."""
    root = find_vault(vault or context.obj) or Path.cwd().resolve()
    with agent_for(root, afresh=True) as agent:
        told = skeleton.install(agent, language_of(language))
        for message in told or [Message("init.complete", vault=agent.vault.root)]:
            terminal.out(message.render(agent.language))


@app.command()
def run(
    context: typer.Context,
    vault: VaultOption = None,
    once: Annotated[bool, typer.Option("--once", help="Do all that is due, then exit.")] = False,
) -> None:
    """Watch the vault and turn what lands in its inbox into notes."""
    with agent_for(find_vault(vault or context.obj), unattended=True) as agent:
        skeleton.prepare_aloud(agent)
        _reside(agent, once)


@app.command()
def add(
    context: typer.Context,
    items: Annotated[list[str], typer.Argument(metavar="URL|FILE...", show_default=False)],
    vault: VaultOption = None,
    canvas: Annotated[
        bool, typer.Option("--canvas", help="Make a canvas too. A video always gets one.")
    ] = False,
    story: Annotated[
        bool, typer.Option("--story", help="Write a scrolling HTML story beside the note.")
    ] = False,
) -> None:
    """Capture links or files, wait for their notes and print each note's path."""
    with agent_for(find_vault(vault or context.obj)) as agent:
        skeleton.prepare_aloud(agent)
        asked = {"canvas": canvas, "story": story}
        if not _capture(agent, items, tuple(extra for extra in EXTRAS if asked[extra])):
            raise typer.Exit(1)


@app.command()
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
        skeleton.install(agent, language_of(language))
        terminal.err(say("demo.start", agent.language, vault=root))
        samples = sorted((Path(__file__).parent / "samples").iterdir(), key=lambda f: f.suffix)
        complete = _capture(agent, [str(sample) for sample in samples])
        for canvas in sorted((root / agent.vault.library).glob("*.canvas")):
            terminal.out(str(canvas))
        terminal.out(str(root / HOME))
        terminal.err(say("demo.open", agent.language, vault=root))
        if not once:
            _reside(agent, once=False)
        elif not complete:
            raise typer.Exit(1)


@app.command()
def status(
    context: typer.Context,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show whether the agent runs, what is queued, and what needs you."""
    with agent_for(find_vault(vault or context.obj)) as agent:
        skeleton.require(agent)
        gathered = report.gather(agent)
        for line in (
            [json.dumps(gathered, indent=2)] if as_json else report.lines(gathered, agent.language)
        ):
            terminal.out(line)


@app.command()
def takeover(context: typer.Context, vault: VaultOption = None) -> None:
    """Make this machine the one that runs the vault."""
    with agent_for(find_vault(vault or context.obj)) as agent:
        skeleton.require(agent)
        host_claim.take_over(agent)
        terminal.out(say("host.taken", agent.language, host=host_claim.this_host()))


app.command()(doctor)
app.command()(service)
app.command()(upgrade_ytdlp.upgrade_ytdlp)
app.command()(mcp.mcp)
app.command()(say_command.say)
app.command()(beat.beat)
app.command()(search.search)
app.command()(search.reindex)
app.command()(memory.sleep)
app.command()(memory.forget)
app.command()(memory.report)
app.command()(undo.undo)
app.command()(simulate)
app.command()(import_telegram.import_telegram)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    interrupts.install()
    app(prog_name="vaultagent")


def _reside(agent: Agent, once: bool) -> None:
    host_claim.claim(agent)
    cleanup.share_one_heap()
    resident = Resident(agent, lambda message: terminal.err(message.render(agent.language)))
    if once:
        with resident.holding_lock():
            resident.once()
        return
    with suppress(KeyboardInterrupt), resident.holding_lock():
        resident.step()
        resident.listen()
        resident.tell(Message("run.watching", inbox=agent.vault.root / agent.vault.inbox))
        resident.watch()


def _capture(agent: Agent, items: Sequence[str], extras: tuple[Extra, ...] = ()) -> bool:
    """Print the path of each note. False if any item has none."""
    agent.writer.renames.require()
    labels: dict[str, str] = {}
    complete = True
    for item in items:
        try:
            labels |= adding.submit(agent, item, extras)
        except Failure as failure:
            terminal.err(f"{item[:200]}: {failure.message.render(agent.language)}")
            complete = False
    with ResidentClient(agent) as client:
        return adding.show_notes(agent, client, labels, extras) and complete
