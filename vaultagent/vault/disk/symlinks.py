"""Symbolic links to folders: which are followed, so that each real folder has one name."""

import os
from collections.abc import Sequence
from pathlib import Path

from vaultagent.vault import names

# The agent's notes are known by their paths, so this name counts wherever the folder really is.
AGENT = "Agent"


def listed_path(root: Path, path: str) -> str:
    """`path`, with each link that leads back into the vault replaced by where it leads."""
    listed = ""
    for part in path.split("/"):
        listed = f"{listed}/{part}" if listed else part
        if is_folder_link(f"{root}/{listed}"):  # asked for every note, and Path is slow
            if names.within(listed, AGENT):
                return path
            listed = path_in_vault(root, real(root / listed)) or listed
    return listed


def is_folder_link(place: Path | str) -> bool:
    return os.path.islink(place) and os.path.isdir(place)  # noqa: PTH112, PTH114 - never raise


def real(place: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise at a link that leads to itself."""
    return Path(os.path.realpath(place))


def path_in_vault(root: Path, place: Path) -> str | None:
    """A real place's path in the vault. None if only a link leads there, as in a hidden folder."""
    if not place.is_relative_to(top := real(root)):
        return None
    parts = place.relative_to(top).parts
    return None if any(map(names.is_scratch, parts)) else "/".join(parts)


def is_loop(root: Path, place: Path) -> bool:
    """Whether that real place is the vault, or a folder that holds it."""
    return real(root).is_relative_to(place)


def passes_loop(root: Path, path: str) -> bool:
    folders = Path(path).parents[:-1]
    return any(is_loop(root, real(root / folder)) for folder in folders)


class Names:
    """The one name that a listing gives to each real folder that links lead to."""

    def __init__(self, root: Path, preferred: Sequence[str]) -> None:
        self._root = root
        self._by_place: dict[Path, str] = {}
        for path in preferred:
            self._by_place.setdefault(real(root / path), names.name_key(path))

    def follows(self, link: str) -> bool:
        """Whether the link's folder is listed under it. If so, it is listed nowhere else."""
        place, key = real(self._root / link), names.name_key(link)
        if is_loop(self._root, place):
            return False
        if link != AGENT and path_in_vault(self._root, place) is not None:
            return False
        if place in self._by_place:
            return self._by_place[place] == key
        if not self._by_place.keys().isdisjoint(place.parents):
            return False
        self._by_place[place] = key
        return True

    def has_another(self, folder: str) -> bool:
        """For a folder below a link: whether it is listed under another name."""
        key = names.name_key(folder)
        return self._by_place.get(real(self._root / folder), key) != key
