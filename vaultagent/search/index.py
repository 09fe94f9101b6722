"""The search index of one vault. It only reads the vault, and can be thrown away at any time."""

import math
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, TryLater, explain
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.search import scope
from vaultagent.search.child import SearchChild
from vaultagent.search.entries import IndexEntry, entry_of
from vaultagent.search.filters import Filters, condition_of
from vaultagent.search.finder import Finder, Hit
from vaultagent.search.finding.gathering import Gatherer
from vaultagent.search.private_notes import PrivateNotes
from vaultagent.search.related import Related, RelatedFinder
from vaultagent.search.store import Counts, Damaged, Store
from vaultagent.search.ties import ties_of
from vaultagent.search.vectors import Vectors
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Listing, Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT
from vaultagent.vault.names import within
from vaultagent.vault.note_table import NoteTable

Result = TypeVar("Result")

QUICK = 1_000  # vectors that are worth waiting for

_BATCH_BYTES = 150_000
_FRESH_SECONDS = 4
_SWEEP_PATIENCE = 3


class Index:
    """Searches the vault, for the lock's holder. Any thread may ask while another updates it."""

    def __init__(
        self,
        vault: Vault,
        table: NoteTable,
        config: Config,
        folder: Path,
        models: Path,
        clock: Clock,
    ) -> None:
        self.progress: Progress | None = None
        self.unread: dict[str, Message] = {}
        self._vault = vault
        self._table = table
        self._clock = clock
        self._store = store = Store(folder)
        self._search_child = child = SearchChild(clock)
        self._embedder = EncoderModel("embedding_model", config.embedding_model, models)
        self._reranker = EncoderModel("reranker_model", config.reranker_model, models)
        self._private = private = PrivateNotes(vault, store)
        self._vectors = Vectors(store, child, self._embedder, folder, config.chroma_url, private)
        gatherer = Gatherer(vault, store, self._vectors)
        self._finder = Finder(vault, table, store, gatherer, child, self._reranker)
        self._related_finder = RelatedFinder(vault, store, self._vectors)
        self._sweeping = threading.Lock()
        self._filling = threading.Lock()
        self._swept = -math.inf

    @property
    def troubles(self) -> list[Message]:
        return self._search_child.troubles

    @property
    def by_meaning(self) -> bool:
        return self._embedder.wanted

    def counts(self) -> Counts:
        reading = self._sweeping.locked()
        return self._healing(self._store.recent_counts if reading else self._store.counts)

    def find(self, query: str, filters: Filters, limit: int, embed_first: bool = True) -> list[Hit]:
        """Search. Without `embed_first`, what was just written is found by its words alone."""
        if self._clock.ticks() - self._swept > _FRESH_SECONDS:
            (self.catch_up if embed_first else self.sweep)(ignore_progress, _SWEEP_PATIENCE)
        today = self._clock.now().date()
        if filters.with_private:
            return self._healing(lambda: self._finder.find(query, filters, limit, today))
        self._healing(self._private.update)
        allows = self._private.screen()
        return self._healing(lambda: self._finder.find(query, filters, limit, today, allows))

    def look_for_private(self) -> None:
        """Notice a note that has just been made private, before a prompt is put together."""
        with suppress(TryLater, sqlite3.Error, OSError):  # the index's own job tells why
            self.sweep(ignore_progress, _SWEEP_PATIENCE)

    def resolve(self, name: str, with_private: bool = False) -> str | None:
        """The note that a wikilink with this name would open, among those that search may find."""
        self._healing(self._private.update)
        allowed = condition_of(Filters(with_private=with_private), self._vault)
        sql = f"SELECT 1 FROM notes n WHERE path = ? AND {allowed.sql}"

        def allows(path: str) -> object:
            return self._healing(lambda: self._store.rows(sql, path, *allowed.values))

        found = self._table.resolve(name, allows)
        if not found and self._may_have_missed(name):
            self.sweep(ignore_progress, _SWEEP_PATIENCE)
            return self._table.resolve(name, allows)
        return found

    def _may_have_missed(self, name: str) -> bool:
        there = ".." not in name and "\0" not in name and len(name) < 200
        stale = self._clock.ticks() - self._swept > _FRESH_SECONDS
        return stale or (there and bool(self._vault.stamp(f"{name.strip('/ ')}.md")))

    def related_to(self, path: str) -> Related:
        return self._healing(lambda: self._related_finder.of(path))

    def similarities(self, texts: Sequence[str]) -> list[list[float]] | None:
        """How like each text is to each, from 0 to 1. None with no embedding model at hand."""
        return self._healing(lambda: self._vectors.similarities(texts))

    def scrub(self) -> None:
        """Leave no trace of what has been taken out of the notes, here or in the note table."""
        self._table.scrub()
        self.sweep(ignore_progress)
        self._healing(self._vectors.drop_unused)
        self._healing(self._store.compact)

    def preferred_tags(self, tags: Sequence[str]) -> list[str]:
        if tags and self._swept == -math.inf:
            self.sweep(ignore_progress, _SWEEP_PATIENCE)
        return self._healing(lambda: self._related_finder.preferred(tags)) if tags else []

    def sweep(self, report: Report, patience: float = -1, scan_age: float = 0) -> bool:
        """Bring the keywords up to date. True if anything had changed.

        A scan of the vault that is less than `scan_age` seconds old is used, and not repeated.
        """
        with self._turn(self._sweeping, patience, report) as reporting:
            if reporting is None:
                return True
            try:
                return self._sweep(reporting, scan_age)
            except Damaged:
                return self._sweep(reporting, scan_age)

    def fill(self, report: Report, patience: float = -1) -> bool:
        """Get the models and embed what has no vector yet. False if another thread is at it."""
        with self._turn(self._filling, patience, report) as reporting:
            if reporting and self.counts().passages:
                self._search_child.fetch(self._embedder, reporting)
                self._healing(lambda: self._vectors.fill(reporting))
                self._search_child.fetch(self._reranker, reporting)
            return reporting is not None

    def catch_up(self, report: Report, patience: float) -> bool:
        """Index as much as someone would wait for. True if no more can be done now."""
        self.sweep(report, patience)
        self._healing(self._vectors.settle)
        if self._sweeping.locked() or (self.by_meaning and self.counts().awaited > QUICK):
            return False
        downloading = self.progress and self.progress.stage == "search_model"
        return self.fill(report, 0 if downloading else patience)

    def discard(self) -> None:
        """Throw the index away. The next sweep starts afresh."""
        with self._sweeping, self._search_child.borrow(question=False) as child:
            child.close()
            self._store.discard()
            self._vectors.discard()
            self._search_child.forget_troubles()
            self._swept = -math.inf

    def close(self) -> None:
        self._search_child.close()
        self._store.close()
        self._swept = -math.inf

    def _searchable(self, scan_age: float) -> Listing:
        """The files to index. The scan waits for no folder that is in iCloud, but this does."""
        whole = self._table.scan(scan_age)
        listing = scope.searchable(self._vault, whole)
        awaited = listing.unavailable.keys() & whole.evicted
        if any(cloud.arrives(self._vault.root / path) for path in awaited):
            return scope.searchable(self._vault, self._table.scan())
        return listing

    def _sweep(self, report: Report, scan_age: float) -> bool:
        began = self._clock.ticks() - scan_age
        marks = digest(*sorted(self._vault.privacy.forgotten_marks()))
        if self._store.fact("forgotten") != marks:
            self._store.outdate("forgotten", marks)
        listing, known = self._searchable(scan_age), self._store.stamps()
        root = self._vault.root
        if not root.is_dir() or (known and not listing.files and not (root / AGENT).is_dir()):
            raise TryLater(Message("vault.missing", path=root))
        gone = [path for path in known if listing.lacks(path)]
        changed = [path for path, stamp in listing.files.items() if known.get(path) != stamp]
        changed.sort(key=lambda path: -listing.files[path].mtime_ns)
        unread: dict[str, Message] = {}
        batch: list[IndexEntry] = []
        size = 0
        for number, path in enumerate(changed):
            if entry := self._entry(path, listing.files[path], unread):
                batch.append(entry)
                size += entry.stamp.size
            if size > _BATCH_BYTES:
                report(Progress("indexing", number / len(changed)))
                self._store.put(batch)
                batch, size = [], 0
        if batch or gone:
            self._store.put(batch, gone)
        self._private.update(notes_changed=bool(changed or gone))
        self.unread, self._swept = unread, began
        return len(changed) > len(unread) or bool(gone)

    def _entry(self, path: str, stamp: Stamp, unread: dict[str, Message]) -> IndexEntry | None:
        """A note's entry. An unreadable note keeps its old passages, and is tried again."""
        try:
            note = self._vault.read(path)
        except (OSError, Failure) as error:
            unread[path] = Message("search.unread", reason=explain(error))
            return None
        if note is None:
            return None
        entry = entry_of(self._vault.privacy.without_forgotten(note), stamp)
        ties = ties_of(note, within(path, self._vault.inbox))
        return replace(entry, private=note.is_marked_private, ties=ties)

    def _healing(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        except Damaged:
            self.sweep(ignore_progress)
            return work()

    @contextmanager
    def _turn(
        self, lock: threading.Lock, patience: float, report: Report
    ) -> Iterator[Report | None]:
        """Yields None if the turn did not come in time, else a report that `progress` follows."""
        own: Progress | None = None

        def reporting(now: Progress) -> None:
            nonlocal own
            self.progress = own = now
            report(now)

        if not lock.acquire(timeout=patience):
            yield None
            return
        try:
            yield reporting
        finally:
            self.progress = None if self.progress is own else self.progress
            lock.release()
