"""The notes of a folder that has one for each day."""

from collections.abc import Iterator
from datetime import date

from vaultagent.vault.files import Vault
from vaultagent.vault.note import Note


def notes(vault: Vault, folder: str, since: date = date.min) -> Iterator[tuple[date, Note]]:
    """Each day's note from `since` on, oldest first."""
    for name in sorted(vault.names_in(folder)):
        try:
            day = date.fromisoformat(name.removesuffix(".md"))
        except ValueError:
            continue
        if day >= since and (note := vault.read(f"{folder}/{name}")):
            yield day, note
