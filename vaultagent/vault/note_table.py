"""The one scan of the vault, and the table of properties, tags and links that it keeps current.

The table is in the cache. It holds every file but the agent's bookkeeping, private notes too.
"""

import math
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.limits import NOTE_BYTES
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.database import SharedDatabase, storable
from vaultagent.vault.disk.listing import Listing, Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import INTERNAL
from vaultagent.vault.markup import links, properties
from vaultagent.vault.names import name_key
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import forgotten
from vaultagent.vault.privacy.derived import note_name

Result = TypeVar("Result")
Pairs = Iterable[tuple[str, str]]  # keys and values

FORMAT = "1"  # raise this when the rows of a note change: every note is then parsed again

_TEXT_TABLES = ("properties", "tags", "links")
_SCHEMA = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, name TEXT, size INT, mtime INT, rules TEXT
    );
    CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
""" + "".join(
    f"""CREATE TABLE IF NOT EXISTS {table} (note INT REFERENCES files ON DELETE CASCADE,
        key, value);
    CREATE INDEX IF NOT EXISTS {table}_by_note ON {table} (note);
    CREATE INDEX IF NOT EXISTS {table}_by_key ON {table} (key, value, note);"""
    for table in (*_TEXT_TABLES, "facts")
)
_UNREAD = Stamp(-1, 0)
_HEAD_BYTES = 32_000  # of a note that is too large to read
_BATCH = 500  # notes in one transaction, during which other processes wait


class NoteTable:
    """Answers any thread of any process, as of the last scan. The first question scans.

    `facts_of` adds rows that a higher layer works out from a note. It sees forgotten sentences
    too, so its values must not quote the note.
    """

    def __init__(
        self, vault: Vault, folder: Path, clock: Clock, facts_of: Callable[[Note], Pairs]
    ) -> None:
        self.listing = Listing()  # what the last scan found
        self.scanned = -math.inf  # when it ended, in the clock's ticks
        self.took = 0.0  # the seconds of the last scan that found no change
        self.awaited: list[str] = []  # only in iCloud, and never read
        self._vault = vault
        self._clock = clock
        self._facts_of = facts_of
        self._database = SharedDatabase(folder / "notes.db", _SCHEMA)
        self._lock = threading.RLock()
        self._marks: frozenset[str] = frozenset()
        self._rules = ""  # a checksum of all but its text that decides a note's rows
        self._masked: dict[str, str] = {}  # forgotten paths, by the checksums that are stored

    def scan(self, if_older_than: float = 0) -> Listing:
        """Walk the vault, and parse each note whose size or time has changed."""
        return self._using(lambda: self.listing, if_older_than)

    def reload(self, path: str) -> None:
        """Take in a note that has just been written, without a walk."""
        if stamp := self._vault.stamp(path):
            self._using(lambda: self._put([(path, stamp)]))
        else:
            self.scan()

    def with_property(self, key: str, value: str | None = None) -> list[tuple[str, str]]:
        """The path and value of each note that has this property, or this value or item in it."""
        return self._having("properties", key, value)

    def with_fact(self, key: str, value: str | None = None) -> list[tuple[str, str]]:
        """The path and value of each such fact: the greatest value first, then the newest note."""
        return self._having("facts", key, value)

    def with_tag(self, tag: str) -> list[str]:
        return [path for path, _ in self._having("tags", name_key(tag))]

    def titles(self) -> list[tuple[str, str]]:
        """Each Markdown note's path with its name, with its `title`, and with each alias."""
        sql = """SELECT path, name FROM files WHERE name != '' AND path LIKE '%.md'
            UNION SELECT path, value FROM properties JOIN files ON id = note
            WHERE key IN ('title', 'aliases') AND value != ''"""
        return sorted(self._rows(sql), key=lambda row: len(row[0]))

    def links(self, path: str) -> list[str]:
        """The names that a note links to, which `resolve` takes."""
        sql = "SELECT value FROM links JOIN files ON id = note WHERE path = ? ORDER BY links.rowid"
        return [name for (name,) in self._rows(sql, path)]

    def backlinks(self, path: str) -> list[str]:
        """The notes with a link that opens this file."""
        namesakes = self._having("links", note_name(path))
        opening = {name for name in {name for _, name in namesakes} if self.resolve(name) == path}
        return sorted({note for note, name in namesakes if name in opening})

    def resolve(self, name: str, allows: Callable[[str], object] = bool) -> str | None:
        """The file that a wikilink with this name opens, among the paths that `allows` accepts."""
        key = name_key(storable(name).strip("/ "))
        sql = "SELECT path FROM files WHERE name IN (?, ?) ORDER BY length(path), path"
        for (path,) in self._rows(sql, note_name(key), note_name(f"{key}.md")):
            is_named = f"/{name_key(path)}".endswith((f"/{key}", f"/{key}.md"))
            if is_named and allows(path) and self._vault.stamp(path):
                return str(path)
        return None

    def scrub(self) -> None:
        """Leave no trace of what has been forgotten, even of a note that cannot be read now."""

        def drop_outdated() -> None:
            with self._database.connection as database:
                outdated = "note IN (SELECT id FROM files WHERE rules != ?)"
                for table in _TEXT_TABLES:
                    database.execute(f"DELETE FROM {table} WHERE {outdated}", (self._rules,))
            self._database.compact()

        self._using(drop_outdated, if_older_than=0)

    def _having(self, table: str, key: str, value: str | None = None) -> list[tuple[str, str]]:
        wanted = [key] if value is None else [key, value]
        sql = f"SELECT path, value FROM {table} JOIN files ON id = note WHERE key = ?"
        sql += "" if value is None else " AND value = ?"
        rows = self._rows(f"{sql} ORDER BY value DESC, mtime DESC, path DESC", *wanted)
        return [(self._masked.get(path, path), found) for path, found in rows]

    def _rows(self, sql: str, *texts: str) -> list[Any]:
        values = [storable(text) for text in texts]
        return self._using(lambda: self._database.connection.execute(sql, values).fetchall())

    def _using(self, work: Callable[[], Result], if_older_than: float = math.inf) -> Result:
        """Do `work` on a whole table, which is made again first if it was lost."""

        def attempt() -> Result:
            if self._database.open():
                self.scanned = -math.inf
            if self._clock.ticks() - self.scanned >= if_older_than:
                self._scan()
            return work()

        with self._lock:
            for _ in range(2):  # a damaged file may be replaced by one that cannot be written
                try:
                    return attempt()
                except sqlite3.DatabaseError as error:
                    self._database.recover(error)
            return attempt()

    def _scan(self) -> None:
        vault, began = self._vault, self._clock.ticks()
        self._marks = vault.privacy.forgotten_marks()
        self._rules = digest(FORMAT, vault.inbox, *sorted(self._marks))
        # Read before the walk, or a note that another process adds meanwhile would count as gone.
        sql = "SELECT path, size, iif(rules = ?, mtime, NULL) FROM files"
        rows = self._database.connection.execute(sql, (self._rules,))
        known = {path: (size, mtime) for path, size, mtime in rows}
        with cloud.without_waiting():  # the loop needs this lock
            listing = vault.walk(skip=INTERNAL)
        for path in INTERNAL:
            listing.files.pop(path, None)
        if known and not listing.files:
            vault.require()
        if self._marks:
            self._mask_forgotten(listing, known)
        changed = [(path, at) for path, at in listing.files.items() if known.get(path) != at]
        for start in range(0, len(changed), _BATCH):
            self._put(changed[start : start + _BATCH])
        # A note that cannot be reached now, in iCloud say, keeps its rows.
        gone = [(path,) for path in known if listing.lacks(path)]
        with self._database.connection as database:
            database.executemany("DELETE FROM files WHERE path = ?", gone)
        self.awaited = [path for path in listing.evicted if known.get(path, _UNREAD)[0] < 0]
        self.listing, self.scanned = listing, self._clock.ticks()
        self.took = self.took if changed or gone else self.scanned - began

    def _mask_forgotten(self, listing: Listing, known: dict[str, tuple[int, int]]) -> None:
        """A note whose name is forgotten still has its facts, under a checksum of its path."""
        present = (*listing.files, *listing.unavailable)
        self._masked = {digest(path): path for path in present if self._is_forgotten(path)}
        known |= {path: known.pop(mask) for mask, path in self._masked.items() if mask in known}
        with self._database.connection as database:
            masking = "UPDATE OR REPLACE files SET path = ?, name = '' WHERE path = ?"
            database.executemany(masking, self._masked.items())

    def _put(self, files: Sequence[tuple[str, Stamp]]) -> None:
        """Replace the rows of these files. One that cannot be read keeps them until it can."""
        parsed = [(path, stamp, self._rows_of(path, stamp)) for path, stamp in files]
        with self._database.connection as database:
            for path, stamp, tables in parsed:
                named = (digest(path), "") if self._is_forgotten(path) else (path, note_name(path))
                into = "INTO files VALUES (NULL, ?, ?, ?, ?, ?)"
                if tables is None:
                    database.execute(f"INSERT OR IGNORE {into}", (*named, *_UNREAD, ""))
                    continue
                note = database.execute(f"REPLACE {into}", (*named, *stamp, self._rules)).lastrowid
                for table, pairs in tables.items():
                    rows = [(note, storable(key), storable(value)) for key, value in pairs]
                    database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)

    def _rows_of(self, path: str, stamp: Stamp) -> dict[str, Pairs] | None:
        """A file's rows by table, or None if it cannot be read now."""
        if not path.lower().endswith(".md"):
            return {}
        if cloud.is_evicted(file := self._vault.root / path):
            cloud.fetch(file)
            return None
        try:
            with file.open("rb") as stream:
                whole = Note(path, stream.read(_HEAD_BYTES if stamp.size > NOTE_BYTES else -1))
        except OSError:
            return None
        kept = whole.with_text(forgotten.without(whole.text, self._marks)) if self._marks else whole
        rows = {} if self._is_forgotten(path) else _text_rows(kept)
        return rows | {"facts": list(self._facts_of(whole))}

    def _is_forgotten(self, path: str) -> bool:
        return bool(self._marks) and forgotten.mark_of(forgotten.name_of(path)) in self._marks


def _text_rows(note: Note) -> dict[str, Pairs]:
    """A list has a row for each item, and a property without a value has an empty one."""
    stated = note.properties.items()
    values = [(key, text) for key, value in stated for text in properties.texts_of(value) or [""]]
    prose = links.without_code(note.body)
    linking = "\n".join([*(text for _, text in values), prose])
    targets = links.targets_in(linking, note.path.rpartition("/")[0])
    return {
        "properties": values,
        "tags": {name_key(tag): tag for tag in links.tags_in(note.get("tags"), [prose])}.items(),
        "links": [(note_name(target), target) for target in targets],
    }
