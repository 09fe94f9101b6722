"""Which folders the setting `private_folders` stands for, as the disk is now.

A folder is followed when it is renamed. An entry that leads to no folder is `unknown`.
"""

import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.vault.names import name_key

_SEARCH_REST = 2  # seconds between searches of the whole vault for a folder that is missing
_SAMPLE = 40
_NONE = ("none", "no", "false", "ninguna", "ninguno")


class _Seen(NamedTuple):
    """A private folder as it last was, by which it is known under another name."""

    path: str
    inode: int
    holds: list[str]  # digests of some of its files' names


@dataclass
class Resolved:
    paths: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # entries
    renamed: dict[str, str] = field(default_factory=dict)  # from an entry to its folder now
    real_places: list[Path] = field(default_factory=list)  # with symbolic links followed


class PrivateFolders:
    def __init__(self, root: Path, memory: Path | None = None) -> None:
        """`memory` is a file outside the vault, which keeps track across restarts."""
        self._root = root
        self._memory = memory
        self._lock = threading.Lock()
        self._seen = _remembered(memory)
        self._resolved = Resolved()
        self._resolved_for: tuple[object, ...] = ()
        self._watched: list[str] = []
        self._searched = float("-inf")

    def resolve(self, entries: Sequence[str], expected: Callable[[], Collection[str]]) -> Resolved:
        """`expected` gives the agent's own folders, which may be named before they are made."""
        if not entries and not self._seen:
            return Resolved()
        with self._lock:
            rested = self._resolved.unknown and time.monotonic() - self._searched > _SEARCH_REST
            if rested or self._resolved_for != (entries, *map(_identity, self._watched)):
                self._resolve(entries, expected())
            return self._resolved

    def _resolve(self, entries: Sequence[str], expected: Collection[str]) -> None:
        disk, found, seen = _Disk(self._root, expected), Resolved(), {}
        parts = [part for entry in entries for part in disk.parts_of(entry)]
        for part in dict.fromkeys(parts):
            named = disk.meant_by(part)
            if not named and part.lower() in _NONE:
                continue
            earlier = self._seen.get(part, [])
            moved = [path for one in earlier for path in disk.now_at(one) if path not in named]
            if not named and not moved:
                found.unknown.append(part)
            elif moved:
                found.renamed[part] = moved[0]
            # Old names stay on the list, since the agent's records still link to them.
            found.paths += [*named, *moved, *(one.path for one in earlier), _cleaned(part) or part]
            seen[part] = list(filter(None, map(disk.look_at, [*named, *moved]))) or earlier
        found.paths = list(dict.fromkeys(filter(None, found.paths)))
        self._add_real_places(found)
        lineage = {one for path in found.paths for one in (Path(path), *Path(path).parents)}
        self._watched = [f"{self._root}/{one}" for one in sorted(lineage)]
        self._resolved_for = (entries, *map(_identity, self._watched))
        self._resolved, self._searched = found, time.monotonic()
        if seen != self._seen and self._memory:
            with suppress(OSError):
                save_json(self._memory, seen)
        self._seen = seen

    def _add_real_places(self, found: Resolved) -> None:
        """A symbolic link gives a folder a second name, which must be private too."""
        root = self._root.resolve()
        there = [one for one in found.paths if _identity(f"{root}/{one}") and ".." not in one]
        found.real_places = [(root / path).resolve() for path in there]
        inside = (real for real in found.real_places if root in real.parents)
        real_paths = (real.relative_to(root).as_posix() for real in inside)
        found.paths = list(dict.fromkeys([*found.paths, *real_paths]))


