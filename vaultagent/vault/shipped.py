"""The notes that a new vault starts with."""

from collections.abc import Iterator
from pathlib import Path

from vaultagent.core.wording import Language
from vaultagent.vault.files import SETTINGS, STATE


def notes(language: Language) -> Iterator[tuple[str, str]]:
    """Settings first, since the rest follows them. State last, since it marks the work as done."""
    package = Path(__file__).parents[1]
    # A wheel carries the skeleton inside the package. In a checkout it stands beside it.
    places = (package / "vault_skeleton", package.parent / "vault_skeleton")
    root = next(place for place in places if place.is_dir()) / language
    paths = [file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file()]
    for path in sorted(paths, key=lambda path: (path != SETTINGS, path == STATE, path)):
        yield path, (root / path).read_text(encoding="utf-8")
