"""The notes that one piece of work has opened, and which of their blocks a model was shown."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from vaultagent.core.errors import Failure
from vaultagent.mind.citing.source import Source
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.vault.markup.block_ids import Block
from vaultagent.vault.note import Note


class Seen:
    def __init__(self, notes: SharedNotes, library: str) -> None:
        self.notes = notes
        self._library = library
        self._sources: dict[str, Source] = {}
        self._shown: dict[str, dict[Block, None]] = {}

    def source(self, path: str) -> Source | None:
        """The note as it is now. None if it is gone, private or no text."""
        with suppress(Failure, OSError):
            if path.lower().endswith((".md", ".canvas")) and (note := self.notes.peek(path)):
                return self.source_of(note)
        return None

    def source_of(self, note: Note) -> Source:
        if note.path not in self._sources or self._sources[note.path].note != note:
            self._sources[note.path] = Source(note, self._library)
        return self._sources[note.path]

    def add(self, path: str, blocks: Iterable[Block]) -> None:
        self._shown.setdefault(path, {}).update(dict.fromkeys(blocks))

    def shown(self) -> Iterator[tuple[str, list[Block]]]:
        """By note, in the order in which they were shown, and as they were then."""
        return ((path, list(blocks)) for path, blocks in self._shown.items())