class _Disk:
    """One look at the vault's folders."""

    def __init__(self, root: Path, expected: Collection[str]) -> None:
        self._root = root
        self._expected = {name_key(path): path for path in expected}

    def parts_of(self, entry: str) -> list[str]:
        """An entry may be a list in itself, unless a folder has that very name."""
        parts = re.split(r"[,;\n]|(?<=\]\]) +(?=\[\[)", entry)
        if len(parts) == 1 or self.meant_by(entry):
            return [entry]
        return [part.strip() for part in parts if part.strip()]

    def meant_by(self, entry: str) -> list[str]:
        cleaned = _cleaned(entry)
        for reading in (entry.strip(" /"), cleaned, *self._from_absolute(entry)):
            if found := [*self._spelled(reading), *self._spelled(f"{reading}.md")]:
                return found
        if own := self._expected.get(name_key(cleaned)):
            return [own]
        if "[[" in entry:  # a link names a thing wherever it is
            ending = f"/{name_key(cleaned)}"
            return [path for path in self._folders if name_key(path).endswith(ending)]
        return []

    def look_at(self, path: str) -> _Seen | None:
        try:
            inode = (self._root / path).stat().st_ino
        except OSError:
            return None
        return _Seen(path, inode, sorted(self._digests_in(path))[:_SAMPLE])

    def now_at(self, seen: _Seen) -> list[str]:
        """Sync makes a renamed folder anew, so its files tell as well as its inode does."""
        if self._is_same(seen, seen.path):
            return [seen.path]
        return [path for path in self._folders if self._is_same(seen, path)]

    def _is_same(self, seen: _Seen, path: str) -> bool:
        if (now := _identity(str(self._root / path))) is None:
            return False
        if now[0] == seen.inode and path == seen.path:
            return True
        kept = len(self._digests_in(path).intersection(seen.holds))
        if now[0] == seen.inode:  # a deleted folder's inode is given out again
            return kept > 0 or not seen.holds
        return kept > len(seen.holds) / 2

    def _digests_in(self, path: str) -> set[str]:
        shown = (name for name in self._names_in(path) if not name.startswith("."))
        return {digest(name_key(name))[:8] for name in shown}

    def _names_in(self, path: str) -> list[str]:
        try:
            return [one.name for one in (self._root / path).iterdir()]
        except (OSError, ValueError):
            return []

    def _spelled(self, path: str) -> list[str]:
        """What is there under that name, in whatever case."""
        found = [""]
        for part in map(name_key, path.split("/")):
            found = [
                f"{folder}/{name}".lstrip("/")
                for folder in found
                for name in self._names_in(folder)
                if name_key(name) == part
            ]
        return found

    def _from_absolute(self, entry: str) -> Iterator[str]:
        """It may be a path of this machine, or of another that has the same vault."""
        path = _cleaned(entry)
        with suppress(OSError, ValueError, RuntimeError):
            whole = Path(path if path.startswith("~") or ":" in path[:2] else f"/{path}")
            yield whole.expanduser().resolve().relative_to(self._root.resolve()).as_posix()
        parts = path.split("/")
        for at, part in enumerate(parts):
            if name_key(part) == name_key(self._root.name):
                yield "/".join(parts[at + 1 :])

    @cached_property
    def _folders(self) -> list[str]:
        found = []
        for folder, inner, _ in os.walk(self._root):
            inner[:] = [name for name in inner if not name.startswith(".")]
            found += [(Path(folder) / name).relative_to(self._root).as_posix() for name in inner]
        return found


def _cleaned(entry: str) -> str:
    """Without the marks of a link, a pattern or a shell."""
    text = entry.strip(" \t\"'`“”‘’")
    if text.startswith(("[", "![")) or text.endswith("]"):
        text = re.split(r"[|#]", text.strip("![] \"'"))[0]
    text = text.replace("\\ ", " ").replace("\\", "/").removeprefix("file://")
    parts = [part.strip() for part in text.split("/") if part.strip() not in ("", ".")]
    while parts and parts[-1] in ("*", "**", "*.md", "**.md", "*.*"):
        parts.pop()
    return "/".join(parts)


def _identity(path: str) -> tuple[int, int] | None:
    """It changes when a folder is replaced, or gains or loses a file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - asked for every note, and Path is slow
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns


def _remembered(file: Path | None) -> dict[str, list[_Seen]]:
    with suppress(TypeError, AttributeError):
        stored = load_json(file) if file else {}
        return {entry: [_Seen(*one) for one in seen] for entry, seen in stored.items()}
    return {}
