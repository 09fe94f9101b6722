"""What one piece of work has shown a model, against which the model's text is checked."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date

from vaultagent.core.errors import Failure
from vaultagent.mind.citing.source import Source
from vaultagent.mind.messages.conversations import lines_in
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.vault.layout import CONVERSATIONS
from vaultagent.vault.markup.block_ids import NoteBlock
from vaultagent.vault.note import Note


class Seen:
    def __init__(self, notes: SharedNotes, library: str, days: Iterable[date] = ()) -> None:
        """With no `library`, no note takes new ids. `days` are those of the conversation so far."""
        self.asked: list[str] = []  # the owner's words that set the work off
        self.other_texts: list[str] = []  # that are in no note, such as a page or a tool's result
        self._notes = notes
        self._library = library
        self._days = list(days)
        self._sources: dict[str, Source] = {}
        self._shown: dict[str, dict[NoteBlock, None]] = {}
        self._ids: dict[str, str] = {}  # the path for each id that was shown
        self._titles: dict[str, str] = {}

    def source(self, path: str) -> Source | None:
        """The note as it is now. None if it is gone, private or no note."""
        with suppress(Failure, OSError):
            if path.lower().endswith(".md") and (note := self._notes.peek(path)):
                return self.source_of(note)
        return None

    def source_of(self, note: Note) -> Source:
        if note.path not in self._sources or self._sources[note.path].note != note:
            self._sources[note.path] = Source(note, self._library)
        return self._sources[note.path]

    def add(self, source: Source, blocks: Iterable[NoteBlock]) -> None:
        shown = dict.fromkeys(blocks)
        self._shown.setdefault(source.path, {}).update(shown)
        self._titles.setdefault(source.title.casefold(), source.path)
        anchors = map(source.anchor, shown)
        self._ids |= {one[1:]: source.path for one in anchors if one.startswith("^")}

    def shown(self) -> Iterator[tuple[str, list[NoteBlock]]]:
        """By note, in the order in which they were shown, and as they were then."""
        return ((path, list(blocks)) for path, blocks in self._shown.items())

    def resolve(self, name: str) -> str | None:
        """The note of this name, or else the one that was shown with this title."""
        last = name.rpartition("/")[2].removesuffix(".md")
        known = self._titles.get(name.casefold()) or self._titles.get(last.casefold())
        path = self._notes.resolve(name) or (known and self._notes.resolve(known))
        return path or None

    def path_with_id(self, block_id: str) -> str | None:
        return self._ids.get(block_id)

    def owners_words(self) -> list[str]:
        """What the owner has asked, now and in the last days."""
        days = ((day, self.source(f"{CONVERSATIONS}/{day}.md")) for day in self._days)
        lines = (line for day, source in days if source for line in lines_in(day, source.note))
        return [*self.asked, *(line.text for line in lines if line.by_owner)]
