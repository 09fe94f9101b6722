"""Whether the chosen brain is there, which is free to find out, and whether it really works."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import httpx2

from vaultagent.brain import loop
from vaultagent.brain.adapters import openai, program
from vaultagent.brain.model import Asked, Model, Request, ToolSpec
from vaultagent.brain.shapes import TEXT, closed
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message

_SECONDS = 10
_GREET = ToolSpec("greet", "Greet someone by name.", closed(name=TEXT))


@dataclass(frozen=True)
class Trial:
    """A call that the model answered."""

    model: str
    used_tool: bool

    @property
    def message(self) -> Message:
        return Message("trial.worked" if self.used_tool else "trial.no_tool", name=self.model)


def try_out(model: Model, seconds: float = 120) -> Trial:
    """One small real call that asks for a tool. Raises the Failure of a brain that gives none."""
    steps = (Asked("Greet Ada with the greet tool."),)
    request = Request("Use the tool.", steps, (_GREET,), effort="low", tokens=1000, seconds=seconds)
    reply = loop.with_second_try(model.complete, request)
    return Trial(model.name, any(call.name == _GREET.name for call in reply.calls))


def address_of(config: Config) -> str:
    """Where the API's paths begin."""
    if config.brain == "openai":
        return openai.base_of(config.brain_url)
    base = config.brain_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    return f"{base.rstrip('/')}/v1"


def trouble_with(config: Config) -> Message | None:
    """A server is asked for its list of models. One that has no such list may still work."""
    if config.brain == "cli":
        name = program.command_in(config)[0]
        found = shutil.which(str(Path(name).expanduser()))  # on Windows, Python 3.11 takes no Path
        return None if found else Message("brain.not_on_path", name=name)
    headers = {"Authorization": f"Bearer {config.api_key}"} if config.api_key else {}
    if config.brain == "anthropic":
        headers = {"x-api-key": config.api_key, "anthropic-version": "2023-06-01"}
    try:
        answer = httpx2.get(f"{address_of(config)}/models", headers=headers, timeout=_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        return Message("brain.unreachable", reason=type(error).__name__)
    if answer.status_code == 401:  # a key that may only chat gets 403 here
        return Message("brain.bad_key", status=401)
    if answer.is_server_error:
        return Message("brain.status", status=answer.status_code, reason=answer.reason_phrase)
    return None
