"""Where things are in a vault. Paths start at its root and use forward slashes."""

import os
from collections.abc import Callable
from pathlib import Path

from vaultagent.core.errors import TryLater
from vaultagent.core.settings import Settings
from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk import symlinks
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.layout import AGENT

_CONFIG = ".obsidian"


class Places:
    """A vault's settings, its folders, and which files are there. It cannot open a note."""

    def __init__(self, root: Path, settings: Callable[[], Settings] = Settings) -> None:
        self.root = root
        self._settings = settings

    @property
    def settings(self) -> Settings:
        return self._settings()

    @property
    def inbox(self) -> str:
        return symlinks.listed_path(self.root, self.settings.inbox_folder)

    @property
    def processed(self) -> str:
        return f"{self.inbox}/Processed"

    @property
    def voice(self) -> str:
        return f"{self.inbox}/Voice"

    @property
    def spoken(self) -> str:
        """Where the recordings of messages are kept."""
        return f"{self.processed}/Voice"

    @property
    def library(self) -> str:
        return symlinks.listed_path(self.root, self.settings.library_folder)

    @property
    def attachments(self) -> str:
        return f"{self.library}/Attachments"

    @property
    def config_folder(self) -> str:
        """Obsidian's settings folder, which the owner may have given another name."""
        if (self.root / _CONFIG).is_dir():
            return _CONFIG
        others = (file.parent for file in sorted(self.root.glob(".*/app.json")))
        return next((one.name for one in others if (one / "appearance.json").exists()), _CONFIG)

    @property
    def plugin(self) -> str:
        return f"{self.config_folder}/plugins/vaultagent"

    def require(self) -> None:
        """Raise if the vault is away. An unmounted drive can leave its root behind, empty."""
        if not (self.root / AGENT).is_dir():
            raise TryLater(Message("vault.missing", path=self.root))

    def stamp(self, path: str) -> Stamp | None:
        try:
            return Stamp.of((self.root / path).stat())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def names_in(self, folder: str) -> set[str]:
        """The keys of the names that are taken in a folder."""
        try:
            with os.scandir(self.root / folder) as entries:
                found = [entry.name for entry in entries]
        except FileNotFoundError:
            return set()
        return {names.name_key(names.awaited_name(name) or name) for name in found}
