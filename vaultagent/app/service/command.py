"""The `service` command: install, remove or query the vault's background service."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.service import managers, trial
from vaultagent.app.service.managers import Line, Service
from vaultagent.app.wiring import brain_trial
from vaultagent.app.wiring.agent import Agent
from vaultagent.brain.adapters import login
from vaultagent.core.cache import save_bytes
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.settings import Config, Settings
from vaultagent.core.wording import Message

_PATIENCE = 30


class Action(StrEnum):
    install = "install"
    uninstall = "uninstall"
    status = "status"


class Manager(StrEnum):
    systemd = "systemd"
    launchd = "launchd"


def service(
    action: Annotated[Action, typer.Argument(help="status exits 1 unless it is running.")],
    vault: FoundVault = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the file and the commands; change nothing.")
    ] = False,
    manager: Annotated[Manager | None, typer.Option(help="Default: this system's.")] = None,
) -> None:
    """Keep the agent running, as a systemd user unit or a launchd agent."""
    with agent_for(vault) as agent:
        unit, language = service_of(agent, manager), agent.language
        if action is Action.status:
            state = "running" if is_running(unit) else "stopped" if unit.file.exists() else "absent"
            terminal.out(agent.say(f"service.{state}", path=unit.file, log=agent.paths.log))
            raise typer.Exit(0 if state == "running" else 1)
        if dry_run:
            adding = action is Action.install
            terminal.err(agent.say(f"service.would_{action}", path=unit.file))
            for line in unit.start if adding else [unit.stop, *unit.forget]:
                terminal.err(f"  {shlex.join(line)}")
            print(unit.text if adding else "", end="")
        elif action is Action.install:
            install(agent, unit)
            try:
                report_on_brain(agent)
            except NeedsOwner as failure:  # the service is installed all the same
                terminal.err(failure.message.render(language))
        else:
            terminal.out(_uninstall(unit).render(language))


def service_of(agent: Agent, manager: Manager | None = None) -> Service:
    root = agent.vault.root
    if manager is None and sys.platform == "win32":
        command = subprocess.list2cmdline(managers.command_for(root))
        raise NeedsOwner(Message("service.windows", command=command))
    on_a_mac = manager is Manager.launchd or (manager is None and sys.platform == "darwin")
    record = agent.paths.record  # the label outlasts a move, so a vault has one service
    label = record.service if record else ""
    login_file = agent.paths.config_file.with_name(f"login-{label}.json")
    return (managers.launchd if on_a_mac else managers.systemd)(root, label, login_file)


def is_running(unit: Service) -> bool:
    with suppress(NeedsOwner):
        return unit.file.exists() and bool(re.search(unit.running, _run(unit.query)))
    return False


def install(agent: Agent, unit: Service) -> None:
    skeleton.prepare_aloud(agent)
    is_new = not unit.file.exists()
    if not is_new:
        _stop(unit)
    if not agent.lock.take(patience=2):
        raise NeedsOwner(Message("service.taken", pid=agent.lock.holder() or "?"))
    agent.lock.release()
    kept = login.keep(unit.login_file, agent.config)
    brain_trial.forget_failure(agent.paths.state)
    save_bytes(unit.file, unit.text.encode())
    try:
        for line in unit.start:
            _run(line)
    except NeedsOwner:
        if is_new:
            unit.file.unlink()
            unit.login_file.unlink(missing_ok=True)
        raise
    terminal.out(agent.say("service.installed", path=unit.file))
    if kept:
        terminal.err(agent.say("service.kept", names=", ".join(kept), path=unit.login_file))
    if unit.file.suffix == ".service":
        terminal.err(agent.say("service.linger"))
    names = [f"VAULTAGENT_{key.upper()}" for key in (*Config.model_fields, *Settings.model_fields)]
    names.append(f"{agent.config.brain.upper()}_API_KEY")
    if unseen := [name for name in names if os.environ.get(name)]:
        terminal.err(agent.say("service.unseen", names=", ".join(unseen)))


def report_on_brain(agent: Agent) -> None:
    """Raises if the brain does not answer the service that has just been installed."""
    if agent.config.brain != "offline":
        terminal.err(agent.say("served.waiting"))
        terminal.err(trial.awaited(agent).render(agent.language))


def _uninstall(unit: Service) -> Message:
    unit.login_file.unlink(missing_ok=True)
    if not unit.file.exists():
        return Message("service.absent")
    _stop(unit)
    unit.file.unlink()
    for line in unit.forget:
        with suppress(NeedsOwner):
            _run(line)
    return Message("service.removed", path=unit.file)


def _stop(unit: Service) -> None:
    """Stop the service and wait, as launchd does not. One that is not loaded is no fault."""
    try:
        _run(unit.stop)
    except NeedsOwner:
        if is_running(unit):
            raise
    for _ in range(_PATIENCE):
        if not is_running(unit):
            return
        time.sleep(0.5)


def _run(line: Line) -> str:
    try:
        done = subprocess.run(line, capture_output=True, text=True, timeout=_PATIENCE, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = getattr(error, "strerror", None) or type(error).__name__
    else:
        if not done.returncode:
            return done.stdout
        reason = " ".join((done.stderr or done.stdout).split())[:200] or str(done.returncode)
    raise NeedsOwner(Message("service.failed", command=shlex.join(line), reason=reason))
