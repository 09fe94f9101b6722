"""Where things are: the vault, and what this machine keeps outside it."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from vaultagent.app.wiring.state_folders import StateFolder, StateFolders
from vaultagent.vault.layout import SETTINGS


@dataclass(frozen=True)
class LocalPaths:
    config_file: Path
    models: Path
    state: Path  # this vault's lock, journal, log and last good settings
    cache: Path  # this vault's, safe to delete
    record: StateFolder | None = None  # none for a simulation's vault

    @property
    def register(self) -> StateFolders:
        return StateFolders(self.state.parent, self.cache.parent)

    @property
    def index(self) -> Path:
        return self.cache / "index"

    @property
    def replies(self) -> Path:
        return self.cache / "replies"

    @property
    def log(self) -> Path:
        return self.state / "agent.log"

    @property
    def pairing(self) -> Path:
        return self.state / "pairing.json"


def paths_for(root: Path, afresh: bool = False) -> LocalPaths:
    """A vault's local paths. `afresh` is for a new vault, perhaps where another once was."""
    if home := os.environ.get("VAULTAGENT_HOME"):
        config = Path(home).expanduser().absolute()
        state, cache = config / "state", config / "cache"
    else:
        folders = platformdirs.PlatformDirs("vaultagent", appauthor=False)
        config = folders.user_config_path
        state, cache = folders.user_state_path, folders.user_cache_path
    record = StateFolders(state, cache).find(root, afresh)
    own_state, own_cache = state / record.name, cache / record.name
    return LocalPaths(config / "config.toml", cache / "models", own_state, own_cache, record)


def find_vault(given: Path | None) -> Path | None:
    """`--vault`, else VAULTAGENT_VAULT, else the vault around the current folder."""
    if named := given or os.environ.get("VAULTAGENT_VAULT"):
        return Path(named).expanduser().resolve()
    here = Path.cwd().resolve()
    for folder in (here, *here.parents):
        if (folder / ".obsidian").is_dir() or (folder / SETTINGS).is_file():
            return folder
    return None
