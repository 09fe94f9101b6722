"""Where every capture is handed in, whatever it came through."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from vaultagent.core.errors import NeedsOwner
from vaultagent.library.captures.capture import Capture
from vaultagent.library.intake.queue import Queue
from vaultagent.library.notes import own_properties, same_page, your_note
from vaultagent.library.notes.catalog import Catalog, first_id
from vaultagent.library.views.view_files import ViewFiles
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import properties
from vaultagent.vault.writer import Writer


class Intake:
    """Queues captures. Except for `submit`, a caller first refreshes the catalog, takes the
    writer's turn and scans the queue."""

    def __init__(self, vault: Vault, writer: Writer, queue: Queue, catalog: Catalog) -> None:
        self._vault = vault
        self._writer = writer
        self._queue = queue
        self._catalog = catalog

    def submit(self, captures: Sequence[Capture], private: bool = False) -> None:
        """Hand in captures. A note written after the refresh is still known, by `reload`."""
        self._catalog.refresh()
        with self._writer.turn():
            self._queue.scan()
            for capture in captures:
                self.submit_locked(capture, private)

    def submit_locked(self, capture: Capture, private: bool = False) -> None:
        """One source has one note, however often it is sent. New words and extras are added."""
        private = private or capture.private
        if entry := self._queue.find(capture.id):
            self._queue.resend(entry, capture, private)
        elif capture.extras or (capture.url and capture.file) or not self._is_known(capture.id):
            self._queue.add(capture, private)
            return
        self.put_words(capture.id, capture.words, private=private)
        self.put_properties(capture, private=private)

    def put_words(
        self, source_id: str, words: str, replacing: str = "", private: bool = False
    ) -> None:
        """Private words go only where they stay private."""
        entry = self._queue.find(source_id)
        if private and not (entry.private if entry else self.is_private(source_id)):
            return
        if path := entry.path if entry else self.own_note(source_id):
            language = self._vault.settings.language
            self._writer.edit(
                path, lambda note: your_note.with_words(note, words, language, replacing), source_id
            )

    def put_properties(
        self, capture: Capture, replacing: Collection[str] = (), private: bool = False
    ) -> None:
        """The owner's properties go where their words do."""
        entry, own = self._queue.find(capture.id), capture.properties
        stays_private = private and (entry.private if entry else self.is_private(capture.id))
        if not (own or replacing) or (private and not stays_private):
            return
        if entry:
            self._queue.put_properties(entry, own, replacing)
        elif path := self.own_note(capture.id):
            self._writer.edit(
                path, lambda note: own_properties.added(note.text, own, replacing), capture.id
            )

    def relocate(self, source_id: str, old: str, new: str) -> None:
        """A dropped file has a new place, so what points to it must follow."""
        if (entry := self._queue.find(source_id)) and entry.file == old:
            self._queue.relocate(entry, new)
        elif (path := self.own_note(source_id)) and (note := self._vault.read(path)):
            key = "agent_file" if note.get("agent_file") else "source"
            if note.get(key) != f"[[{old}]]":
                return
            view_files, moved = ViewFiles(self._vault, self._writer), {key: f"[[{new}]]"}
            with suppress(NeedsOwner):  # its properties no longer parse, so they stay as they are
                view_files.revise(
                    path, lambda now: properties.splice(now.text, moved), first_id(note), source_id
                )

    def _is_known(self, source_id: str) -> bool:
        path = self._catalog.find(source_id)
        note = self._vault.read(path) if path else None
        return bool(path) and not (note and same_page.needs_checking(note, source_id))

    def is_private(self, source_id: str) -> bool:
        note = self._vault.read(path) if (path := self._catalog.find(source_id)) else None
        return note is not None and self._vault.privacy.is_withheld(note)

    def own_note(self, source_id: str) -> str | None:
        """The source's note, unless the owner has moved it where the agent may not write."""
        path = self._catalog.find(source_id)
        return path if path and names.within(path, self._vault.library) else None
