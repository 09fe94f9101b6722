"""The `vaultagent` command: the list of its commands, each loaded only when it is asked for."""

import gc
import io
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from vaultagent import __version__
from vaultagent.app import interrupts, terminal

# In the order of --help: each command, and the module under `app` with a function of that name.
COMMANDS = {
    "setup": "setup.command",
    "init": "commands.install",
    "run": "commands.run",
    "add": "commands.add",
    "demo": "commands.install",
    "status": "commands.status",
    "takeover": "commands.run",
    "doctor": "doctor.command",
    "service": "service.command",
    "upgrade-ytdlp": "commands.upgrade_ytdlp",
    "mcp": "commands.mcp",
    "say": "commands.say",
    "beat": "commands.beat",
    "search": "commands.search",
    "reindex": "commands.search",
    "sleep": "commands.memory",
    "forget": "commands.memory",
    "report": "commands.memory",
    "undo": "commands.undo",
    "simulate": "simulation.command",
    "import-telegram": "commands.import_telegram",
}


def function_of(command: str) -> Callable[..., None]:
    gc.disable()  # modules live as long as the program, so collecting among them only costs time
    module = import_module(f"vaultagent.app.{COMMANDS[command]}")
    gc.freeze()
    gc.enable()
    gc.set_threshold(20_000)  # a note is parsed into many small objects, and few are garbage
    return cast(Callable[..., None], getattr(module, command.replace("-", "_")))


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """A mistyped name loads every command, so that typer can suggest the nearest."""
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            single = typer.Typer(add_completion=False)
            single.command(name)(function_of(name))
            self.add_command(typer.main.get_command(single))
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_LazyGroup,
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
    vault: Annotated[Path | None, typer.Option(help=terminal.VAULT_HELP)] = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    context.obj = vault


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    interrupts.install()
    app(prog_name="vaultagent")
