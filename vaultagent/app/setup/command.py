"""The `setup` command: ask the owner each question in turn, then start the agent."""

import os
import shlex
import shutil
import sys
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import LanguageOption, VaultOption, agent_for
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.resident import ipc
from vaultagent.app.service.command import install, report_on_brain, service_of
from vaultagent.app.setup.brain import BrainChoice, choose_brain
from vaultagent.app.setup.dialogue import Dialogue
from vaultagent.app.setup.telegram import connect_telegram
from vaultagent.app.setup.vault import choose_name, choose_vault, choose_watched
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.paths import find_vault
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Language
from vaultagent.vault.layout import SETTINGS

_LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "es": "Español"}


def setup(
    context: typer.Context,
    vault: VaultOption = None,
    language: LanguageOption = None,
    name: Annotated[str | None, typer.Option(help="The agent's name.")] = None,
    brain: Annotated[
        BrainChoice | None,
        typer.Option(help="It is tried with one call. A key comes from VAULTAGENT_API_KEY."),
    ] = None,
    model: Annotated[str, typer.Option(help="The brain's model.")] = "",
    brain_url: Annotated[str, typer.Option(help="The brain's server.")] = "",
    telegram: Annotated[
        bool | None, typer.Option(help="The token comes from VAULTAGENT_TELEGRAM_TOKEN.")
    ] = None,
    telegram_owner: Annotated[
        int | None, typer.Option(min=1, help="Your Telegram user id, in place of pairing.")
    ] = None,
    watch: Annotated[list[str] | None, typer.Option(help="A folder to watch. Repeat it.")] = None,
    service: Annotated[bool | None, typer.Option(help="Install the service.")] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing. What no flag names stays as it is.")
    ] = False,
) -> None:
    """Choose the vault, language, name, brain, Telegram, watched folders and service."""
    if (model or brain_url) and not brain:
        raise typer.BadParameter("--model and --brain-url need it", param_hint="--brain")
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    named = vault or context.obj
    dialogue = Dialogue(not yes, language or ("es" if locale.startswith("es") else "en"))
    try:
        root = find_vault(named) if named else choose_vault(dialogue, find_vault(None))
    except Failure as failure:
        terminal.err(failure.message.render(dialogue.language))
        raise typer.Exit(1) from None
    with agent_for(root, afresh=True) as agent:
        _prepare_vault(dialogue, agent, language)
        choose_name(dialogue, agent, name)
        choose_brain(dialogue, agent, brain.value if brain else "", model, brain_url)
        connect_telegram(dialogue, agent, telegram, telegram_owner)
        choose_watched(dialogue, agent, watch or ())
        _start(dialogue, Agent(agent.vault.root, agent.clock), service)


def _prepare_vault(dialogue: Dialogue, agent: Agent, language: Language | None) -> None:
    skeleton.check_format(agent.vault)
    if is_set_up := agent.vault.stamp(SETTINGS) is not None:
        dialogue.language = agent.language
    dialogue.language = language or dialogue.choose("language", _LANGUAGE_NAMES, dialogue.language)
    try:
        host_claim.check(agent)
    except host_claim.OtherHost:
        if not dialogue.agrees("take_over", host=host_claim.named_host(agent)):
            raise
        host_claim.take_over(agent)
    if is_set_up and dialogue.language != agent.language:
        agent.writer.set_settings({"language": dialogue.language})
        agent.settings.refresh()
    for message in skeleton.install(agent, dialogue.language):
        terminal.err(message.render(dialogue.language))


def _start(dialogue: Dialogue, agent: Agent, service: bool | None) -> None:
    if service is None:
        service = sys.platform != "win32" and dialogue.asking and dialogue.agrees("service", True)
    root = agent.vault.root
    if service:
        try:
            install(agent, service_of(agent))
        except Failure as failure:
            dialogue.object_to(failure)
            service = False
    if service:
        try:
            report_on_brain(agent)
        except Failure as failure:
            dialogue.object_to(failure)
    if not service and ipc.status(agent.paths.state):
        dialogue.tell("restart")
    elif not service:
        program = "vaultagent" if shutil.which("vaultagent") else sys.argv[0]
        dialogue.tell("start", command=shlex.join([program, "run", "--vault", str(root)]))
    dialogue.tell("done", inbox=root / agent.vault.inbox)
