"""Put a finished source in the Library: its attachments, its canvas, and last its note.

Every name follows from the source, so a job that is cut short and run again leaves one of each.
"""

from pathlib import Path, PurePosixPath

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, TryLater
from vaultagent.core.wording import Message
from vaultagent.library import board, headings, note, your_note
from vaultagent.library.captures import link_id
from vaultagent.library.catalog import Catalog, ids_of
from vaultagent.library.note import Draft
from vaultagent.library.queue import Entry, entry_of
from vaultagent.library.summaries import Outcome
from vaultagent.sources.document import Document
from vaultagent.vault import names, properties
from vaultagent.vault.files import Note, Vault
from vaultagent.vault.writer import Writer

_CATALOG_AGE = 5


class Shelf:
    def __init__(self, vault: Vault, writer: Writer, catalog: Catalog, clock: Clock) -> None:
        self._vault = vault
        self._writer = writer
        self._catalog = catalog
        self._clock = clock

    def holding(self, entry: Entry, document: Document | None = None) -> str | None:
        """The note that this source has already, perhaps under another link."""
        self._catalog.refresh(if_older_than=_CATALOG_AGE)
        return self._catalog.find(entry.id, *map(link_id, document.also_at if document else ()))

    def attach(self, entry: Entry, title: str, ending: str, content: bytes | Path) -> str:
        short = names.safe_name(title.encode()[:80].decode(errors="ignore"))
        path = f"{self._vault.attachments}/{short} {entry.id[:8]}{ending}"
        self._writer.create(path, content, entry.id)
        return path

    def add(
        self, entry: Entry, document: Document, draft: Draft, outcome: Outcome, pdf: str
    ) -> str:
        language = self._vault.settings.language
        with self._writer.turn():
            # Read again: the owner may have typed on, renamed the file or withdrawn the job.
            queued, entry = self._still_queued(entry)
            if path := self.holding(entry, document):
                return self.merge(entry, path)
            stem = self._free_stem(draft.title, entry.id)
            path = f"{stem}.md"
            canvas = f"{stem}.canvas" if document.kind == "video" else ""
            ids = {entry.id, *map(link_id, document.also_at)} - ({entry.id} if entry.url else set())
            text = note.compose(
                document,
                draft,
                outcome,
                source=entry.url or f"[[{entry.file}]]",
                other_ids=sorted(ids),
                companion=canvas or pdf,
                today=self._clock.now().date(),
                language=language,
            )
            text = your_note.with_words(_note(path, text), your_note.words_in(queued), language)
            if canvas:
                self._writer.create(
                    canvas, board.draw(_note(path, text), entry.id, language), entry.id
                )
            if not self._writer.create(path, text, entry.id):
                raise TryLater(Message("note.busy", path=path))
            self._catalog.noticed(path)
            self._writer.delete(queued, entry.id)
            return path

    def merge(self, entry: Entry, path: str) -> str:
        """The source has a note already: give it the new words and link, and close the job."""
        language = self._vault.settings.language
        with self._writer.turn():
            queued, entry = self._still_queued(entry)

            def change(existing: Note) -> str:
                text = your_note.with_words(existing, your_note.words_in(queued), language)
                if entry.id in ids_of(existing) or existing.problem:
                    return text
                ids = [*properties.texts_of(existing.properties.get("agent_ids")), entry.id]
                return properties.splice(text, {"agent_ids": ids})

            if names.within(path, self._vault.library):
                self._writer.edit(path, change, entry.id)
                self._catalog.noticed(path)
            self._writer.delete(queued, entry.id)
            return path

    def upgrade(self, path: str, draft: Draft, outcome: Outcome) -> None:
        """Put the model's summary in the note, and in its canvas unless that was rearranged."""
        with self._writer.turn():
            old = self._vault.read(path)
            if old and note.awaits_upgrade(old):
                source_id = next(iter(ids_of(old)), "")
                language = headings.language_of(old.body, "en")
                new = _note(path, note.upgraded(old, draft, outcome))
                as_drawn = board.draw(old, source_id, language)

                def redraw(canvas: Note) -> str:
                    untouched = canvas.text == as_drawn
                    return board.draw(new, source_id, language) if untouched else canvas.text

                self._writer.edit(
                    str(PurePosixPath(path).with_suffix(".canvas")), redraw, source_id
                )
                self._writer.edit(path, lambda now: note.upgraded(now, draft, outcome), source_id)
            self._catalog.noticed(path)

    def notice(self, path: str) -> None:
        self._catalog.noticed(path)

    def _still_queued(self, entry: Entry) -> tuple[Note, Entry]:
        self._vault.require()
        queued = self._vault.read(entry.path)
        now = entry_of(queued) if queued else None
        if queued is None or not isinstance(now, Entry) or now.id != entry.id:
            raise Cancelled
        return queued, now

    def _free_stem(self, title: str, source_id: str) -> str:
        """A canvas that this job left behind does not take the name."""
        library = self._vault.library
        used = self._vault.names_in(library)
        own_card = digest(board.overview_name(source_id))

        def is_free(stem: str) -> bool:
            if self._catalog.has_name(stem) or names.name_key(f"{stem}.md") in used:
                return False
            if names.name_key(f"{stem}.canvas") not in used:
                return True
            canvas = self._vault.read(f"{library}/{stem}.canvas")
            return canvas is not None and own_card in canvas.text

        return f"{library}/{next(filter(is_free, names.numbered(names.safe_name(title))))}"


def _note(path: str, text: str) -> Note:
    return Note(path, text.encode(errors="replace"))
