"""Whether the chosen brain is there, found without paying for a call or running a program."""

import os
import shutil
from pathlib import Path

import httpx2

from vaultagent.brain import compatible, program
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message

_SECONDS = 10


def address_of(config: Config) -> str:
    """Where the API's paths begin."""
    if config.brain == "openai":
        return compatible.base_of(config.brain_url)
    base = config.brain_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    return f"{base.rstrip('/')}/v1"


def trouble_with(config: Config) -> Message | None:
    """A server is asked for its list of models. One that has no such list may still work."""
    if config.brain == "cli":
        name = (config.cli_command or program.PRESETS[config.cli_preset])[0]
        return (
            None
            if shutil.which(Path(name).expanduser())
            else Message("brain.not_on_path", name=name)
        )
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
