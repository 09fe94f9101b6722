"""One job from start to end: a queue note becomes a Library note, or says why not."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from vaultagent.core.errors import Cancelled, Failure, NeedsOwner, TryLater
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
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
from vaultagent.vault.note import read_note
from vaultagent.web.fetch import Fetcher

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedNote:
    path: str
    new: bool = False  # as opposed to a source that had a note already


class SourcePipeline:
    def __init__(
        self,
        vault: Vault,
        queue: Queue,
        note_writer: NoteWriter,
        reader: SourceReader,
        fetcher: Fetcher,
        summarizer: Summarizer,
        jobs_folder: Path,
    ) -> None:
        self._vault = vault
        self._queue = queue
        self._note_writer = note_writer
        self._reader = reader
        self._fetcher = fetcher
        self._summarizer = summarizer
        self._jobs_folder = jobs_folder

    def process(self, due: QueueEntry, report: Report) -> SavedNote | QueueEntry | None:
        """The new note, or the entry with its error, or None if there is nothing to tell yet."""
        entry = self._queue.start(due)
        if entry is None:
            return None

        def watchful(progress: Progress) -> None:
            if not self._vault.stamp(entry.path):  # deleting the queue note cancels the job
                raise Cancelled
            report(progress)

        work = self._jobs_folder / entry.id
        try:
            shelved = self._save(entry, watchful, work)
        except IsMedia:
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
            return shelved
        return None

    def upgrade(self, path: str, report: Report) -> SavedNote | None:
        """Give a note that was written while the model was down its proper summary."""
        old = self._vault.read(path)
        if old is None or not compose.awaits_upgrade(old) or self._vault.privacy.is_withheld(old):
            self._note_writer.notice(path)
            return None
        drafted = draft.of_note(old)
        language = headings.language_of(old.body, self._vault.settings.language)
        outcome = self._summarizer.write(drafted.material, language, False, report)
        if outcome.model_down:
            return None
        self._note_writer.upgrade(path, drafted, outcome)
        return SavedNote(path)

    def _save(self, entry: QueueEntry, report: Report, work: Path) -> SavedNote:
        is_clipping = bool(entry.url and entry.file)
        if (path := self._note_writer.existing_note(entry)) and not (
            is_clipping and self._is_new(entry)
        ):
            return SavedNote(self._note_writer.merge(entry, path))
        document = self._read(entry, report, work)
        path = self._note_writer.existing_note(entry, document) or self._note_writer.earlier_text(
            entry, document
        )
        old = self._note_writer.to_renew(entry, document, path) if path else None
        if path and not old:
            return SavedNote(self._note_writer.merge(entry, path, mention=is_clipping))
        settings = self._vault.settings
        language = headings.language_of(old.body, settings.language) if old else settings.language
        private = self._is_private(entry) or bool(old and self._vault.privacy.is_withheld(old))
        title = draft.title_of(document, entry.url, entry.file)
        wanted = image_urls(document.content) if settings.save_images else []
        pictures = images.fetch_pictures(report, self._fetcher, wanted)
        attached = self._note_writer.attach(entry, title, document, pictures)
        drafted = draft.of_document(document, title, entry.url, attached, language)
        outcome = self._summarizer.write(drafted.material, language, private, report)
        if old:
            return SavedNote(
                self._note_writer.renew(entry, old.path, document, drafted, outcome), True
            )
        return SavedNote(
            self._note_writer.add(entry, document, drafted, outcome, attached.original), True
        )

    def _is_new(self, clipping: QueueEntry) -> bool:
        """False for a clipping that is gone, and for a copy of a Library note."""
        dropped = self._vault.read(clipping.file)
        return dropped is not None and not dropped.get("agent_kind")

    def _is_private(self, entry: QueueEntry) -> bool:
        return entry.private or any(
            map(self._vault.privacy.is_private, (self._vault.library, entry.file))
        )

    def _read(self, entry: QueueEntry, report: Report, work: Path) -> Document:
        settings = self._vault.settings
        options = ReadOptions(self._is_private(entry), settings.read_screen, settings.keep_video)
        if not entry.file and entry.media:
            return self._reader.media_link(report, entry.url, options, work)
        if not entry.file:
            return self._reader.link(report, entry.url, work)
        # `add` leaves a private file where it is. The note made of it is private too.
        allowed = names.within(entry.file, self._vault.inbox) or self._vault.privacy.is_private(
            entry.file
        )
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
