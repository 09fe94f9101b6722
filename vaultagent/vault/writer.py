"""The one way in which the vault changes.

Each change goes: temporary file, fsync, a last check that the target is as it was read, rename,
journal entry. docs/faults.md has the races with an editor that are left.
"""

import errno
import hashlib
import io
import os
import secrets
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from filelock import FileLock

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.text import encoding
from vaultagent.vault import names
from vaultagent.vault.disk import swap, symlinks
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.history import changes as line_changes
from vaultagent.vault.history.undo_log import BLOCK_IDS, Action, UndoLog
from vaultagent.vault.layout import AGENT, HOME, LIVE, SETTINGS, SOURCES
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read
from vaultagent.vault.renames import Renames

Edit = Callable[[Note], str]  # from a note as it is now to its new text
_Texts = tuple[str, str]  # a note before a change and after it

_TEMPORARY = ".vaultagent-"
_ABANDONED_SECONDS = 3600
_EDIT_TRIES = 8
_RETRY_SECONDS, _SAVING_SECONDS = 0.02, 0.25
_KEPT_BYTES = 1_000_000
# Temporary files whose drive went away in the middle of a write. A later write removes them.
_UNREMOVED: set[Path] = set()
_WORK: ContextVar[tuple[str, str] | None] = ContextVar("work", default=None)


