"""Tell a working folder that was renamed from one that was deleted, which is simply made again.

A rename is not followed: the agent reads and moves whatever is in its inbox, so only the owner
may say which folder that is.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from vaultagent.core.cache import load_json, save_json
from vaultagent.core.errors import Failure, TryLater
from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk import symlinks
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT, SETTINGS, STATE

_INBOX, _LIBRARY = "inbox_folder", "library_folder"
_FORMER = "former_inbox"
_NOTES_TRIED = 200  # in a folder that may be the library


@dataclass(frozen=True)
class Astray:
    """A working folder that is not under its name, and was not deleted."""

    folder: str
    now: str | None  # None for a link that leads nowhere
    message: Message


class Renames:
    def __init__(self, vault: Vault, file: Path) -> None:
        self._vault = vault
        self._file = file  # by setting: the folder's path and inode, or null once it was deleted
        self._found: dict[str, str] = {}

    def of_agent(self) -> Astray | None:
        """Where Agent/ has gone, if it has. Its notes tell: other programs may make a new one."""
        vault = self._vault
        if vault.stamp(STATE) or vault.stamp(SETTINGS):
            return None
        if dead := self._dead_link(AGENT):
            return dead
        if not self._is_agents(now := self._found.get(AGENT, AGENT)):
            now = next(filter(self._is_agents, _folders_in(vault.root)), "")
        if not now:
            return None
        self._found[AGENT] = now
        return Astray(AGENT, now, Message("renamed.agent", now=now))

    def of_inbox_and_library(self) -> list[Astray]:
        stored = load_json(self._file)
        before = stored if isinstance(stored, dict) else {}
        seen, astray, is_set_up = dict(before), [], bool(self._vault.stamp(STATE))
        for setting in (_INBOX, _LIBRARY):
            folder = getattr(self._vault.settings, setting)
            # With nothing recorded, a vault that is set up had the folder, and a new one had not.
            last = before.get(setting, [folder, None] if is_set_up else None)
            if (inode := _inode(self._vault.root / folder)) is not None:
                if setting == _INBOX and last and last[0] == folder and last[1] != inode:
                    seen[_FORMER] = self._inbox_with(last[1]) or seen.get(_FORMER)
                seen[setting] = [folder, inode]
                self._found.pop(folder, None)
            elif dead := self._dead_link(folder):
                astray.append(dead)
            elif last and last[0] == folder and (now := self._search(setting, folder, last[1])):
                message = Message("renamed.folder", folder=folder, now=now, name=setting)
                astray.append(Astray(folder, now, message))
            elif is_set_up or not last:  # with the whole vault away, nothing was deleted
                seen[setting] = None
        if seen != before:
            with suppress(OSError):
                save_json(self._file, seen)
        return astray

    def of_former_inbox(self) -> Message | None:
        """A notice if the inbox was renamed and a new one made, in which capture goes on."""
        stored, inbox = load_json(self._file), self._vault.settings.inbox_folder
        former = stored.get(_FORMER) if isinstance(stored, dict) else None
        if not former or former == inbox or not (self._vault.root / former / "Processed").is_dir():
            return None
        return Message("renamed.former_inbox", folder=inbox, now=former, name=_INBOX)

    def require(self, folder: str = "") -> None:
        """Raises if that working folder is astray, or with none named, if any is."""
        if folder in ("", AGENT) and (astray := self.of_agent()):
            raise TryLater(astray.message)
        for astray in self.of_inbox_and_library() if folder != AGENT else ():
            if folder in ("", astray.folder):
                raise TryLater(astray.message)

    def _inbox_with(self, inode: int | None) -> str | None:
        root = self._vault.root
        same = (one for one in _folders_in(root) if _inode(root / one) == inode) if inode else ()
        return next((one for one in same if (root / one / "Processed").is_dir()), None)

    def _dead_link(self, folder: str) -> Astray | None:
        place = self._vault.root / folder
        if place.is_symlink() and _inode(place) is None:
            message = Message("renamed.dead_link", folder=folder, to=place.readlink())
            return Astray(folder, None, message)
        return None

    def _is_agents(self, folder: str) -> bool:
        with suppress(OSError, Failure):
            state = self._vault.read(folder + STATE.removeprefix(AGENT))
            return bool(state and state.get("agent_format"))
        return False

    def _search(self, setting: str, folder: str, inode: int | None) -> str | None:
        """The folder that is most like the missing one, if any is enough like it."""
        root, settings = self._vault.root, self._vault.settings
        if (now := self._found.get(folder)) and (root / now).is_dir():
            return now
        taken = (AGENT, settings.inbox_folder, settings.library_folder)
        others = (other for other in _folders_in(root) if other not in taken)
        similarity = {other: self._likeness(setting, folder, inode, other) for other in others}
        best = max(similarity, key=similarity.__getitem__, default=None)
        if best is None or similarity[best] < 2:
            return None
        self._found[folder] = best
        return best

    def _likeness(self, setting: str, folder: str, inode: int | None, other: str) -> int:
        """Count the signs that `other` is the folder. Inodes are reused, and sync changes them."""
        if names.name_key(other) == names.name_key(folder):
            return 10
        place = self._vault.root / other
        named_alike = names.name_key(PurePosixPath(folder).name) in names.name_key(place.name)
        signs = [named_alike, _inode(place) == inode]
        if setting == _INBOX:
            signs += [(place / "Processed").is_dir(), (place / "Voice").is_dir()]
        else:
            signs.append((place / "Attachments").is_dir())
            signs.append(any(signs) and self._holds_sources(other))
        return sum(signs)

    def _holds_sources(self, folder: str) -> bool:
        files = self._vault.walk(folder).files
        notes = [path for path in files if path.endswith(".md")]
        notes.sort(key=lambda path: -files[path].mtime_ns)
        for path in notes[:_NOTES_TRIED]:
            with suppress(OSError, Failure):
                if (note := self._vault.read(path)) and note.get("agent_kind"):
                    return True
        return False


def _inode(folder: Path) -> int | None:
    with suppress(OSError):
        return folder.stat().st_ino if folder.is_dir() else None
    return None


def _folders_in(root: Path) -> Iterator[str]:
    """The vault's folders, but for those in Agent/, a hidden folder, a link or another vault."""
    for parent, inner, _ in os.walk(root):
        prefix = Path(parent).relative_to(root)
        shown = (name for name in sorted(inner) if not names.is_scratch(name))
        inner[:] = [name for name in shown if not Path(parent, name, ".obsidian").exists()]
        if not prefix.parts and AGENT in inner:
            inner.remove(AGENT)
        for name in inner:
            if not symlinks.is_loop(root, symlinks.real(Path(parent, name))):
                yield (prefix / name).as_posix()
