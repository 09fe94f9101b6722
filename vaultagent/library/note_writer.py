"""Put a finished source in the Library: its attachments, its canvas, and last its note.

Every name follows from the source, so a job that is cut short and run again leaves one of each.
"""

from collections.abc import Iterable
from pathlib import Path

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, TryLater
from vaultagent.core.source_kinds import source_kind
from vaultagent.core.wording import Message, say
from vaultagent.library import remarks
from vaultagent.library.captures.capture import EXTRAS, NOTE_SUFFIXES, link_capture
from vaultagent.library.intake.queue import Queue, QueueEntry, entry_of
from vaultagent.library.notes import (
    compose,
    fuller_text,
    headings,
    own_properties,
    same_page,
    your_note,
)
from vaultagent.library.notes.as_written import REVISION
from vaultagent.library.notes.catalog import Catalog, first_id, ids_of
from vaultagent.library.notes.draft import Attached, Draft
from vaultagent.library.notes.summarizer import SummaryResult
from vaultagent.library.recordings.chapters import KeyFrame, still_name
from vaultagent.library.views import source_canvas, view_files
from vaultagent.library.views.view_files import ViewFiles
from vaultagent.sources.document import Document
from vaultagent.sources.html.images import Picture
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer
from vaultagent.web import urls
from vaultagent.web.urls import link_id

_CATALOG_AGE = 5


