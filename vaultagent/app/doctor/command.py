"""`doctor`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import typer

from vaultagent.app import doorbell, skeleton, terminal
from vaultagent.app.agent import Agent
from vaultagent.app.command import JsonOption, VaultOption
from vaultagent.app.doctor import inside, outside
from vaultagent.app.doctor.finding import Finding, amiss
from vaultagent.app.places import find_vault
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Language, Message, say

_CHECKS: tuple[Callable[[Agent, inside.Resident], Iterator[Finding]], ...] = (
    *(inside.vault, inside.settings, inside.host, inside.lock, inside.pulse, inside.watcher),
    *(inside.index, outside.models, outside.brain, outside.telegram, outside.yt_dlp),
    *(outside.disk, inside.conflicts, inside.notes),
)
_PATIENCE = 10


def doctor(context: typer.Context, vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Check everything, and say how to put right what is wrong. Exits 1 on a fault."""
    language, found = examine(find_vault(vault or context.obj))
    rows = [
        {
            "check": check,
            "level": one.level,
            "text": one.text.render(language),
            "fix": one.fix.render(language) if one.fix else None,
        }
        for check, one in found
    ]
    sound = not any(row["level"] == "fault" for row in rows)
    if as_json:
        terminal.out(json.dumps({"ok": sound, "findings": rows}, indent=2))
    else:
        for row in rows:
            level = say(f"level.{row['level']}", language)
            terminal.out(f"{level:<8} {row['text']}")
            if row["fix"]:
                terminal.out(f"{'':<8} → {row['fix']}")
    raise typer.Exit(0 if sound else 1)


def examine(root: Path | None) -> tuple[Language, list[tuple[str, Finding]]]:
    """It changes nothing in the vault, and pays for no call."""
    agent = None
    try:
        if root is None:
            raise NeedsOwner(Message("vault.not_named"))
        agent = Agent(root, Clock())
        skeleton.require(agent)
    except (Failure, OSError) as error:
        reason = explain(error)
        check = "settings" if reason.key.startswith("settings.") else "vault"
        return agent.language if agent else "en", [(check, amiss("fault", "halt", reason=reason))]
    resident = doorbell.ask(agent.places.state, {"ask": "status"}, _PATIENCE) or {}
    resident = {} if "error" in resident else resident
    found: list[tuple[str, Finding]] = []
    for one in _CHECKS:
        try:
            found += ((one.__name__, finding) for finding in one(agent, resident))
        except Exception as error:  # noqa: BLE001 - the other checks must still run
            found.append((one.__name__, amiss("fault", "halt", reason=explain(error))))
    return agent.language, found
