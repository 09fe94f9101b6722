"""What every command has in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.agent import Agent
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Message

log = logging.getLogger("vaultagent")

VaultOption = Annotated[
    Path | None,
    typer.Option(
        "--vault", help="The vault. Default: VAULTAGENT_VAULT, else the vault around this folder."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON only.")]


@contextmanager
def agent_for(root: Path | None) -> Iterator[Agent]:
    """The command's boundary: any failure becomes one line and exit status 1."""
    agent = None
    log.addHandler(logging.NullHandler())
    logging.raiseExceptions = False  # or a full disk would fill the terminal with tracebacks
    try:
        if root is None:
            raise NeedsOwner(Message("vault.not_named"))
        agent = Agent(root, Clock())
        handler = RotatingFileHandler(
            agent.places.state / "agent.log", "a", 1_000_000, 2, "utf-8", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
        log.addHandler(handler)
        yield agent
    except (typer.Exit, BrokenPipeError):
        raise
    except Exception as error:
        if not isinstance(error, Failure):
            log.exception("command")
        terminal.err(explain(error).render(agent.language if agent else "en"))
        raise typer.Exit(1) from None
