"""File names that every system and Obsidian's links accept, and names to leave alone."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator

from vaultagent.text.cut import first_bytes

NAME_BYTES = 150
_STEM_BYTES = NAME_BYTES - len(" 99999.canvas")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?=\s*(\.|$))", re.IGNORECASE)
_CONFLICT = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}|\([^()]*(conflicted copy|copia en conflicto)[^()]*\)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".crdownload", ".download", ".swp", "~")
_SYSTEM_FILES = {"desktop.ini", "thumbs.db", "icon\r"}


def name_key(name: str) -> str:
    """Two names with the same key are one file to Obsidian, macOS or Windows."""
    return unicodedata.normalize("NFC", name).replace("\u00a0", " ").casefold()


def within(path: str, folder: str) -> bool:
    return f"{name_key(path)}/".startswith(f"{name_key(folder)}/")


def safe_name(title: str, fallback: str = "Untitled") -> str:
    """A file name, without extension, that reads like `title`."""
    name = unicodedata.normalize("NFC", title[:1000])
    name = re.sub(r"(?:(?<!\s)\s+)?[:|]\s+", " - ", name)
    name = name.translate(str.maketrans("[]/\\:|", "()----"))
    name = "".join(_usable(character) for character in name)
    name = re.sub(r"%{2,}", "%", name)
    name = _CONFLICT.sub(" ", name)
    name = re.sub(r"\.{2,}", " ", name)
    name = " ".join(name.split()).strip(" .-~")
    if len(name.encode()) > _STEM_BYTES:
        cut = first_bytes(name, _STEM_BYTES)
        whole_words = cut.rpartition(" ")[0]
        name = (whole_words if len(whole_words) > len(cut) / 2 else cut).strip(" .-,")
    if not any(character.isalnum() for character in name):
        return fallback
    device = _DEVICE.match(name)
    return f"{device.group()}_{name[device.end() :]}" if device else name


def short_name(title: str, most_bytes: int, fallback: str = "Untitled") -> str:
    """A safe name with room left for an id."""
    return safe_name(first_bytes(title, most_bytes), fallback)


def numbered(stem: str) -> Iterator[str]:
    """`stem`, then the names that Obsidian would give to its namesakes."""
    yield stem
    yield from (f"{stem} {number}" for number in itertools.count(2))


def is_conflict_copy(name: str) -> bool:
    return "conflict" in name.lower() and bool(_CONFLICT.search(name))


def awaited_name(name: str) -> str | None:
    """The file that an iCloud placeholder stands for."""
    match = _PLACEHOLDER.fullmatch(name) if name.startswith(".") else None
    return match[1] if match else None


def is_scratch(name: str) -> bool:
    """Hidden files, and what editors, browsers and systems leave while they work."""
    lower = name.lower()
    return lower.startswith((".", "~$")) or lower.endswith(_UNFINISHED) or lower in _SYSTEM_FILES


def _usable(character: str) -> str:
    if character.isspace():
        return " "
    # Some Android devices refuse emoji (So, with their modifiers and variation selectors).
    unwanted = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Co", "Cn", "So", "Sk", "Me")
    return "" if unwanted or character in '*?"<>#\ufe0e\ufe0f' else character


def is_within(path: str, folders: Collection[str]) -> bool:
    return any(within(path, folder) for folder in folders)