class Writer:
    def __init__(self, vault: Vault, journal: UndoLog, lock_file: Path) -> None:
        self._vault = vault
        self.journal = journal
        self.renames = Renames(vault, lock_file.with_name("folders.json"))
        self._threads = threading.RLock()
        self._processes = FileLock(lock_file, thread_local=False)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep this agent's other threads and commands out, across a read and several writes."""
        with self._threads, self._processes.acquire(poll_interval=0.005):
            yield

    @contextmanager
    def working_on(self, kind: str, job: str) -> Iterator[None]:
        """All that this thread writes meanwhile is one job, which can be undone as one."""
        token = _WORK.set((kind, job))
        try:
            with sources_read.begun(job):
                yield
        finally:
            _WORK.reset(token)

    def make_folder(self, path: str) -> None:
        if path == AGENT:  # by which a vault is known to be there, so `init` makes it first
            self._target(path).mkdir(parents=True, exist_ok=True)
        else:
            self._make_inside(self._target(path))

    def create(self, path: str, content: str | bytes | Path, job: str) -> bool:
        """Write a new file, or copy one in. False if the name is taken."""
        target = self._target(path)
        if os.path.lexists(target):
            return False
        if isinstance(content, str):
            self.list_sources(sources_read.lines_for(path, "", content))
        self._make_inside(target.parent)
        with _staged(target, content) as (temporary, sha256), self.turn():
            if not _rename_if_free(temporary, target):
                return False
            texts = ("", content) if isinstance(content, str) and _WORK.get() else None
            self._record(job, "create", path, texts, after_sha256=sha256)
        return True

    def create_numbered(
        self,
        wanted: str,
        content: str | Path,
        job: str,
        is_taken: Callable[[str], object] = lambda stem: False,
        is_own: Callable[[str], object] = lambda path: False,
    ) -> str:
        """Create a file under the first free name, and return its path.

        `is_taken` refuses more names. `is_own` finds the file that an earlier attempt has made.
        """
        first = PurePosixPath(wanted)
        stems = (stem for stem in names.numbered(first.stem) if not is_taken(stem))
        paths = (str(first.with_stem(stem)) for stem in stems)
        return next(path for path in paths if self.create(path, content, job) or is_own(path))

    def put(self, path: str, text: str, job: str) -> None:
        """Create or replace a note that is the agent's alone."""
        self.create_or_edit(path, text, lambda _: text, job)

    def create_or_edit(self, path: str, first: str, change: Edit, job: str) -> None:
        """Create a note with the text `first`, or apply `change` if the note exists."""
        if not self.create(path, first, job):
            self.edit(path, change, job)

    def edit(self, path: str, change: Edit, job: str, approved: bool = False) -> bool:
        """Apply `change` to the note as it is now, and again if someone saves meanwhile.

        False if the note is gone or `change` left it as it was. Only a change that the owner has
        `approved` may be outside the agent's folders.
        """
        return self._edit(self._target(path, existing=True, approved=approved), path, change, job)

    def add_block_ids(self, path: str, change: Edit) -> None:
        """An edit that belongs to no job, since other notes may come to link to those ids."""
        token = _WORK.set(None)
        try:
            self.edit(path, change, BLOCK_IDS)
        finally:
            _WORK.reset(token)

    def set_settings(self, changes: properties.Changes) -> None:
        """Change Settings.md, which only `setup` may do, with the values that the owner gives."""
        target = self._target(SETTINGS).resolve()
        self._edit(target, SETTINGS, lambda note: properties.splice(note.text, changes), "setup")

    def edit_moved_home(self, folder: str, change: Edit) -> None:
        """Edit Home.md after Agent/ has become `folder`, which stops every other write."""
        path = folder + HOME.removeprefix(AGENT)
        self._edit(self._vault.root / path, path, change, "home")

    def _edit(self, target: Path, path: str, change: Edit, job: str) -> bool:
        with self.turn():
            first = self._vault.stamp(path)
            for tries in range(_EDIT_TRIES):
                time.sleep(tries * _RETRY_SECONDS)
                stamp, note = self._vault.stamp(path), self._vault.read(path)
                if note is None or (text := change(note)) == note.text:
                    return False
                self.list_sources(sources_read.lines_for(path, note.text, text))
                if not note.raw:  # an editor that saves in place empties the file first
                    time.sleep(_SAVING_SECONDS)
                raw = encoding.encode_like(note.raw, text)
                with _staged(target, raw) as (temporary, sha256):
                    _copy_permissions(target, temporary)
                    if (self._vault.read(path), self._vault.stamp(path)) != (note, stamp):
                        continue
                    only_held = tries == _EDIT_TRIES - 1 and stamp == first
                    if not swap.replace_unless_changed(temporary, target, note.raw, only_held):
                        continue
                _sync_folder(target.parent)
                details: dict[str, Any] = {"before_sha256": note.sha256, "after_sha256": sha256}
                if job == BLOCK_IDS:  # no word has changed, so none is kept
                    self._record(job, "edit", path, **details)
                    return True
                if raw.startswith(note.raw):
                    details["before_size"] = len(note.raw)
                else:
                    details["before"] = note.raw
                self._record(job, "edit", path, (note.text, text), **details)
                return True
        raise TryLater(Message("note.busy", path=path))

    def list_sources(self, lines: list[str]) -> None:
        """Add to today's list of what was made from which notes, before it is written."""
        if not lines:
            return
        path, text = f"{SOURCES}/{self.journal.today}.md", "\n".join(lines) + "\n"
        with self.turn():
            if not self.create(path, text, "sources"):
                self.edit(path, lambda note: f"{note.text.rstrip()}\n{text}".lstrip(), "sources")

    def set_properties(self, path: str, changes: properties.Changes, job: str) -> bool:
        return self.edit(path, lambda note: properties.splice(note.text, changes), job)

    def move(self, path: str, to: str, stamp: Stamp, job: str) -> bool:
        """Move a file. False if it has changed or the new name is taken."""
        source, target = self._target(path, existing=True), self._target(to)
        self._make_inside(target.parent)
        with self.turn():
            if self._vault.stamp(path) != stamp or os.path.lexists(target):
                return False
            source.rename(target)
            self._record(job, "move", path, to=to)
        return True

    def delete(self, note: Note, job: str) -> bool:
        """Delete a note. False if it has changed since it was read."""
        target = self._target(note.path, existing=True)
        with self.turn():
            if self._vault.read(note.path) != note:
                return False
            target.unlink()
            path, texts = note.path, (note.text, "")
            self._record(job, "delete", path, texts, before=note.raw, before_sha256=note.sha256)
        return True

    def discard(self, path: str, job: str) -> None:
        """Delete a file that the caller has just checked. It may be too large to be kept."""
        target = self._target(path, existing=True)
        with self.turn():
            small = target.stat().st_size < _KEPT_BYTES
            before = target.read_bytes() if small else None
            target.unlink()
            self._record(job, "delete", path, before=before)

    def signal(self, text: str | None) -> None:
        """Replace or remove the live file. It is stale in seconds: no fsync, and no journal."""
        target = self._target(LIVE)
        if text is None:
            target.unlink(missing_ok=True)
            return
        temporary = target.with_name(f"{target.name}.tmp")
        temporary.unlink(missing_ok=True)
        with temporary.open("x", encoding="utf-8") as stream:
            stream.write(text)
        temporary.replace(target)

    def wrote(self, note: Note) -> bool:
        """Whether these very bytes are the agent's, as far as the journal goes back."""
        return self.journal.knows(note.sha256)

    def sweep(self) -> None:
        """Remove the temporary files that a crash left behind."""
        for folder in self._folders():
            with suppress(OSError), self.turn():
                swap.put_back_backups(self._vault.root / folder)
            _remove_abandoned((self._vault.root / folder).rglob(f"{_TEMPORARY}*.tmp"))

    def sweep_beside(self, path: str) -> None:
        """Remove the leftover temporary files beside one note, which may be the owner's."""
        folder = (self._vault.root / path).parent
        _remove_abandoned(folder.glob(f"{_TEMPORARY}*.tmp"))
        with suppress(OSError), self.turn():
            swap.put_back_backups(folder)

    def _record(
        self, job: str, action: Action, path: str, texts: _Texts | None = None, **details: Any
    ) -> None:
        """Enter a change in the journal."""
        if texts and not line_changes.is_bookkeeping(path):
            details["hunks"] = line_changes.between(*texts)
        kind, job = _WORK.get() or ("", job)
        self.journal.record(job, action, path, kind=kind, **details)

    def _make_inside(self, folder: Path) -> None:
        """Make a folder and those above it, but never the vault or Agent/.

        If the drive has just gone away, they would be a blank vault in the real one's place.
        """
        root = self._vault.root
        missing = takewhile(lambda one: not one.is_dir(), (folder, *folder.parents))
        for one in reversed(list(missing)):
            if one in (root / AGENT, root, *root.parents):
                raise TryLater(Message("vault.missing", path=root))
            self._vault.require()
            one.mkdir(exist_ok=True)

    def _folders(self) -> tuple[str, ...]:
        return AGENT, self._vault.inbox, self._vault.library, self._vault.plugin

    def _target(self, path: str, existing: bool = False, approved: bool = False) -> Path:
        if path != AGENT:
            self._vault.require()
        root = self._vault.root
        folder = next((own for own in self._folders() if names.within(path, own)), None)
        if folder and not (root / folder).is_dir():
            self.renames.require(folder)  # or a blank twin would be made
        place = symlinks.real(root / path)
        if approved:
            allowed = not symlinks.passes_loop(root, path)
        else:  # the folder itself may be a link that the owner made, but nothing may lead out of it
            allowed = folder is not None and place.is_relative_to(symlinks.real(root / folder))
        settings = symlinks.real(root / SETTINGS)
        is_settings = names.name_key(str(place)) == names.name_key(str(settings))
        escapes = ".." in path.split("/") or not (root / path).is_relative_to(root)
        if not allowed or escapes or (existing and (is_settings or (root / path).is_symlink())):
            raise NeedsOwner(Message("note.off_limits", path=path))
        return root / path


