"""The sources that a task gives: its links, once the library has them, and the notes it names."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vaultagent.core.errors import Failure
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.library.intake.queue import Queue
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.talk import without_model
from vaultagent.mind.tasks import results
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.named_notes import Named
from vaultagent.mind.turn.turn import Turn
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.web.urls import link_id


@dataclass
class TaskSources:
    _kit: Kit
    _queue: Queue
    _catalog: Catalog

    def are_being_read(self, urls: Sequence[str]) -> bool:
        entries = (self._queue.find(link_id(url)) for url in urls)
        return any(entry and entry.status != "failed" for entry in entries)

    def saved(self, turn: Turn, urls: Sequence[str]) -> list[str] | None:
        """The Library notes of these links. None while they are being read."""
        if urls:
            self._catalog.refresh()
        found = {url: self._catalog.find(link_id(url)) for url in urls}
        missing = [url for url, path in found.items() if not path]
        for url in missing:
            if (entry := self._queue.find(link_id(url))) and entry.status == "failed":
                raise Failure(Message("problem.in", path=url, reason=entry.error))
        if missing:
            without_model.capture_links(turn, "\n".join(missing))
        return None if missing else [path for path in found.values() if path]

    def await_index(self, report: Report) -> None:
        """While the index is being made, a note that it lacks would pass for a missing one."""
        with suppress(sqlite3.Error):  # the index's own job tells why
            self._kit.index.sweep(report)

    def named(self, task: Note, words: str, *but: str) -> Named:
        """What the owner's `words` and the task's properties name. Never its own earlier result."""
        own = [value for key, value in task.properties.items() if not key.startswith("agent_")]
        links = [text for text in properties.texts_of(own) if "[[" in text or "://" in text]
        folder = task.path.rpartition("/")[0]
        named = named_notes.in_text(self._kit, "\n\n".join([words, *links]), folder)
        earlier = (note.path for note in named.notes if results.is_for(note, task.path))
        return named_notes.without(named, task.path, *earlier, *but)
