"""The variables by which a program signs in. A service has no shell, so they are kept for it."""

import os
from pathlib import Path

from vaultagent.brain.adapters.presets import PRESETS, Environment
from vaultagent.core.cache import load_json, save_json
from vaultagent.core.settings import Config

# Set for a service alone. It names the file, outside the vault, that only its owner can read.
FILE_VARIABLE = "VAULTAGENT_SERVICE_LOGIN"

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY")  # an address may hold a password
_NETWORK = (*_PROXIES, *map(str.lower, _PROXIES), "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE")


def keep(file: Path, config: Config) -> list[str]:
    """Save the variables, and return their names. One that is unset stays; an empty one goes."""
    kept = {}
    if config.brain == "cli":
        presets = [one for name, one in PRESETS.items() if config.cli_preset in (name, "")]
        logins = [name for one in presets for name in one.login_variables]
        earlier = {name: value for name, value in _stored(file).items() if name in logins}
        now = {name: os.environ[name] for name in (*logins, *_NETWORK) if name in os.environ}
        kept = {name: value for name, value in (earlier | now).items() if value}
    if kept:
        save_json(file, kept)
    else:
        file.unlink(missing_ok=True)
    return list(kept)


def kept() -> Environment:
    """The variables that `keep` saved, if this process is a service."""
    return _stored(Path(file)) if (file := os.environ.get(FILE_VARIABLE)) else {}


def without_tokens(text: str, environment: Environment) -> str:
    for name, value in environment.items():
        if value and name.endswith(("_TOKEN", "_API_KEY")):
            text = text.replace(value, "…")
    return text


def _stored(file: Path) -> Environment:
    found = load_json(file)
    return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}
