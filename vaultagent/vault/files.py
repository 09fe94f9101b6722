"""Reading a vault. Paths are relative to its root, with forward slashes, as spelled on disk."""

import difflib
import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from vaultagent.core.errors import Failure, TryLater
from vaultagent.core.settings import Settings
from vaultagent.core.wording import Message
from vaultagent.vault import names
from vaultagent.vault.disk import cloud, symlinks
from vaultagent.vault.disk.listing import Listing, Stamp, list_files
from vaultagent.vault.layout import (
    AGENDA,
    AGENT,
    ARCHIVE,
    COMPOSED,
    CONCEPTS,
    CONVERSATIONS,
    EPISODES,
    FORGOTTEN,
    IDENTITY,
    IMPORTED,
    KNOWLEDGE,
    LESSONS,
    LOG,
    NOTES,
    READING,
    RECORDS,
    REPORTS,
    SOURCES,
    TASKS,
    WORKING,
)
from vaultagent.vault.names import is_within
from vaultagent.vault.note import Note, read_note
from vaultagent.vault.privacy import derived, forgotten
from vaultagent.vault.privacy.private_folders import PrivateFolders, Resolved

_CONFIG = ".obsidian"
_MADE_WHEN_NEEDED = (
    *(*RECORDS, *COMPOSED, ARCHIVE, CONCEPTS, EPISODES, IMPORTED, LESSONS, LOG),
    *(READING, REPORTS, SOURCES, WORKING),
)
_VIEW_SUFFIXES = (".canvas", ".html")


