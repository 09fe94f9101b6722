"""Which sources already have a note, wherever in the vault the owner has moved it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.library.notes.as_written import AsWritten
from vaultagent.library.notes.compose import AWAITS_RELATED, awaits_upgrade
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup.properties import texts_of
from vaultagent.vault.names import is_within, name_key, within
from vaultagent.vault.note import Note
from vaultagent.vault.note_table import NoteTable
from vaultagent.web import urls
from vaultagent.web.urls import link_id


class Catalog:
    """Answers from the rows that `facts_of` puts in the note table."""

    def __init__(self, vault: Vault, table: NoteTable, cache: Path, clock: Clock) -> None:
        self.as_written = AsWritten(cache / "written")
        self._vault = vault
        self._table = table
        self._clock = clock
        with suppress(OSError):  # an earlier version's, which `forget` would not reach
            (cache / "catalog.json").unlink()

    @property
    def conflicts(self) -> list[str]:
        return self._table.listing.conflicts

    @property
    def awaited(self) -> list[str]:
        """The library's notes that are only in iCloud, and whose source is not known."""
        notes = (path for path in self._table.awaited if path.lower().endswith(".md"))
        return [path for path in notes if within(path, self._vault.library)]

    @property
    def took(self) -> float:
        return self._table.took

    def refresh(self, if_older_than: float = 0) -> None:
        if self._clock.ticks() - self._table.scanned >= if_older_than:
            self._vault.require()
            self._table.scan(if_older_than)

    def find(self, *source_ids: str) -> str | None:
        self.refresh(if_older_than=math.inf)  # only if it never has been
        path = self._path_of(source_ids)
        if path and not self._vault.stamp(path):
            self.refresh()
            path = self._path_of(source_ids)
        return path

    def find_all(self, *source_ids: str) -> list[str]:
        """As `find`, whose answer comes first."""
        if not self.find(*source_ids):
            return []
        return [path for one in source_ids for path, _ in sorted(self._table.with_fact("id", one))]

    def made_from(self, file: str) -> str | None:
        """The note whose source is the file that is, or was last, at this path."""
        return self.find(digest(f"[[{file}]]"))

    def has_name(self, stem: str) -> bool:
        """A second note of one name would change where the owner's own [[links]] lead."""
        return bool(self._table.with_fact("name", digest(name_key(stem))))

    def reload(self, path: str) -> None:
        """Take in a note that this agent has just written."""
        self._table.reload(path)

    def awaiting_upgrade(self) -> list[str]:
        return [path for path, _ in self._table.with_fact("awaits", "upgrade")]

    def awaiting_related(self) -> list[str]:
        return [path for path, _ in self._table.with_fact("awaits", "related")]

    def created_since(self, day: date) -> list[str]:
        """The newest first."""
        first, dated = day.isoformat(), self._table.with_fact("created")
        return [path for path, created in dated if created >= first and created[:4].isdigit()]

    def count(self) -> int:
        return len(self._table.with_fact("created"))

    def _path_of(self, source_ids: tuple[str, ...]) -> str | None:
        found = (self._table.with_fact("id", one) for one in source_ids)
        return next((min(notes)[0] for notes in found if notes), None)


def facts_of(vault: Vault, note: Note) -> Iterator[tuple[str, str]]:
    """What the catalog needs to know of a note. Raise the note table's `FORMAT` with a change."""
    if is_within(note.path, (AGENT, vault.inbox)):
        return
    yield "name", digest(name_key(note.stem))
    if not note.get("agent_kind"):
        return
    if ids := ids_of(note):
        yield from (("id", one) for one in ids)
        yield "created", note.get("created")[:10]
        if (source := note.get("source")).startswith("[["):
            yield "id", digest(source)
    if note.get("agent_upgrade") and awaits_upgrade(note):
        yield "awaits", "upgrade"
    if note.get(AWAITS_RELATED) and not note.problem:
        yield "awaits", "related"


def ids_of(note: Note) -> tuple[str, ...]:
    source = note.get("source")
    own = [link_id(source)] if urls.is_web(source) else []
    return (*own, *texts_of(note.properties.get("agent_ids")))


def first_id(note: Note) -> str:
    """The id of a note's source from which the ids of its canvas are made."""
    return next(iter(ids_of(note)), "")
