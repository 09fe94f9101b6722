"""Which notes are private, and what is left of a note for a model or a chat to see."""

import difflib
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message
from vaultagent.vault import layout, names
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.note import TEXT_SUFFIXES, Note
from vaultagent.vault.places import Places
from vaultagent.vault.privacy import derived, forgotten
from vaultagent.vault.privacy.private_folders import PrivateFolders, Resolved

_MEMORY = (layout.CONCEPTS, layout.EPISODES, layout.LESSONS, layout.READING, layout.SOURCES)
_OTHERS = (layout.ARCHIVE, layout.IMPORTED, layout.LOG, layout.REPORTS, layout.WORKING)
_MADE_WHEN_NEEDED = layout.RECORDS + layout.COMPOSED + _MEMORY + _OTHERS
_VIEW_SUFFIXES = (".canvas", ".html")


class Privacy:
    def __init__(
        self, places: Places, read: Callable[[str], Note | None], state: Path | None
    ) -> None:
        """`state` is a folder outside the vault, where renames of private folders are tracked."""
        self._places = places
        self._read = read
        self._folders = PrivateFolders(places.root, state / "private.json" if state else None)
        self._source_lists = derived.SourceLists(places.root)
        self._marks: dict[str, tuple[Stamp, bool, str]] = {}
        self._forgotten: tuple[Stamp | None, frozenset[str]] = (None, frozenset())
        self._found_private: frozenset[str] = frozenset()
        self._found_names: frozenset[str] = frozenset()

    @property
    def entries(self) -> Resolved:
        """What the entries of the setting `private_folders` lead to."""
        return self._folders.resolve(
            self._places.settings.private_folders,
            lambda: (*_MADE_WHEN_NEEDED, self._places.spoken, *self._work_folders),
        )

    @property
    def folders(self) -> list[str]:
        """Every private folder. A private part of the inbox has a private twin in Processed.

        An entry that leads nowhere may be a misspelling of one of the agent's folders.
        """
        entries = self.entries
        if not entries.paths:
            return []
        named = [*entries.paths, *(one for entry in entries.unknown for one in self._like(entry))]
        inbox = self._places.inbox
        depth = inbox.count("/") + 1
        inner = (one.split("/")[depth:] for one in named if names.within(one, inbox))
        return [*named, *("/".join([self._places.processed, *parts]) for parts in inner)]

    @property
    def faults(self) -> list[Message]:
        """Why all of the owner's notes are being withheld, if they are."""
        return [Message("privacy.unknown", entry=one) for one in self.entries.unknown]

    def is_private(self, path: str) -> bool:
        """Judge by the folder alone. While an entry leads nowhere, any of the owner's may be it."""
        if path and self.entries.unknown and not self._is_agents_place(path):
            return True
        return any(names.within(path, folder) for folder in self.folders)

    def found_private(self, paths: Collection[str]) -> None:
        """Take the index's list of private notes. Only the index sees what ties one to another."""
        self._found_private = frozenset(map(names.name_key, paths))
        self._found_names = frozenset(map(derived.note_name, paths))

    def is_withheld(self, note: Note) -> bool:
        """Whether a note is private or made from a private one, and may reach no model or chat."""
        if self._is_private_file(note.path) or note.is_marked_private:
            return True
        if self._is_symlinked_into_private(note.path):
            return True
        stem, dot, suffix = note.path.rpartition(".")
        if f"{dot}{suffix}".lower() in _VIEW_SUFFIXES:
            return self._links_to_private(stem)
        if note.original and self._links_to_private(note.original):
            return True
        return self._is_made_from_private(note)

    def withholds(self, path: str) -> bool:
        """`is_withheld`, for whatever is at this path. Not even its name may then be shown."""
        return self.is_withheld(self._text_at(path))

    def require_sources(self, note: Note) -> None:
        """Raise while a source of the note is in iCloud: `is_withheld` would take it as private."""
        is_private = partial(self._links_to_private, wait=True)
        tracer = derived.Tracer(self._source_lists.read(), is_private)
        tracer.drew_on_private(derived.note_name(note.path))

    def shared(self, note: Note | None) -> Note | None:
        """A note as a model or a chat may see it, if they may see any of it."""
        if note is None or self.is_withheld(note):
            return None
        if forgotten.mark_of(forgotten.name_of(note.path)) in self.forgotten_marks():
            return None
        if names.within(note.path, layout.AGENT):
            note = note.with_text(self._tracer().without_private(note.text))
        is_task = names.within(note.path, layout.TASKS)
        if is_task and self._tracer().drew_on_private(derived.note_name(note.path)):
            note = note.with_text(derived.without_outcomes(note.text))
        return self.without_forgotten(note)

    def forgotten_marks(self) -> frozenset[str]:
        if (stamp := self._places.stamp(layout.FORGOTTEN)) != self._forgotten[0]:
            listed = self._read(layout.FORGOTTEN)
            self._forgotten = (stamp, forgotten.marks_in(listed.text if listed else ""))
        return self._forgotten[1]

    def without_forgotten(self, note: Note) -> Note:
        marks = self.forgotten_marks()
        return note.with_text(forgotten.without(note.text, marks)) if marks else note

    @property
    def _work_folders(self) -> tuple[str, ...]:
        places = self._places
        return places.inbox, places.processed, places.voice, places.library, places.attachments

    def _like(self, entry: str) -> list[str]:
        """The one of the agent's folders whose name is close to the entry, if any is."""
        standing = (layout.AGENT, layout.IDENTITY, layout.KNOWLEDGE, layout.AGENDA, layout.TASKS)
        folders = (*self._work_folders, *_MADE_WHEN_NEEDED, *standing)
        own = {names.name_key(one): one for one in folders}
        return [own[one] for one in difflib.get_close_matches(names.name_key(entry), own, 1, 0.8)]

    def _is_agents_place(self, path: str) -> bool:
        plain = {names.name_key(one) for one in (*self._work_folders, self._places.spoken)}
        if {names.name_key(path), names.name_key(path.rpartition("/")[0])} & plain:
            return True
        return names.is_within(path, (layout.AGENT, self._places.attachments))

    def _is_symlinked_into_private(self, path: str) -> bool:
        real = self.entries.real_places
        return bool(real) and any(map((self._places.root / path).resolve().is_relative_to, real))

    def _is_made_from_private(self, note: Note) -> bool:
        citing = names.is_within(note.path, (layout.NOTES, layout.REPORTS))
        if citing and self._tracer().cites_private(note.text):
            return True
        listed = (*layout.COMPOSED, layout.AGENDA, self._places.inbox)
        if names.is_within(note.path, listed) or note.get("agent_kind"):
            copied = derived.note_name(note.original)
            return self._tracer().drew_on_private(derived.note_name(note.path), copied)
        return False

    def _text_at(self, path: str) -> Note:
        """Empty for a file that is missing or is not text."""
        is_text = path.lower().endswith(TEXT_SUFFIXES)
        return (self._read(path) if is_text else None) or Note(path, b"")

    def _tracer(self) -> derived.Tracer:
        return derived.Tracer(self._source_lists.read(), self._links_to_private)

    def _is_private_file(self, path: str) -> bool:
        return self.is_private(path) or names.name_key(path) in self._found_private

    def _links_to_private(self, name: str, follow: bool = True, wait: bool = False) -> bool:
        """`name` is from a link, which Obsidian may have shortened or a move may have broken."""
        usable = ".." not in name.split("/") and "\0" not in name and name[:1] != "/"
        for path in (f"{name}.md", name) if usable else ():
            try:
                if stamp := self._places.stamp(path):
                    marked, original = self._mark_of(path, stamp)
                    if marked or self._is_private_file(path):
                        return True
                    return follow and bool(original) and self._links_to_private(original, False)
            except (OSError, Failure) as error:  # a note that cannot be read may be private
                if wait and isinstance(error, cloud.InCloud):
                    raise
                return True
        in_folder = any(names.within(name, folder) for folder in self.folders)
        return in_folder or derived.note_name(name) in self._found_names

    def _mark_of(self, path: str, stamp: Stamp) -> tuple[bool, str]:
        """Whether the note is marked private, and its original."""
        known = self._marks.get(path)
        if not known or known[0] != stamp:
            note = self._text_at(path)
            known = self._marks[path] = (stamp, note.is_marked_private, note.original)
        return known[1:]