@contextmanager
def _staged(target: Path, content: str | bytes | Path) -> Iterator[tuple[Path, str]]:
    """A synced temporary file beside the target, and its hash. Its mode follows the umask."""
    temporary = target.with_name(f"{_TEMPORARY}{os.getpid()}-{secrets.token_hex(6)}.tmp")
    sha256 = hashlib.sha256()
    try:
        with _opened(content) as source, temporary.open("xb") as stream:
            while piece := source.read(1 << 20):
                sha256.update(piece)
                stream.write(piece)
            stream.flush()
            os.fsync(stream.fileno())
        yield temporary, sha256.hexdigest()
    except OSError as error:
        if error.filename in (None, str(temporary)):  # a name that means nothing to the owner
            error.filename = str(target)
        raise
    finally:
        _UNREMOVED.add(temporary)
        for file in _UNREMOVED.copy():
            if file.parent.is_dir():
                _UNREMOVED.discard(file)
                with suppress(OSError):
                    file.unlink()


def _remove_abandoned(temporaries: Iterator[Path]) -> None:
    for file in temporaries:
        with suppress(OSError):
            if _is_abandoned(file):
                file.unlink()


def _is_abandoned(temporary: Path) -> bool:
    import psutil

    maker = temporary.name.removeprefix(_TEMPORARY).partition("-")[0]
    ended = maker.isdecimal() and not psutil.pid_exists(int(maker[:9]))
    return ended or time.time() - temporary.stat().st_mtime > _ABANDONED_SECONDS


def _opened(content: str | bytes | Path) -> BinaryIO:
    if isinstance(content, Path):
        return content.open("rb")
    return io.BytesIO(content.encode(errors="replace") if isinstance(content, str) else content)


def _rename_if_free(temporary: Path, target: Path) -> bool:
    try:
        os.link(temporary, target)  # unlike a rename, a link never replaces
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        if os.path.lexists(target):  # FAT and some network drives have no hard links
            return False
        temporary.rename(target)
    _sync_folder(target.parent)
    return True


def _copy_permissions(original: Path, temporary: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):
        status = original.stat()
        temporary.chmod(stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            os.chown(temporary, status.st_uid, status.st_gid)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some mounts cannot open or sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
