"""Setup's choice of a brain. Nothing is run, and no key is used, before the owner has chosen it."""

import os
import shutil
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from vaultagent.app.setup.dialogue import Dialogue
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.configuration import set_in_config
from vaultagent.app.wiring.models import models_of
from vaultagent.brain.adapters.openai import DEFAULT_URL
from vaultagent.brain.adapters.presets import PRESETS
from vaultagent.brain.budget import Budget
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message, say

_LOCAL_SERVER = "http://localhost:11434"
_IDENTITY_KEYS = ("brain", "brain_url", "cli_preset")
# What belongs to one brain. It goes when another is chosen, so that a key is never sent elsewhere.
_BRAIN_KEYS = (
    "brain",
    "brain_url",
    "api_key",
    "model",
    "background_model",
    "models",
    "cli_preset",
    "cli_command",
    "price_input",
    "price_output",
    "context_tokens",
)
_KEEP = "keep"


class BrainChoice(StrEnum):
    offline = "offline"
    anthropic = "anthropic"
    openai = "openai"
    claude = "claude"
    codex = "codex"
    gemini = "gemini"


def choose_brain(dialogue: Dialogue, agent: Agent, given: str, model: str, url: str) -> None:
    while (kind := given or _asked(dialogue, agent.config)) != _KEEP:
        values = _values(dialogue, agent.config, kind, model, url)
        # The same brain again keeps its key and its finer settings.
        if same := all(getattr(agent.config, key) == values.get(key, "") for key in _IDENTITY_KEYS):
            values = {key: value for key, value in values.items() if value}
        kept = agent.config.model_dump(exclude_defaults=True) if same else {}
        cleared = dict.fromkeys(() if same else _BRAIN_KEYS)
        try:
            if kind == BrainChoice.offline or _works(dialogue, agent, kept | values):
                set_in_config(agent.paths.config_file, cleared | values)
                return
        except Failure as failure:
            dialogue.object_to(NeedsOwner(Message("setup.no_answer", reason=failure.message)))
        given = model = url = ""


def _asked(dialogue: Dialogue, config: Config) -> str:
    language = dialogue.language
    now = config.cli_preset if config.brain == "cli" and config.cli_preset else config.brain
    labels = {_KEEP: say("setup.keep", language, brain=now)} if config.brain != "offline" else {}
    labels |= {one: say(f"setup.{one}", language) for one in ("offline", "anthropic", "openai")}
    installed = filter(shutil.which, PRESETS)
    labels |= {one: say("setup.program", language, name=one) for one in installed}
    return dialogue.choose("brain", labels, next(iter(labels))) if dialogue.asking else _KEEP


def _values(dialogue: Dialogue, now: Config, kind: str, model: str, url: str) -> dict[str, str]:
    if kind in PRESETS:
        return {"brain": "cli", "cli_preset": kind, "model": model}
    if kind == BrainChoice.offline:
        return {"brain": "offline"}
    old = now if now.brain == kind else Config.model_validate({})
    if kind == BrainChoice.openai:
        current = old.brain_url or (DEFAULT_URL if old is now else _LOCAL_SERVER)
        url = url or dialogue.text("url", current)
        url = old.brain_url if old is now and url == current else url
        model = model or dialogue.text("model", old.model)
    url = url or old.brain_url
    stored = old.api_key if url == old.brain_url else ""
    key, usual = os.environ.get("VAULTAGENT_API_KEY", ""), f"{kind.upper()}_API_KEY"
    own_server = urlsplit(url).hostname in (None, f"api.{kind}.com")
    may_offer = own_server and os.environ.get(usual) and stored in ("", os.environ[usual])
    if not key and may_offer and dialogue.agrees("use_key", True, name=usual):
        key = os.environ[usual]
    key = key or dialogue.text("key", stored, secret=True)
    return {"brain": kind, "brain_url": url, "model": model, "api_key": key}


def _works(dialogue: Dialogue, agent: Agent, values: dict[str, Any]) -> bool:
    """Try the brain. False if the owner, told what would leave the machine, declines."""
    from vaultagent.brain import probe

    try:
        config = Config.model_validate(values)
    except ValidationError:
        raise NeedsOwner(Message("setup.bad_url")) from None
    if config.brain == "cli":
        dialogue.tell("leaves_by", name=config.cli_preset)
    else:
        dialogue.tell("leaves", host=urlsplit(probe.address_of(config)).hostname)
    settings = agent.vault.settings
    dialogue.tell("budget", usd=f"{settings.daily_budget_usd:g}", calls=settings.daily_model_calls)
    if not dialogue.agrees("try", True):
        return False
    budget = Budget(agent.spend, lambda: settings)
    if models := models_of(config, budget, lambda: "", agent.paths.replies):
        trial = probe.try_out(models.main, settings.turn_seconds)
        dialogue.tell("answered" if trial.used_tool else "no_tool", name=trial.model)
    return True
