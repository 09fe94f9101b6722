"""Which sources already have a note, wherever in the vault the owner has moved it."""

import threading
from contextlib import suppress
from datetime import date
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure
from vaultagent.library.notes.as_written import AsWritten
from vaultagent.library.notes.compose import AWAITS_RELATED, awaits_upgrade
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup.properties import texts_of
from vaultagent.vault.names import name_key, within
from vaultagent.vault.note import Note
from vaultagent.web import urls
from vaultagent.web.urls import link_id

_HEAD_BYTES = 32_000
_CACHE_FORMAT = 4


class _Card(NamedTuple):
    stamp: Stamp
    ids: tuple[str, ...] = ()
    awaits_upgrade: bool = False
    awaits_related: bool = False
    created: str = ""


class Catalog:
    """Only a note whose size or time has changed is read again."""

    def __init__(self, vault: Vault, cache_file: Path, clock: Clock) -> None:
        self.conflicts: list[str] = []
        self.awaited: list[str] = []  # in the library, of unknown source, and only in iCloud
        self.took = 0.0  # the seconds of the last refresh that found no change
        self.as_written = AsWritten(cache_file.with_name("written"))
        self._vault = vault
        self._cache_file = cache_file
        self._clock = clock
        self._lock = threading.RLock()
        self._cards = _cached(cache_file)
        self._unsaved = False
        self._paths: dict[str, str] = {}
        self._names: set[str] = set()
        self._refreshed = float("-inf")

    def refresh(self, if_older_than: float = 0) -> None:
        with self._lock:
            if (began := self._clock.ticks()) - self._refreshed < if_older_than:
                return
            self._vault.require()
            with cloud.without_waiting():  # the loop needs this lock
                listing = self._vault.walk(skip=(AGENT, self._vault.inbox))
            # A note that cannot be reached now, in iCloud say, still stands for its source.
            cards = {
                path: card
                for path, card in self._cards.items()
                if path not in listing.files and not listing.lacks(path)
            }
            for path, stamp in listing.files.items():
                if path.lower().endswith(".md") and (card := self._card(path, stamp)):
                    cards[path] = card
            changed, self._unsaved = self._unsaved or cards != self._cards, False
            self._cards, self._paths, self._names = {}, {}, set()
            for path in sorted(cards, reverse=True):
                self._file(path, cards[path])
            self.conflicts = listing.conflicts
            self.awaited = [
                path
                for path in listing.evicted
                if path.lower().endswith(".md") and path not in cards
                if within(path, self._vault.library)
            ]
            self._refreshed = self._clock.ticks()
            self.took = self.took if changed else self._refreshed - began
            if changed:
                with suppress(OSError):  # a full disk costs only a slower start
                    save_json(self._cache_file, {"format": _CACHE_FORMAT, "cards": cards})

    def find(self, *source_ids: str) -> str | None:
        with self._lock:
            self.refresh(if_older_than=float("inf"))  # only if it never has been
            path = self._path_of(source_ids)
            if path and not self._vault.stamp(path):
                self.refresh()
                path = self._path_of(source_ids)
            return path

    def made_from(self, file: str) -> str | None:
        """The note whose source is the file that is, or was last, at this path."""
        return self.find(digest(f"[[{file}]]"))

    def has_name(self, stem: str) -> bool:
        """A second note of one name would change where the owner's own [[links]] lead."""
        return name_key(stem) in self._names

    def reload(self, path: str) -> None:
        """Take in a note that this agent has just written."""
        with self._lock:
            if (stamp := self._vault.stamp(path)) and (card := self._card(path, stamp)):
                self._file(path, card)
                self._unsaved = True
            else:
                self.refresh()

    def awaiting_upgrade(self) -> list[str]:
        with self._lock:
            return [path for path, card in self._cards.items() if card.awaits_upgrade]

    def awaiting_related(self) -> list[str]:
        with self._lock:
            return [path for path, card in self._cards.items() if card.awaits_related]

    def created_since(self, day: date) -> list[str]:
        """The newest first."""
        with self._lock:
            dated = [
                (c.created, c.stamp.mtime_ns, path) for path, c in self._cards.items() if c.ids
            ]
        recent = (one for one in dated if one[0][:4].isdigit() and one[0] >= day.isoformat())
        return [path for _, _, path in sorted(recent, reverse=True)]

    def count(self) -> int:
        with self._lock:
            return sum(bool(card.ids) for card in self._cards.values())

    def _path_of(self, source_ids: tuple[str, ...]) -> str | None:
        return next((self._paths[one] for one in source_ids if one in self._paths), None)

    def _file(self, path: str, card: _Card) -> None:
        self._cards[path] = card
        self._paths.update(dict.fromkeys(card.ids, path))
        self._names.add(name_key(PurePosixPath(path).stem))

    def _card(self, path: str, stamp: Stamp) -> _Card | None:
        known = self._cards.get(path)
        if known and known.stamp == stamp:
            return known
        if cloud.is_evicted(file := self._vault.root / path):
            cloud.fetch(file)
            return known
        try:
            with file.open("rb") as stream:
                head = Note(path, stream.read(_HEAD_BYTES))
            if "agent_kind" not in head.text or not head.get("agent_kind"):
                return _Card(stamp)
            whole = self._vault.read(path) if head.get("agent_upgrade") else None
        except (OSError, Failure):
            return known
        unlinked = bool(head.get(AWAITS_RELATED)) and not head.problem
        upgradable, created = bool(whole and awaits_upgrade(whole)), head.get("created")[:10]
        ids = ids_of(head)
        if ids and (source := head.get("source")).startswith("[["):
            ids += (digest(source),)
        return _Card(stamp, ids, upgradable, unlinked, created)


def ids_of(note: Note) -> tuple[str, ...]:
    source = note.get("source")
    own = [link_id(source)] if urls.is_web(source) else []
    return (*own, *texts_of(note.properties.get("agent_ids")))


def first_id(note: Note) -> str:
    """The one from which its canvas takes its ids."""
    return next(iter(ids_of(note)), "")


def _cached(file: Path) -> dict[str, _Card]:
    stored = load_json(file)
    with suppress(TypeError, KeyError, ValueError, AttributeError):
        if stored["format"] == _CACHE_FORMAT:
            cards = stored["cards"].items()
            return {path: _Card(Stamp(*at), tuple(ids), *due) for path, (at, ids, *due) in cards}
    return {}
