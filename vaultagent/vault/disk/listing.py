"""Which files a folder of the vault holds, found without opening any."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk import cloud, symlinks


class Stamp(NamedTuple):
    """Enough to tell that a file has changed without reading it."""

    size: int
    mtime_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns)


@dataclass
class Listing:
    """What a folder holds. Whatever is `unavailable` may well exist, so it is not deleted."""

    files: dict[str, Stamp] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    unavailable: dict[str, Message] = field(default_factory=dict)
    evicted: list[str] = field(default_factory=list)  # files and folders that are only in iCloud

    def lacks(self, path: str) -> bool:
        if path in self.files:
            return False
        return not names.is_within(path, self.unavailable)


def list_files(
    root: Path,
    folder: str = "",
    skip: Collection[str] = (),
    preferred: Sequence[str] = (),
    closed: Sequence[str] = (symlinks.AGENT,),
) -> Listing:
    """List a folder. Links to folders are followed, except inside the `closed` folders.

    A real folder is listed once: under its real path if that is in the vault, else under the
    first of the `preferred` names that leads to it, else under the link that holds the most.
    """
    start = symlinks.listed_path(root, folder)
    walk = _Walk(root, skip, closed)
    walk.enter(start)
    if walk.links:
        named = symlinks.Names(root, [symlinks.AGENT, *preferred, *skip, *filter(None, [start])])
        while found := sorted(walk.links, key=lambda one: (symlinks.real(root / one), one)):
            walk.links = []
            for link in list(filter(named.follows, found)):
                walk.enter(link, named)
    return walk.listing


class _Walk:
    def __init__(self, root: Path, skip: Collection[str], closed: Sequence[str]) -> None:
        self.listing = Listing()
        self.links: list[str] = []  # to folders, met and not yet followed
        self._root = root
        self._closed = closed
        self._skipped = {names.name_key(path) for path in skip}
        if symlinks.is_folder_link(agent := root / symlinks.AGENT):
            real_path = symlinks.path_in_vault(root, symlinks.real(agent))
            self._skipped.add(names.name_key(real_path or ""))

    def enter(self, folder: str, named: symlinks.Names | None = None) -> None:
        """List all that is below a folder and not behind a further link."""
        pending = [folder]
        while pending:
            current = pending.pop()
            if not cloud.arrives(self._root / current):
                self.listing.unavailable[current] = Message("file.in_cloud")
                self.listing.evicted.append(current)
                continue
            try:
                with os.scandir(self._root / current) as entries:
                    inner = [path for entry in entries if (path := self._record(current, entry))]
            except FileNotFoundError:
                continue
            except OSError as error:
                why = Message("file.unreadable", reason=error.strerror)
                self.listing.unavailable[current] = why
                continue
            pending += [path for path in inner if not (named and named.has_another(path))]

    def _record(self, folder: str, entry: os.DirEntry[str]) -> str | None:
        """Returns the entry's path if it is a folder to go into."""
        listing, prefix = self.listing, f"{folder}/" if folder else ""
        path = prefix + entry.name
        if awaited := names.awaited_name(entry.name):
            listing.unavailable[prefix + awaited] = Message("file.in_cloud")
        elif names.is_scratch(entry.name):
            return None
        elif not path.isascii() and path != path.encode(errors="replace").decode():
            listing.unavailable[path.encode(errors="replace").decode()] = Message("file.bad_name")
        elif entry.is_symlink():
            self._record_link(folder, path)
        elif entry.is_dir():
            return None if names.name_key(path) in self._skipped else path
        elif names.is_conflict_copy(entry.name):
            listing.conflicts.append(path)
        elif entry.is_file():
            try:  # this runs for every file of the vault, and `suppress` is slow
                status = entry.stat()
            except FileNotFoundError:
                return None
            listing.files[path] = Stamp.of(status)
            if cloud.is_dataless(status):
                listing.evicted.append(path)
        return None

    def _record_link(self, folder: str, path: str) -> None:
        is_closed = names.is_within(folder, self._closed)
        if not os.path.exists(self._root / path):  # noqa: PTH110 - it never raises
            self.listing.unavailable[path] = Message("file.dead_link")
        elif is_closed or not symlinks.is_folder_link(self._root / path):
            self.listing.unavailable[path] = Message("file.symlink")
        elif names.name_key(path) not in self._skipped:
            self.links.append(path)