class NoteWriter:
    def __init__(self, vault: Vault, writer: Writer, catalog: Catalog, clock: Clock) -> None:
        self._vault = vault
        self._writer = writer
        self._catalog = catalog
        self._clock = clock
        self._view_files = ViewFiles(vault, writer)

    def existing_note(self, entry: QueueEntry, document: Document | None = None) -> str | None:
        """The note that this source has already, perhaps under another link."""
        self._catalog.refresh(if_older_than=_CATALOG_AGE)
        for source_id in (entry.id, *map(link_id, document.also_at if document else ())):
            for path in self._catalog.find_all(source_id):
                if not (document and self._wrongly_claims(path, source_id, document)):
                    return path
        return None

    def needs_checking(self, entry: QueueEntry, path: str) -> bool:
        """Whether the link must be read to know that the saved page at `path` is from there."""
        note = self._vault.read(path)
        return note is not None and same_page.needs_checking(note, entry.id)

    def notice_met(self, document: Document) -> str | None:
        """The note of another link that was redirected to the same short page."""
        return self._catalog.find(same_page.stand_in_id(document)) if document.stand_in else None

    def free_link(self, path: str, document: Document, queue: Queue) -> None:
        """Give a notice's note the notice's address, and queue the link that it was taken for."""
        with self._writer.turn():
            note = self._vault.read(path) if names.within(path, self._vault.library) else None
            link = note.get("source") if note else ""
            if not note or not urls.is_web(link) or link_id(link) == link_id(document.stand_in):
                return
            if not queue.find(link_id(link)):
                capture = link_capture(link, your_note.words_in(note))
                queue.add(capture, self._vault.privacy.is_withheld(note))
            self._change_source(note, {"source": urls.clean(document.stand_in)})

    def earlier_text(self, entry: QueueEntry, document: Document) -> str | None:
        """The note of a saved page's link, or of a text on which the owner has typed since."""
        if urls.route_of(entry.url):
            return self._same_text_without_route(entry, document)
        if document.saved_from:
            path = self._catalog.find(link_id(document.saved_from))
            old = self._vault.read(path) if path else None
            return path if old and same_page.is_same_page(document, old) else None
        path = self._catalog.made_from(entry.file) if _is_own_text(entry) else None
        old = self._vault.read(path) if path else None
        return path if old and fuller_text.is_same_text(document.content, old) else None

    def to_renew(self, entry: QueueEntry, document: Document, path: str) -> Note | None:
        """The note at `path`, if the dropped text is to take the place of the text in it."""
        old = self._vault.read(path) if names.within(path, self._vault.library) else None
        if not old or old.problem or not entry.file or self._would_expose(entry, old):
            return None
        if old.get("agent_kind") != document.kind or document.layout != "text":
            return None
        if _is_own_text(entry):
            return old
        written = self._catalog.as_written.recall(first_id(old), old)
        return old if fuller_text.is_fuller(document.content, old, written) else None

    def renew(
        self, entry: QueueEntry, path: str, document: Document, draft: Draft, outcome: SummaryResult
    ) -> str:
        """Give a note its fuller text and a fresh summary, and close the job."""
        with self._writer.turn():
            entry = self._still_reading(entry)[1]
            old = self.to_renew(entry, document, path)
            if old is None:
                raise Cancelled  # the note was moved or changed meanwhile, so the job starts again
            text = compose.compose(
                document,
                draft,
                outcome,
                source=old.get("source"),
                today=self._clock.now().date(),
                language=headings.language_of(old.body, self._vault.settings.language),
            )
            text = properties.splice(text, {REVISION: fuller_text.next_revision(old)})
            fresh = Note.of(path, text)
            as_written = self._catalog.as_written
            written = as_written.recall(first_id(old), old)
            as_written.remember(first_id(old), fresh)

            def change(now: Note) -> str:
                return remarks.like(Note.of(path, fuller_text.renewed(now, fresh, written)), fresh)

            self._view_files.revise(path, change, first_id(old), entry.id)
            return self.merge(entry, path)

    def attach(
        self, entry: QueueEntry, title: str, document: Document, pictures: Iterable[Picture]
    ) -> Attached:
        short = names.short_name(title, 80)
        stem = f"{self._vault.attachments}/{short} {entry.id[:8]}"

        def put(ending: str, content: bytes | Path) -> str:
            self._writer.create(stem + ending, content, entry.id)
            return stem + ending

        kept = document.original
        original = put(kept.suffix.lower(), kept) if kept else ""
        saved = {
            one.url: put(f" {digest(one.url)[:6]}.{one.extension}", one.data) for one in pictures
        }
        stills = []
        second = -1
        for frame in document.seen.frames:
            second = max(second + 1, int(frame.time))
            path = put(f"/{still_name(second)}", frame.file)
            stills.append(KeyFrame(path, frame.width, frame.height))
        return Attached(original, saved, tuple(stills))

    def add(
        self,
        entry: QueueEntry,
        document: Document,
        draft: Draft,
        outcome: SummaryResult,
        original: str,
    ) -> str:
        language = self._vault.settings.language
        with self._writer.turn():
            # Read again: the owner may have typed on, renamed the file or withdrawn the job.
            queued, entry = self._still_reading(entry)
            if self.notice_met(document) and not self._catalog.find(entry.id):
                raise Cancelled  # another job met the same page meanwhile, so this one starts again
            if path := self.existing_note(entry, document):
                return self.merge(entry, path)
            self._withdraw_claims(entry, document)
            address = entry.url or self._unclaimed(document.saved_from)
            source_id = link_id(address) if address else entry.id
            stem = self._free_stem(draft.title, source_id)
            path = f"{stem}.md"
            unasked = ("canvas",) if source_kind(document.kind).has_frames else ()
            extras = [extra for extra in EXTRAS if extra in entry.extras or extra in unasked]
            beside = {f"note.{extra}": view_files.path_of(path, extra) for extra in extras}
            if original:
                beside[f"original.{document.kind}"] = original
            ids = {entry.id, *map(link_id, document.also_at), same_page.stand_in_id(document)}
            ids -= {source_id if address else "", ""}
            text = compose.compose(
                document,
                draft,
                outcome,
                source=address or f"[[{entry.file}]]",
                other_ids=sorted(ids, key=lambda one: (one != entry.id, one)),
                beside=beside,
                private=entry.private or self._vault.privacy.is_private(entry.file),
                today=self._clock.now().date(),
                language=language,
            )
            if address and not entry.url:
                text = properties.splice(text, {"agent_file": f"[[{entry.file}]]"})
            text = your_note.with_words(Note.of(path, text), your_note.words_in(queued), language)
            note = Note.of(path, text)
            self._view_files.renew(note, source_id)
            self._view_files.add(note, source_id, [extra for extra in extras if extra == "canvas"])
            self._catalog.as_written.remember(source_id, note)
            text = own_properties.added(text, entry.properties, first=True)
            if not self._writer.create(path, text, entry.id):
                raise TryLater(Message("note.busy", path=path))
            self._catalog.reload(path)
            return self.merge(entry, path)  # adds what else was asked for, and closes the job

    def merge(self, entry: QueueEntry, path: str, mention: bool = False) -> str:
        """The source has a note already: give it the new words and link, and close the job.

        With `mention`, the note keeps its text and points to the clipping that was not used.
        """
        language = self._vault.settings.language
        with self._writer.turn():
            queued, entry = self._still_queued(entry)

            def change(existing: Note) -> str:
                exposed = self._would_expose(entry, existing)
                words = "" if exposed else your_note.words_in(queued)
                text = your_note.with_words(existing, words, language)
                text = own_properties.added(text, "" if exposed else entry.properties)
                if mention and not exposed:
                    link = link_or_name(entry.file.rpartition("/")[2])
                    also = say("note.also_clipped", language, link=link)
                    text = your_note.with_words(Note.of(path, text), also, language)
                if entry.id in ids_of(existing) or existing.problem:
                    return text
                ids = [*properties.texts_of(existing.properties.get("agent_ids")), entry.id]
                return properties.splice(text, {"agent_ids": ids})

            if names.within(path, self._vault.library):
                self._writer.edit(path, change, entry.id)
                self._catalog.reload(path)
                if entry.extras and (existing := self._vault.read(path)):
                    self._view_files.add(existing, first_id(existing), entry.extras)
            self._writer.delete(queued, entry.id)
            return path

    def upgrade(self, path: str, draft: Draft, outcome: SummaryResult) -> None:
        """Put the model's summary in the note, and in what was made from the note."""
        with self._writer.turn():
            old = self._vault.read(path)
            if old and compose.awaits_upgrade(old):
                self._view_files.revise(
                    path, lambda now: compose.upgraded(now, draft, outcome), first_id(old)
                )
                upgraded = Note.of(path, compose.upgraded(old, draft, outcome))
                self._catalog.as_written.remember_summary(first_id(old), upgraded)
            self._catalog.reload(path)

    def notice(self, path: str) -> None:
        self._catalog.reload(path)

    def _same_text_without_route(self, entry: QueueEntry, document: Document) -> str | None:
        """A note may have this very text under the link without its route, as older ones do."""
        path = self._catalog.find(link_id(urls.without_route(entry.url)))
        old = self._vault.read(path) if path else None
        # No route reaches the site, but two clipped mails of one thread share most of their text.
        is_same = same_page.adds_nothing if entry.file else same_page.is_same_page
        return path if old and is_same(document, old) else None

    def _wrongly_claims(self, path: str, source_id: str, document: Document) -> bool:
        note = self._vault.read(path)
        if note is None or not same_page.is_only_claimed(note, source_id):
            return False
        return not same_page.is_same_page(document, note)

    def _withdraw_claims(self, entry: QueueEntry, document: Document) -> None:
        """A saved page that gave this source's address as its own goes back to naming its file."""
        for path in self._catalog.find_all(entry.id, *map(link_id, document.also_at)):
            note = self._vault.read(path) if names.within(path, self._vault.library) else None
            if note and note.get("agent_file") and not note.problem:
                self._change_source(note, {"source": note.get("agent_file"), "agent_file": None})

    def _change_source(self, note: Note, changes: properties.Changes) -> None:
        self._writer.set_properties(note.path, changes, first_id(note))
        self._catalog.reload(note.path)

    def _unclaimed(self, address: str) -> str:
        """The address that a saved page gives as its own, unless another text has it."""
        return address if address and not self._catalog.find(link_id(address)) else ""

    def _would_expose(self, entry: QueueEntry, existing: Note) -> bool:
        private = entry.private or (bool(entry.file) and self._vault.privacy.is_private(entry.file))
        return private and not self._vault.privacy.is_withheld(existing)

    def _still_reading(self, entry: QueueEntry) -> tuple[Note, QueueEntry]:
        """As `_still_queued`, but the job starts again if a clipping of its link has come."""
        queued, now = self._still_queued(entry)
        if now.url and now.file != entry.file:
            raise Cancelled
        return queued, now

    def _still_queued(self, entry: QueueEntry) -> tuple[Note, QueueEntry]:
        self._vault.require()
        queued = self._vault.read(entry.path)
        now = entry_of(queued) if queued else None
        if queued is None or not isinstance(now, QueueEntry) or now.id != entry.id:
            raise Cancelled
        return queued, now

    def _free_stem(self, title: str, source_id: str) -> str:
        """A free path for the note. A canvas that this job left behind does not take the name."""
        library = self._vault.library
        used = self._vault.names_in(library)
        own_card = digest(source_canvas.overview_name(source_id))

        def is_free(stem: str) -> bool:
            if self._catalog.has_name(stem) or names.name_key(f"{stem}.md") in used:
                return False
            if names.name_key(f"{stem}.canvas") not in used:
                return names.name_key(f"{stem}.html") not in used
            canvas = self._vault.read(f"{library}/{stem}.canvas")
            return canvas is not None and own_card in canvas.text

        return f"{library}/{next(filter(is_free, names.numbered(names.safe_name(title))))}"


def _is_own_text(entry: QueueEntry) -> bool:
    return not entry.url and entry.file.lower().endswith(NOTE_SUFFIXES)
