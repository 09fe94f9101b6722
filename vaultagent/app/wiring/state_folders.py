"""Which folder of local state belongs to which vault.

A vault is known by the id in its Host.md. Each vault's state folder, and its cache folder of the
same name, holds a record of that id and of where the vault was last seen. The folders keep their
name when the vault moves. A copy of a vault has the same id and another place, so it gets its own.
"""

import itertools
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.errors import Failure
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT, HOST

ID = "agent_vault"
RECORD = "vault.json"
LAST_GOOD = "settings.json"
SAFEGUARDS = (LAST_GOOD, "private.json")  # by these, private folders stay private


class StateFolder(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # of its state and cache folders
    service: str  # the label of its service
    id: str
    root: str = ""  # empty once another vault has taken its place
    inode: int | None = None
    former_roots: tuple[str, ...] = ()

    def is_at(self, root: Path) -> bool:
        """Whether the vault is at `root`, however spelled, as ~/notes is ~/Notes on a Mac."""
        with suppress(OSError):
            return bool(self.root) and (self.root == str(root) or root.samefile(self.root))
        return False

    def at(self, root: str, inode: int | None) -> "StateFolder":
        former = dict.fromkeys([*self.former_roots, self.root])
        left = tuple(one for one in former if one not in ("", root))
        return self.model_copy(update={"root": root, "inode": inode, "former_roots": left})


@dataclass(frozen=True)
class StateFolders:
    states: Path
    caches: Path

    def turn(self) -> FileLock:
        """The lock that keeps this machine's other commands from the records."""
        self.states.mkdir(parents=True, exist_ok=True)
        return FileLock(self.states / "vaults.lock")

    def find(
        self, root: Path, afresh: bool = False, held: StateFolder | None = None
    ) -> StateFolder:
        """The vault's record, brought up to date, or a new one.

        Where a known vault is missing its drive is taken to be away, unless the owner is
        starting one `afresh` there. A resident gives the record that it has `held`, whose
        files may have been deleted this very moment.
        """
        with self.turn():
            records, vault_id = self._records(), id_in(root)
            if held and all(one.name != held.name for one in records):
                records.append(held)
            if is_vacant(root):
                here = [one for one in records if one.is_at(root)]
                known = here or [one for one in records if str(root) in one.former_roots]
                if known and not (afresh and (self.states / known[0].name / LAST_GOOD).exists()):
                    return known[0]
                found = None
            elif vault_id:
                found = _by_id(records, root, vault_id)
            else:
                found = self._by_place(records, root)
            found = found or self._new(records, root, vault_id)
            found = found.at(found.root if found.is_at(root) else str(root), inode_of(root))
            found = found.model_copy(update={"id": vault_id or found.id})
            self._enter(found, records)
            return found

    def restore(self, record: StateFolder) -> None:
        """Save a record again after its folders were deleted. A copy that is left is newer."""
        with self.turn():
            records = self._records()
            self._enter(next((one for one in records if one.name == record.name), record), records)

    def _records(self) -> list[StateFolder]:
        found = {}
        for file in [*self.caches.glob(f"*/{RECORD}"), *self.states.glob(f"*/{RECORD}")]:
            with suppress(ValueError):
                if (record := StateFolder.model_validate(load_json(file))).name == file.parent.name:
                    found[record.name] = record
        return [found[name] for name in sorted(found)]

    def _by_place(self, records: list[StateFolder], root: Path) -> StateFolder | None:
        """The record of a vault with no id: it is read-only, an older copy, or lost Host.md."""
        inode, is_set_up = inode_of(root), (root / AGENT).is_dir()
        for record in records:
            if record.is_at(root):
                return record if is_set_up or record.inode in (None, inode) else None
        if not is_set_up or (self.states / next(_names_for(root))[0]).exists():
            return None
        return next((one for one in records if one.inode == inode and _has_left(one)), None)

    def _new(self, records: list[StateFolder], root: Path, vault_id: str) -> StateFolder:
        """Make a record. The new state folder starts from a related vault's safeguards."""
        taken = {names.name_key(one.name) for one in records}
        name, service = next(one for one in _names_for(root) if names.name_key(one[0]) not in taken)
        for other in records:
            is_related = other.id == vault_id or other.is_at(root)
            if is_related and not (self.states / name / LAST_GOOD).exists():
                with suppress(OSError):
                    (self.states / name).mkdir(mode=0o700, exist_ok=True)
                    for file in SAFEGUARDS:
                        shutil.copy(self.states / other.name / file, self.states / name)
        return StateFolder(name=name, service=service, id=vault_id or secrets.token_hex(8))

    def _enter(self, record: StateFolder, records: list[StateFolder]) -> None:
        """Save the record, and take its place from any other: one place has one vault."""
        for other in records if record.root else ():
            if other.name != record.name and other.is_at(Path(record.root)):
                self._save(other.at("", other.inode))
        self._save(record)

    def _save(self, record: StateFolder) -> None:
        stored = record.model_dump(mode="json")
        for folder in (self.states / record.name, self.caches / record.name):
            with suppress(OSError):  # on a full disk the vault's path still leads to the same name
                if load_json(folder / RECORD) != stored:
                    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                    save_json(folder / RECORD, stored)


def id_in(root: Path) -> str:
    with suppress(OSError, Failure):
        return note.get(ID) if (note := Vault(root).read(HOST)) else ""
    return ""


def is_vacant(root: Path) -> bool:
    """Whether only hidden files are at `root`, as after a rename or with its drive unmounted."""
    with suppress(OSError):
        return all(names.is_scratch(entry.name) for entry in root.iterdir())
    return True


def inode_of(root: Path) -> int | None:
    with suppress(OSError):
        return root.stat().st_ino
    return None


def _by_id(records: list[StateFolder], root: Path, vault_id: str) -> StateFolder | None:
    inode = inode_of(root)
    here = next((one for one in records if one.is_at(root)), None)
    if here and here.id == vault_id:
        return here
    if moved := [one for one in records if one.id == vault_id and _has_left(one)]:
        return max(moved, key=lambda one: (one.inode == inode, str(root) in one.former_roots))
    # The same folder with another id, which sync or its owner gave it.
    return here if here and here.inode in (None, inode) else None


def _has_left(record: StateFolder) -> bool:
    root = Path(record.root)
    if not record.root or is_vacant(root):
        return True
    if found := id_in(root):
        return found != record.id
    return inode_of(root) != record.inode


def _names_for(root: Path) -> Iterator[tuple[str, str]]:
    """A folder's name and a service's label. 0.1.0 kept state under the first, with no record."""
    path = digest(os.path.normcase(root))[:8]
    words = re.findall(r"[a-z0-9]+", root.name.lower()[:20])
    for ending in itertools.chain([path], (f"{path}-{number}" for number in itertools.count(2))):
        yield f"{names.safe_name(root.name[:20], 'vault')}-{ending}", "-".join([*words, ending])
