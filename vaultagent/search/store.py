"""The SQLite side of the index: notes, passages, their keywords, and which have a vector."""

import json
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from vaultagent.search.entries import IndexEntry
from vaultagent.search.title_keys import keys_of
from vaultagent.vault.disk.database import is_damage, storable
from vaultagent.vault.layout import AGENT, IMPORTED
from vaultagent.vault.names import name_key, within

# Raise this when the tables, the passages or the stems change: the index is then made again.
FORMAT = 5

LISTED = "(SELECT value FROM json_each(?))"  # the values of a JSON list, for IN

_AWAITED, _STORED, _UNUSED = 0, 1, 2
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
    CREATE TABLE IF NOT EXISTS notes (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, key TEXT, stem TEXT, size INT, mtime INT,
        title TEXT, kind TEXT, marked INT, private INT, record INT
    );
    CREATE INDEX IF NOT EXISTS notes_by_stem ON notes (stem);
    CREATE TABLE IF NOT EXISTS titles (key TEXT, note INT, whole INT, PRIMARY KEY (key, note));
    CREATE INDEX IF NOT EXISTS titles_by_note ON titles (note);
    CREATE TABLE IF NOT EXISTS ties (note INT, key TEXT, gives INT, takes INT);
    CREATE INDEX IF NOT EXISTS ties_by_note ON ties (note);
    CREATE INDEX IF NOT EXISTS ties_by_key ON ties (key);
    CREATE TABLE IF NOT EXISTS tags (note INT, tag TEXT, key TEXT, PRIMARY KEY (note, key));
    CREATE TABLE IF NOT EXISTS passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, note INT, day INT, key TEXT, unit INT,
        line_start INT, line_end INT, speaker TEXT, asks INT, size INT, outside INT,
        role TEXT, highlighted INT
    );
    CREATE INDEX IF NOT EXISTS passages_by_note ON passages (note);
    CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key);
    CREATE INDEX IF NOT EXISTS passages_by_day ON passages (day);
    CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, heading, text, meaning);
    CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, state INT, sent INT);
    CREATE INDEX IF NOT EXISTS vectors_by_state ON vectors (state, key);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, context, tokenize = ascii);
    CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
