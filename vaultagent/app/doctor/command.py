"""The `doctor` command: run every check, and print each finding with its remedy."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption
from vaultagent.app.doctor import dependency_checks, vault_checks
from vaultagent.app.doctor.finding import Finding, amiss
from vaultagent.app.install import skeleton
from vaultagent.app.resident import ipc
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Language, Message, say
from vaultagent.web import urls

Check = Callable[[Agent, vault_checks.ResidentStatus], Iterator[Finding]]

_CHECKS: tuple[Check, ...] = (
    vault_checks.vault,
    vault_checks.settings,
    vault_checks.host,
    vault_checks.lock,
    vault_checks.pulse,
    vault_checks.watcher,
    vault_checks.index,
    dependency_checks.models,
    dependency_checks.brain,
    dependency_checks.service,
    dependency_checks.telegram,
    dependency_checks.yt_dlp,
    dependency_checks.text_in_pictures,
    dependency_checks.disk,
    vault_checks.conflicts,
    vault_checks.notes,
)
_PATIENCE = 10


def doctor(
    link: Annotated[str, typer.Argument(help="With --live, a video link to try.")] = "",
    vault: FoundVault = None,
    for_real: Annotated[
        bool,
        typer.Option("--live", help="Also make one small real use of each thing that is set up."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check everything, and say how to put right what is wrong. Exits 1 on a fault."""
    if link and not (for_real and urls.is_web(link)):
        raise typer.BadParameter("give an http(s) link, and --live", param_hint="LINK")
    more = _live_checks(link) if for_real else {}
    language, found = examine(vault, more)
    rows = [
        {
            "check": check,
            "level": one.level,
            "text": one.text.render(language),
            "fix": one.fix.render(language) if one.fix else None,
        }
        for check, one in found
    ]
    is_ok = not any(row["level"] == "fault" for row in rows)
    if as_json:
        terminal.out(json.dumps({"ok": is_ok, "findings": rows}, indent=2))
    else:
        for row in rows:
            level = say(f"level.{row['level']}", language)
            terminal.out(f"{level:<8} {row['text']}")
            if row["fix"]:
                terminal.out(f"{'':<8} → {row['fix']}")
    raise typer.Exit(0 if is_ok else 1)


def _live_checks(link: str) -> dict[str, Check]:
    from vaultagent.app.doctor import live

    uses = (live.brain, live.telegram, live.whatsapp, live.web_search, live.speech, live.voice)
    named: dict[str, Check] = {f"live_{one.__name__}": one for one in (*uses, live.addresses)}
    return named | {"live_video": partial(live.video, link)}


def examine(
    root: Path | None, more: Mapping[str, Check] | None = None
) -> tuple[Language, list[tuple[str, Finding]]]:
    """Run the checks. Only those in `more` may change the vault or pay for a call."""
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
    resident = ipc.status(agent.paths.state, _PATIENCE)
    resident = {} if "error" in resident else resident
    found: list[tuple[str, Finding]] = []
    for name, one in {**{one.__name__: one for one in _CHECKS}, **(more or {})}.items():
        try:
            found += ((name, finding) for finding in one(agent, resident))
        except Exception as error:  # noqa: BLE001 - the other checks must still run
            found.append((name, amiss("fault", "halt", reason=explain(error))))
    return agent.language, found
