"""One source's way from the queue to the Library. `_run_stages` lists the stages."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vaultagent.core.errors import Cancelled, Failure, NeedsOwner, TryLater
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Language, Message
from vaultagent.library.captures.capture import NOTE_SUFFIXES, file_id
from vaultagent.library.intake.queue import Queue, QueueEntry
from vaultagent.library.note_writer import NoteWriter
from vaultagent.library.notes import compose, draft, headings
from vaultagent.library.notes.summarizer import Summarizer
from vaultagent.sources.document import Document, IsMedia
from vaultagent.sources.formats.clipping import read_clipping
from vaultagent.sources.html import images
from vaultagent.sources.media.recording import ReadOptions
from vaultagent.sources.reader import SourceReader
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup.inert import image_urls
from vaultagent.vault.note import Note, read_note
from vaultagent.web.fetch import Fetcher

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedNote:
    source_id: str
    path: str
    new: bool = False  # as opposed to a source that had a note already


OnSaved = Callable[[SavedNote], None]


@dataclass
class SourcePipeline:
    _vault: Vault
    _queue: Queue
    _note_writer: NoteWriter
    _reader: SourceReader
    _fetcher: Fetcher
    _summarizer: Summarizer
    _jobs_folder: Path

    def process(
        self, due: QueueEntry, report: Report, on_saved: Sequence[OnSaved] = ()
    ) -> QueueEntry | None:
        """Save the source, then call each of `on_saved`. If it fails, returns its entry."""
        entry = self._queue.start(due)
        if entry is None:
            return None

        def report_or_cancel(progress: Progress) -> None:
            if not self._vault.stamp(entry.path):  # deleting the queue note cancels the job
                raise Cancelled
            report(progress)

        work = self._jobs_folder / entry.id
        try:
            saved = self._run_stages(entry, report_or_cancel, work)
        except IsMedia:  # a long recording must not hold up the pages' lane
            self._queue.put_back(entry, media=True)
        except Cancelled:
            self._queue.put_back(entry)
        except Exception as error:  # the job's boundary
            if not isinstance(error, Failure):
                log.exception("job %s", entry.id)
            failed = self._queue.fail(entry, error)
            if not failed or failed.status == "failed":
                shutil.rmtree(work, ignore_errors=True)
            return failed
        else:
            shutil.rmtree(work, ignore_errors=True)
            for callback in on_saved:
                callback(saved)
        return None

    def upgrade(self, path: str, report: Report) -> bool:
        """Give a note that was written while the model was down its summary. True if it got one."""
        old = self._vault.read(path)
        if old is None or not compose.awaits_upgrade(old) or self._vault.privacy.is_withheld(old):
            self._note_writer.notice(path)
            return False
        drafted = draft.of_note(old)
        outcome = self._summarizer.write(drafted.material, self._language_for(old), False, report)
        if outcome.model_down:
            return False
        self._note_writer.upgrade(path, drafted, outcome)
        return True

    def _run_stages(self, entry: QueueEntry, report: Report, work: Path) -> SavedNote:
        """Find an existing note, read, attach, draft, summarise, write and close.

        A note is looked for three times: before reading for a known link, after it for a
        redirect to one, and again by the writer, in case another job has made it meanwhile.
        """
        known = self._find_existing(entry)
        if known and (entry.file or not self._note_writer.needs_checking(entry, known)):
            return self._close(entry, known)
        try:
            document = self._read(entry, report, work)
            self._refuse_notice(entry, document)
        except Failure:
            if not known:
                raise
            return self._close(entry, known)  # nothing speaks against the saved page's word
        path = self._find_existing_after_reading(entry, document)
        old = self._note_writer.to_renew(entry, document, path) if path else None
        if path and not old:
            return self._close(entry, path, mention=_is_clipping(entry))
        language = self._language_for(old)
        title = draft.title_of(document, entry.url, entry.file)
        attached = self._attach(entry, title, document, report)
        drafted = draft.of_document(document, title, entry.url, attached, language)
        private = self._is_private(entry) or bool(old and self._vault.privacy.is_withheld(old))
        summary = self._summarizer.write(drafted.material, language, private, report)
        if old:  # either way of writing closes the job, in the same turn of the writer
            path = self._note_writer.renew(entry, old.path, document, drafted, summary)
        else:
            path = self._note_writer.add(entry, document, drafted, summary, attached.original)
        return SavedNote(entry.id, path, new=True)

    def _find_existing(self, entry: QueueEntry) -> str | None:
        """The source's note. A new clipping is read all the same, as it may be fuller."""
        path = self._note_writer.existing_note(entry)
        return None if path and _is_clipping(entry) and self._is_new(entry) else path

    def _refuse_notice(self, entry: QueueEntry, document: Document) -> None:
        """A short page that two different links lead to is neither's own, so both wait."""
        if not (path := self._note_writer.notice_met(document)):
            return
        self._note_writer.free_link(path, document, self._queue)
        raise TryLater(Message("page.notice", title=document.title[:100] or document.stand_in))

    def _find_existing_after_reading(self, entry: QueueEntry, document: Document) -> str | None:
        notes = self._note_writer
        return notes.existing_note(entry, document) or notes.earlier_text(entry, document)

    def _attach(
        self, entry: QueueEntry, title: str, document: Document, report: Report
    ) -> draft.Attached:
        wanted = image_urls(document.content) if self._vault.settings.save_images else []
        pictures = images.fetch_pictures(report, self._fetcher, wanted)
        return self._note_writer.attach(entry, title, document, pictures)

    def _close(self, entry: QueueEntry, path: str, mention: bool = False) -> SavedNote:
        """End the job of a source that has a note already."""
        return SavedNote(entry.id, self._note_writer.merge(entry, path, mention))

    def _language_for(self, old: Note | None) -> Language:
        """A note that is written again keeps its language."""
        language = self._vault.settings.language
        return headings.language_of(old.body, language) if old else language

    def _is_new(self, clipping: QueueEntry) -> bool:
        """False for a clipping that is gone, and for a copy of a Library note."""
        dropped = self._vault.read(clipping.file)
        return dropped is not None and not dropped.get("agent_kind")

    def _is_private(self, entry: QueueEntry) -> bool:
        places = (self._vault.library, entry.file)
        return entry.private or any(map(self._vault.privacy.is_private, places))

    def _read(self, entry: QueueEntry, report: Report, work: Path) -> Document:
        settings = self._vault.settings
        options = ReadOptions(self._is_private(entry), settings.read_screen, settings.keep_video)
        if not entry.file and entry.media:
            return self._reader.media_link(report, entry.url, options, work)
        if not entry.file:
            return self._reader.link(report, entry.url, work)
        # `add` leaves a private file where it is. The note made of it is private too.
        in_inbox = names.within(entry.file, self._vault.inbox)
        allowed = in_inbox or self._vault.privacy.is_private(entry.file)
        if not allowed or {"", ".."} & set(entry.file.split("/")):
            raise NeedsOwner(Message("file.outside_inbox", path=entry.file))
        file = self._vault.root / entry.file
        if not file.is_file():
            raise TryLater(Message("file.missing", path=entry.file))
        if file.suffix.lower() in NOTE_SUFFIXES:
            return read_clipping(read_note(file, entry.file))
        document = self._reader.file(report, file, options, work)
        if file.is_file() and file_id(file) != entry.id:  # a slow copy had only paused
            raise NeedsOwner(Message("file.changed", path=entry.file))
        return document


def _is_clipping(entry: QueueEntry) -> bool:
    return bool(entry.url and entry.file)
