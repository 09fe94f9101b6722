"""The notes and the plugin that a new vault starts with."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from vaultagent.core.wording import LANGUAGES, Language
from vaultagent.vault.layout import SETTINGS, STATE


def notes(language: Language) -> Iterator[tuple[str, str]]:
    """Each note's path and text. Settings lead, and State comes last to mark the work as done."""
    root = _folder("vault_skeleton") / language
    paths = [file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file()]
    for path in sorted(paths, key=lambda path: (path != SETTINGS, path == STATE, path)):
        yield path, (root / path).read_text(encoding="utf-8")


@cache
def lines() -> frozenset[str]:
    """Every line of those notes, in every language."""
    texts = (text for language in LANGUAGES for _, text in notes(language))
    return frozenset(line for text in texts for line in text.split("\n"))


def plugin() -> Iterator[tuple[str, str]]:
    """Each file's name and text. The manifest is last, since it makes the folder a plugin."""
    for name in ("main.js", "styles.css", "manifest.json"):
        yield name, (_folder("obsidian_plugin") / name).read_text(encoding="utf-8")


def _folder(name: str) -> Path:
    """A shipped folder: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return next(place for place in (package / name, package.parent / name) if place.is_dir())
