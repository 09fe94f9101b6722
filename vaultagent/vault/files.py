"""Reading a vault's files, the private ones too."""

from collections.abc import Callable, Collection
from pathlib import Path

from vaultagent.core.settings import Settings
from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Listing, list_files
from vaultagent.vault.layout import AGENT
from vaultagent.vault.note import Note, read_note
from vaultagent.vault.places import Places
from vaultagent.vault.privacy.rules import Privacy


class Vault(Places):
    def __init__(
        self, root: Path, settings: Callable[[], Settings] = Settings, state: Path | None = None
    ) -> None:
        super().__init__(root, settings)
        self.privacy = Privacy(self, self.read, state)

    def read(self, path: str) -> Note | None:
        """The note, or None if there is no such file."""
        try:
            return read_note(self.root / path, path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def walk(self, folder: str = "", skip: Collection[str] = ()) -> Listing:
        inbox = self.inbox  # what is in it gets read and moved, so no link in it is followed
        preferred = (*self.privacy.entries.paths, inbox, self.library)
        listing = list_files(self.root, folder, skip, preferred, closed=(AGENT, inbox))
        for path in listing.evicted:
            self._ask_for(path, listing)
        return listing

    def _ask_for(self, path: str, listing: Listing) -> None:
        """The inbox and the agent's notes will be needed. Any other file is fetched when read."""
        if names.within(path, self.inbox) and not names.within(path, self.processed):
            if not cloud.arrives(self.root / path):
                listing.files.pop(path, None)
                listing.unavailable[path] = Message("file.in_cloud")
        elif names.within(path, AGENT) and path.endswith(".md"):
            cloud.fetch(self.root / path)
