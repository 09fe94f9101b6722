"""This machine's id. It is kept twice, so that it outlives the loss of the state folder."""

import secrets
from contextlib import suppress
from pathlib import Path

from vaultagent.app.wiring.paths import LocalPaths
from vaultagent.core.cache import load_json, save_json

_FILE = "machine.json"


def stored_id(paths: LocalPaths) -> str:
    """Empty if this machine has never run a vault."""
    found = (load_json(file) for file in files_of(paths))
    return next((one for one in found if isinstance(one, str)), "")


def keep_id(paths: LocalPaths, known: str = "") -> str:
    """The id, made if there is none. Empty if it could be stored nowhere."""
    with paths.register.turn():
        wanted = known or stored_id(paths) or secrets.token_hex(16)
        for file in files_of(paths):
            with suppress(OSError):
                if load_json(file) != wanted:
                    save_json(file, wanted)
        return stored_id(paths)


def files_of(paths: LocalPaths) -> tuple[Path, Path]:
    return paths.state.parent / _FILE, paths.config_file.with_name(_FILE)