class Vault:
    def __init__(
        self, root: Path, settings: Callable[[], Settings] = Settings, state: Path | None = None
    ) -> None:
        """`state` is a folder outside the vault, in which it keeps track of private folders."""
        self.root = root
        self._settings = settings
        self._private_folders = PrivateFolders(root, state / "private.json" if state else None)
        self._source_lists = derived.SourceLists(root, SOURCES, CONVERSATIONS)
        self._marks: dict[str, tuple[Stamp, bool, str]] = {}
        self._forgotten: tuple[Stamp | None, frozenset[str]] = (None, frozenset())
        self._found_private: frozenset[str] = frozenset()
        self._found_names: frozenset[str] = frozenset()

    @property
    def settings(self) -> Settings:
        return self._settings()

    @property
    def inbox(self) -> str:
        return symlinks.listed_path(self.root, self.settings.inbox_folder)

    @property
    def processed(self) -> str:
        return f"{self.inbox}/Processed"

    @property
    def voice(self) -> str:
        return f"{self.inbox}/Voice"

    @property
    def spoken(self) -> str:
        """Where the recordings of messages are kept."""
        return f"{self.processed}/Voice"

    @property
    def library(self) -> str:
        return symlinks.listed_path(self.root, self.settings.library_folder)

    @property
    def attachments(self) -> str:
        return f"{self.library}/Attachments"

    @property
    def config_folder(self) -> str:
        """Obsidian's own, which its owner may have given another name."""
        if (self.root / _CONFIG).is_dir():
            return _CONFIG
        others = (file.parent for file in sorted(self.root.glob(".*/app.json")))
        return next((one.name for one in others if (one / "appearance.json").exists()), _CONFIG)

    @property
    def plugin(self) -> str:
        return f"{self.config_folder}/plugins/vaultagent"

    @property
    def private_entries(self) -> Resolved:
        """What the setting `private_folders` leads to."""
        return self._private_folders.resolve(
            self.settings.private_folders,
            lambda: (*_MADE_WHEN_NEEDED, self.spoken, *self._work_folders),
        )

    @property
    def private_folders(self) -> list[str]:
        """What is dropped in a private part of the inbox stays private once it is put away.

        An entry that leads nowhere may be a misspelling of one of the agent's folders.
        """
        entries = self.private_entries
        if not entries.paths:
            return []
        named = [*entries.paths, *(one for entry in entries.unknown for one in self._like(entry))]
        depth = self.inbox.count("/") + 1
        inner = (one.split("/")[depth:] for one in named if names.within(one, self.inbox))
        return [*named, *("/".join([self.processed, *parts]) for parts in inner)]

    @property
    def privacy_faults(self) -> list[Message]:
        """Why the owner's notes are all being kept back, if they are."""
        return [Message("privacy.unknown", entry=one) for one in self.private_entries.unknown]

    @property
    def _work_folders(self) -> tuple[str, ...]:
        return self.inbox, self.processed, self.voice, self.library, self.attachments

    def _like(self, entry: str) -> list[str]:
        own = {names.name_key(one): one for one in (*self._work_folders, *_MADE_WHEN_NEEDED)}
        own |= {names.name_key(one): one for one in (AGENT, IDENTITY, KNOWLEDGE, AGENDA, TASKS)}
        return [own[one] for one in difflib.get_close_matches(names.name_key(entry), own, 1, 0.8)]

    def require(self) -> None:
        """An unmounted drive can leave an empty folder behind, so the root alone proves nothing."""
        if not (self.root / AGENT).is_dir():
            raise TryLater(Message("vault.missing", path=self.root))

    def is_private(self, path: str) -> bool:
        """By its place alone. While an entry leads nowhere, any folder of the owner's may be it."""
        if path and self.private_entries.unknown and not self._is_agents_place(path):
            return True
        return any(names.within(path, folder) for folder in self.private_folders)

    def _is_agents_place(self, path: str) -> bool:
        plain = {names.name_key(one) for one in (*self._work_folders, self.spoken)}
        if {names.name_key(path), names.name_key(path.rpartition("/")[0])} & plain:
            return True
        return is_within(path, (AGENT, self.attachments))

    def leads_into_private(self, file: Path) -> bool:
        """For a file that may be reached by another name, through a symbolic link."""
        places = self.private_entries.real_places
        return bool(places) and any(map(file.resolve().is_relative_to, places))

    def found_private(self, paths: Collection[str]) -> None:
        """The index tells which notes are private. Only it sees what ties one to another."""
        self._found_private = frozenset(map(names.name_key, paths))
        self._found_names = frozenset(map(derived.note_name, paths))

    def is_withheld(self, note: Note) -> bool:
        """Whether it must reach no model and no chat. Neither may what is made from such a note."""
        if self._is_private_file(note.path) or note.is_marked_private:
            return True
        if self.leads_into_private(self.root / note.path):
            return True
        stem, dot, suffix = note.path.rpartition(".")
        if f"{dot}{suffix}".lower() in _VIEW_SUFFIXES:
            return self._links_to_private(stem)
        if note.original and self._links_to_private(note.original):
            return True
        return self._is_made_from_private(note)

    def require_sources(self, note: Note) -> None:
        """Raises while one is in iCloud, which `keeps_back` has to take for a private one."""
        is_private = partial(self._links_to_private, wait=True)
        tracer = derived.Tracer(self._source_lists.read(), is_private)
        tracer.drew_on_private(derived.note_name(note.path))

    def shared(self, note: Note | None) -> Note | None:
        """A note as a model or a chat may see it, if they may see any of it."""
        if note is None or self.is_withheld(note):
            return None
        if forgotten.mark_of(forgotten.name_of(note.path)) in self.forgotten_marks():
            return None
        if names.within(note.path, AGENT):
            note = note.with_text(self._tracer().without_private(note.text))
        return self.without_forgotten(note)

    def forgotten_marks(self) -> frozenset[str]:
        if (stamp := self.stamp(FORGOTTEN)) != self._forgotten[0]:
            listed = self.read(FORGOTTEN)
            self._forgotten = (stamp, forgotten.marks_in(listed.text if listed else ""))
        return self._forgotten[1]

    def without_forgotten(self, note: Note) -> Note:
        marks = self.forgotten_marks()
        return note.with_text(forgotten.without(note.text, marks)) if marks else note

    def _is_made_from_private(self, note: Note) -> bool:
        if is_within(note.path, (NOTES, REPORTS)) and self._tracer().cites_private(note.text):
            return True
        if is_within(note.path, (*COMPOSED, AGENDA, self.inbox)) or note.get("agent_kind"):
            copied = derived.note_name(note.original)
            return self._tracer().drew_on_private(derived.note_name(note.path), copied)
        return False

    def _tracer(self) -> derived.Tracer:
        return derived.Tracer(self._source_lists.read(), self._links_to_private)

    def _is_private_file(self, path: str) -> bool:
        return self.is_private(path) or names.name_key(path) in self._found_private

    def _links_to_private(self, name: str, follow: bool = True, wait: bool = False) -> bool:
        """Obsidian may have shortened the link, or the note may have been moved without it."""
        usable = ".." not in name.split("/") and "\0" not in name and name[:1] != "/"
        for path in (f"{name}.md", name) if usable else ():
            try:
                if stamp := self.stamp(path):
                    marked, original = self._mark_of(path, stamp)
                    if marked or self._is_private_file(path):
                        return True
                    return follow and bool(original) and self._links_to_private(original, False)
            except (OSError, Failure) as error:  # it cannot be told
                if wait and isinstance(error, cloud.InCloud):
                    raise
                return True
        in_folder = any(names.within(name, folder) for folder in self.private_folders)
        return in_folder or derived.note_name(name) in self._found_names

    def _mark_of(self, path: str, stamp: Stamp) -> tuple[bool, str]:
        """Whether the note is marked private, and its original."""
        known = self._marks.get(path)
        if not known or known[0] != stamp:
            is_text = path.lower().endswith((".md", ".markdown", ".txt"))
            note = (self.read(path) if is_text else None) or Note(path, b"")
            known = self._marks[path] = (stamp, note.is_marked_private, note.original)
        return known[1:]

    def stamp(self, path: str) -> Stamp | None:
        try:
            return Stamp.of((self.root / path).stat())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, path: str) -> Note | None:
        """The note, or None if there is no such file."""
        try:
            return read_note(self.root / path, path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def names_in(self, folder: str) -> set[str]:
        """The keys of the names that are taken in a folder."""
        try:
            with os.scandir(self.root / folder) as entries:
                found = [entry.name for entry in entries]
        except FileNotFoundError:
            return set()
        return {names.name_key(names.awaited_name(name) or name) for name in found}

    def walk(self, folder: str = "", skip: Collection[str] = ()) -> Listing:
        inbox = self.inbox  # what is in it gets read and moved, so no link in it is followed
        preferred = (*self.private_entries.paths, inbox, self.library)
        listing = list_files(self.root, folder, skip, preferred, closed=(AGENT, inbox))
        for path in listing.evicted:
            self._ask_for(path, listing)
        return listing

    def _ask_for(self, path: str, listing: Listing) -> None:
        """The inbox and the agent's notes will be needed. Any other file is fetched when read."""
        if names.within(path, self.inbox) and not names.within(path, self.processed):
            if not cloud.arrives(self.root / path):
                listing.files.pop(path, None)
                listing.unavailable[path] = Message("file.in_cloud")
        elif names.within(path, AGENT) and path.endswith(".md"):
            cloud.fetch(self.root / path)
