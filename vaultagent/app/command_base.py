"""What every command has in common: its options, its agent, its log and how it fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.paths import find_vault, paths_for
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.settings import Config
from vaultagent.core.wording import Language, Message

log = logging.getLogger("vaultagent")
log.addHandler(logging.NullHandler())


def _find(context: typer.Context, given: Path | None) -> Path | None:
    return find_vault(given or context.obj)  # `obj` is a --vault before the command's name


# A VaultOption is what was typed. A FoundVault is the vault that is meant, if there is one.
VaultOption = Annotated[Path | None, typer.Option(help=terminal.VAULT_HELP)]
FoundVault = Annotated[Path | None, typer.Option(help=terminal.VAULT_HELP, callback=_find)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON only.")]
LanguageOption = Annotated[
    Language | None, typer.Option(help="The language of the vault's notes and messages.")
]


class _WithoutSecrets(logging.Formatter):
    def __init__(self, config: Config) -> None:
        super().__init__("%(asctime)s %(name)s %(message)s")
        self._secrets = config.secrets

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "…")
        return line


class _LogFile(RotatingFileHandler):
    """A log that is opened for each line, so that one that is deleted is begun again."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream, self.stream = self.stream, None
        if stream:
            with suppress(OSError):
                stream.close()


@contextmanager
def agent_for(root: Path | None, unattended: bool = False, afresh: bool = False) -> Iterator[Agent]:
    """The command's boundary: any failure becomes one line and exit status 1.

    `unattended` also logs the failure. `afresh` is for a command that makes a vault.
    """
    agent = handler = None
    logging.raiseExceptions = False  # or a full disk would fill the terminal with tracebacks
    try:
        if root is None:
            raise NeedsOwner(Message("vault.not_named"))
        if afresh:
            paths_for(root, afresh=True)
        agent = Agent(root, Clock())
        handler = _LogFile(agent.paths.log, "a", 1_000_000, 2, "utf-8", delay=True)
        handler.setFormatter(_WithoutSecrets(agent.config))
        log.addHandler(handler)
        yield agent
    except (typer.Exit, typer.Abort, typer.BadParameter, BrokenPipeError):
        raise
    except Exception as error:
        if not isinstance(error, Failure):
            log.exception("command")
        elif unattended:  # a service has no terminal to say why it stopped
            log.warning("%s", error)
        terminal.err(explain(error).render(agent.language if agent else "en"))
        raise typer.Exit(1) from None
    finally:
        if handler:
            log.removeHandler(handler)
            with suppress(OSError):
                handler.close()