"""


class Damaged(Exception):
    """The database was unreadable, and an empty one has taken its place."""


@dataclass(frozen=True)
class Counts:
    """The size of the index. Passages that say the same share one vector."""

    notes: int = 0
    passages: int = 0
    embedded: int = 0
    awaited: int = 0


class Store:
    """The index's database, for the holder of the vault's lock. It opens on first use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.RLock()
        self._open: tuple[sqlite3.Connection, Path] | None = None
        self._counts: Counts | None = None
        self._place: str | None = None
        self._recent = (0.0, Counts())

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._database() as database:
            return database.execute(sql, values).fetchall()

    def counts(self) -> Counts:
        with self._database() as database:
            self._counts = self._counts or _count(database)
            return self._counts

    def recent_counts(self) -> Counts:
        """Counts that may be a little old. Exact ones would slow a large vault's first reading."""
        due, counts = self._recent
        if self._counts is None and time.monotonic() < due:
            return counts
        with self._lock:
            began = time.monotonic()
            counts = self.counts()
            self._recent = (began + 100 * (time.monotonic() - began), counts)
        return counts

    def stamps(self) -> dict[str, tuple[int, int]]:
        with self._lock:
            if self._open and not self._open[1].exists():  # the cache was deleted
                self.close()
            rows = self.rows("SELECT path, size, mtime FROM notes")
        return {path: (size, mtime) for path, size, mtime in rows}

    def put(self, entries: Sequence[IndexEntry], gone: Iterable[str] = ()) -> None:
        with self._changing() as database:
            paths = [*gone, *(entry.path for entry in entries)]
            freed = [key for path in paths for key in _remove(database, path)]
            for entry in entries:
                _insert(database, entry)
            unused = "key = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE key = ?1)"
            never_embedded = f"+state = {_AWAITED} AND {unused}"
            database.executemany(f"DELETE FROM vectors WHERE {never_embedded}", freed)
            database.executemany(f"UPDATE vectors SET state = {_UNUSED} WHERE {unused}", freed)

    def awaited(self, most: int) -> dict[str, str]:
        """The text for each of some keys that have no vector yet.

        Keys are hashes, so the order is random. Chroma's graph loses its way to a passage if a
        great many that are all alike are added after it.
        """
        meaning = "SELECT meaning FROM passages p JOIN texts USING (id) WHERE p.key = v.key"
        sql = f"SELECT v.key, ({meaning}) FROM vectors v WHERE state = {_AWAITED}"
        return dict(self.rows(f"{sql} ORDER BY v.key LIMIT ?", most))

    def set_private(self, notes: Collection[int]) -> None:
        listed = "id IN (SELECT value FROM json_each(?1))"
        change = f"UPDATE notes SET private = {listed} WHERE private != ({listed})"
        with self._database() as database, database:
            database.execute(change, (json.dumps(list(notes)),))

    def mark_sent(self, keys: Collection[str], sent: bool) -> None:
        """Record whether the vectors with these keys may be on a server."""
        with self._database() as database, database:
            change = "UPDATE vectors SET sent = ? WHERE key = ?"
            database.executemany(change, [(sent, key) for key in keys])

    def mark_stored(self, keys: Iterable[str]) -> None:
        change = f"UPDATE vectors SET state = {_STORED} WHERE key = ? AND +state = {_AWAITED}"
        with self._lock:
            old = self.counts()
            with self._changing() as database:
                done = database.executemany(change, [(key,) for key in keys]).rowcount
            self._counts = replace(old, embedded=old.embedded + done, awaited=old.awaited - done)

    def take_unused(self) -> list[str]:
        """The keys of unused vectors, struck off first so that a crash leaves no false record."""
        with self._changing() as database:
            found = database.execute(f"SELECT key FROM vectors WHERE state = {_UNUSED}").fetchall()
            database.execute(f"DELETE FROM vectors WHERE state = {_UNUSED}")
        return [key for (key,) in found]

    def compact(self) -> None:
        """Purge deleted text from the keyword index, the free pages and the log."""
        with self._database() as database:
            with database:
                database.execute("INSERT INTO words (words) VALUES ('rebuild')")
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def has_unused(self) -> bool:
        return bool(self.rows(f"SELECT 1 FROM vectors WHERE state = {_UNUSED} LIMIT 1"))

    def fact(self, name: str) -> Any:
        found = self.rows("SELECT value FROM facts WHERE name = ?", name)
        return found[0][0] if found else None

    def set_fact(self, name: str, value: object) -> None:
        with self._database() as database, database:
            database.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def outdate(self, name: str, value: object) -> None:
        """Have every note read again, since a fact has changed that decides what is indexed."""
        with self._database() as database, database:
            database.execute("UPDATE notes SET size = -1")
            database.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def vectors_place(self) -> str:
        """The vectors' folder, remembered so that a vector query need not wait for the database."""
        if (place := self._place) is None:
            with self._lock:
                place = self._place = str(self.fact("vectors") or "")
        return place

    def restart_vectors(self, place: str) -> None:
        with self._changing() as database:
            database.execute(f"DELETE FROM vectors WHERE state = {_UNUSED}")
            database.execute(f"UPDATE vectors SET state = {_AWAITED}, sent = 0")
            database.execute("REPLACE INTO facts VALUES ('vectors', ?), ('sizes', '{}')", (place,))
            self._place = None

    def discard(self) -> None:
        with self._lock:
            self.close()
            for old in self._folder.glob("keywords-*"):
                shutil.rmtree(old, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            if self._open:
                self._open[0].close()
            self._open = self._counts = self._place = None

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self._database() as database, database:
            self._counts = None
            yield database

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._open[0] if self._open else self._connect()
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self.discard()
                raise Damaged from error

    def _connect(self) -> sqlite3.Connection:
        file = _file_in(self._folder)
        if file is None:
            self.discard()
            file = self._folder / f"keywords-{FORMAT}-{secrets.token_hex(4)}" / "index.db"
            file.parent.mkdir(parents=True, mode=0o700)
        database = sqlite3.connect(file, check_same_thread=False)
        self._open = (database, file)
        try:
            database.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise
        return database


def counts_in(folder: Path) -> Counts:
    """The size of an index, for a process that does not hold the vault's lock."""
    if file := _file_in(folder):
        address = f"{file.as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            return _count(database)
    return Counts()


def _file_in(folder: Path) -> Path | None:
    return next(folder.glob(f"keywords-{FORMAT}-*/index.db"), None)


def _count(database: sqlite3.Connection) -> Counts:
    tables = ("notes", "passages", *(f"vectors WHERE state = {s}" for s in (_STORED, _AWAITED)))
    return Counts(*(database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables))


def _remove(database: sqlite3.Connection, path: str) -> list[tuple[str]]:
    """Delete a note's rows, and return the keys of the vectors that it used."""
    note = database.execute("SELECT id FROM notes WHERE path = ?", (path,)).fetchone()
    if note is None:
        return []
    rows = database.execute("SELECT id, key FROM passages WHERE note = ?", note).fetchall()
    for table in ("words", "texts", "passages"):
        database.executemany(f"DELETE FROM {table} WHERE rowid = ?", [row[:1] for row in rows])
    for table in ("tags", "ties", "titles"):
        database.execute(f"DELETE FROM {table} WHERE note = ?", note)
    database.execute("DELETE FROM notes WHERE id = ?", note)
    return [(key,) for _, key in rows if key]


def _insert(database: sqlite3.Connection, entry: IndexEntry) -> None:
    """A note's passages get consecutive ids, which is how neighbours are found."""
    key = name_key(entry.path)
    about = (entry.path, key, key.rpartition(".")[0], *entry.stamp, storable(entry.title))
    is_record = within(entry.path, AGENT) and not within(entry.path, IMPORTED)
    standing = (entry.kind, entry.private, entry.private, is_record)
    sql = "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    note = database.execute(sql, (*about, *standing)).lastrowid
    names = [PurePosixPath(entry.path).stem, entry.title, *entry.aliases]
    titles = [(key, note, whole) for key, whole in keys_of(names).items()]
    database.executemany(
        "INSERT INTO titles VALUES (?, ?, ?)", titles if entry.kind != "canvas" else []
    )
    gives, takes = entry.ties
    ties = [(note, key, key in gives, key in takes) for key in gives | takes]
    database.executemany("INSERT INTO ties VALUES (?, ?, ?, ?)", ties)
    tags = [(note, tag, name_key(tag)) for tag in map(storable, entry.tags)]
    database.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)", tags)
    for row in entry.rows:
        one = row.passage
        place = (note, row.day.toordinal(), row.key, one.unit, one.line_start, one.line_end)
        manner = (one.speaker, "?" in one.unmarked[-80:], len(row.meaning), row.outside)
        sql = "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        number = database.execute(sql, (*place, *manner, row.role, row.highlighted)).lastrowid
        texts = map(storable, (one.headings[-1] if one.headings else "", one.text, row.meaning))
        database.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (number, *texts))
        stems = (number, row.body, row.context)
        database.execute("INSERT INTO words (rowid, body, context) VALUES (?, ?, ?)", stems)
        if row.key:
            database.execute(
                f"""INSERT INTO vectors VALUES (?, {_AWAITED}, 0)
                ON CONFLICT (key) DO UPDATE SET state = {_STORED} WHERE state = {_UNUSED}""",
                (row.key,),
            )
