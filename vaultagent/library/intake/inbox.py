"""Bring the queue in line with what the inbox holds now."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath

from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Message
from vaultagent.library.captures.capture import Capture, Captures, InboxFile, captures_of
from vaultagent.library.intake.queue import Queue
from vaultagent.library.intake.returned_files import Processed
from vaultagent.library.intake.submit import Intake
from vaultagent.library.intake.taken import Taken, read_taken, write_taken
from vaultagent.library.notes import own_properties, your_note
from vaultagent.library.notes.catalog import Catalog, ids_of
from vaultagent.sources.formats import web_page
from vaultagent.sources.media import captions
from vaultagent.sources.media.reader import caption_files, recording_of
from vaultagent.sources.registry import format_of_file
from vaultagent.vault import names
from vaultagent.vault.disk.copy_names import originals_of
from vaultagent.vault.disk.listing import Listing, Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.handled import Handled
from vaultagent.vault.places import Places
from vaultagent.vault.watcher import SETTLE_SECONDS, SettleTimer
from vaultagent.vault.writer import Writer

QUIET_SECONDS = 600
_OWN = "+own_"  # in a mark, before the marks of the owner's properties
_MESSAGE = "message"  # in place of a source's id


@dataclass
class InboxScan:
    """What one look at the inbox found."""

    changed: bool = False
    next_look: float | None = None  # in seconds, if a file is waiting out a quiet period
    settling: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    problems: dict[str, Message] = field(default_factory=dict)

    def look_again_in(self, seconds: float) -> None:
        self.next_look = seconds if self.next_look is None else min(self.next_look, seconds)


@dataclass
class Inbox:
    _vault: Vault
    _writer: Writer
    _queue: Queue
    _catalog: Catalog
    _intake: Intake
    _handled: Handled
    _clock: Clock
    _hear: Callable[[str, str, datetime], None]  # tells the agent a message, its id and its time
    _recover: Callable[[str, str], None]  # gets a message whose answer a restore lost, and its id

    def __post_init__(self) -> None:
        self._settle_timer = SettleTimer(self._clock)
        self._read: dict[str, tuple[Stamp, InboxFile]] = {}
        self._unjudged: set[str] = set()  # read, and not yet compared with what came before
        self._typed: set[str] = set()  # files that were seen to change, so were not copied in
        self._doubted: set[str] = set()  # messages that may have come back, or be said again
        self._remarks: dict[str, Message] = {}  # why nothing was done for a file

    def look(self) -> InboxScan:
        """What is wrong in the inbox. Changes nothing."""
        listing = self._listing()
        result = InboxScan(conflicts=listing.conflicts, problems=dict(listing.unavailable))
        self._read_files(listing, listing.files, result)
        return result

    def sync(self, wait_for_quiet: bool = True, only: Collection[str] | None = None) -> InboxScan:
        """Take in what has settled and put away what has gone quiet.

        Files named in `only` are taken at once, and left in the inbox.
        """
        listing = self._listing()
        result = InboxScan(conflicts=listing.conflicts, problems=dict(listing.unavailable))
        result.changed = self._settle_timer.observe(listing.files)
        settled = []
        for path in sorted(listing.files, key=lambda path: path.rpartition(".")):  # X, then X 2
            wait = SETTLE_SECONDS - self._settle_timer.seconds(path) if wait_for_quiet else 0
            if path in only if only is not None else wait <= 0:
                settled.append(path)
            else:
                result.settling.append(path)
                result.look_again_in(wait)
        dropped = self._read_files(listing, settled, result)
        with self._writer.turn():
            self._handled.notice_restore()
            processed = Processed(self._vault, self._catalog)
            taken = read_taken(self._vault)
            if not all(_is_taken(dropped[path], taken.get(path, {})) for path in dropped):
                self._catalog.refresh()
            self._queue.scan()
            gone = [path for path in taken if listing.lacks(path)]
            for path, captures in dropped.items():
                try:
                    if path not in taken and self._return_library_note(path, result):
                        continue
                    self._follow_rename(path, captures, gone, taken)
                    self._recognise(path, processed, taken)
                    self._take(path, captures, taken)
                    if unused := self._unused_words(path, captures):
                        result.problems[path] = unused
                    wait = QUIET_SECONDS - self._settle_timer.seconds(path)
                    used = captures or self._take_message(path, wait_for_quiet, taken, result)
                    if path in self._remarks:
                        result.problems[path] = self._remarks[path]
                    if used and wait_for_quiet and wait > 0:
                        result.look_again_in(wait)
                    elif used and only is None:
                        self._move_to_processed(path, listing.files[path], captures, taken)
                except (Failure, OSError) as error:
                    result.problems[path] = explain(error)
            if not result.settling:  # one of those may be a vanished file under a new name
                for path in gone:
                    self._forget(path, taken)
            write_taken(self._vault, self._writer, taken)
        return result

    def _listing(self) -> Listing:
        inbox = self._vault.inbox
        skip = [self._vault.processed, self._vault.voice]
        listing = self._vault.walk(inbox, skip)
        parts = [folder for path in listing.files for folder in _page_folders(path)]
        return self._vault.walk(inbox, [*skip, *parts]) if parts else listing

    def _read_files(
        self, listing: Listing, paths: Collection[str], result: InboxScan
    ) -> dict[str, Captures]:
        self._read = {path: read for path, read in self._read.items() if path in listing.files}
        self._typed &= listing.files.keys()
        self._unjudged &= listing.files.keys()
        self._doubted &= listing.files.keys()
        self._remarks = {path: why for path, why in self._remarks.items() if path in listing.files}
        found = {}
        for path in paths:
            stamp = listing.files[path]
            if path not in self._read or self._read[path][0] != stamp:
                if path in self._read:
                    self._typed.add(path)
                self._unjudged.add(path)
                self._doubted.discard(path)
                self._remarks.pop(path, None)
                try:
                    private = self._vault.privacy.is_private(path)
                    self._read[path] = (stamp, captures_of(self._vault.root / path, path, private))
                except NeedsOwner as failure:
                    self._read[path] = (stamp, InboxFile(problem=failure.message))
                except FileNotFoundError:
                    continue
                except OSError as error:  # not remembered: a change of mode leaves the stamp alone
                    result.problems[path] = Message("file.unreadable", reason=error.strerror)
                    continue
            dropped, file = self._read[path][1], self._vault.root / path
            if dropped.problem:
                result.problems[path] = dropped.problem
            elif path.lower().endswith(captions.SUFFIXES) and not recording_of(file):
                result.problems[path] = Message("file.captions_alone")
            if dropped.captures or not dropped.problem:
                found[path] = dropped.captures
        return found

    def _return_library_note(self, path: str, result: InboxScan) -> bool:
        """Whether the file is a Library note. If so it goes back, unless a copy or private."""
        vault, stamp = self._vault, self._read[path][0]
        note = vault.read(path) if path in self._unjudged and path.lower().endswith(".md") else None
        if note is None or not note.get("agent_kind"):
            return False
        if vault.privacy.is_private(path):
            result.problems[path] = Message("twice.library_note")
            return True
        self._catalog.refresh()
        folder = vault.processed if self._catalog.find(*ids_of(note)) else vault.library
        target = free_path(vault, f"{folder}/{PurePosixPath(path).name}")
        if self._writer.move(path, target, stamp, "inbox"):
            self._catalog.refresh()
        return True

    def _recognise(self, path: str, processed: Processed, taken: Taken) -> None:
        """A file that was processed before counts as taken, so that it is only put away."""
        stamp, dropped = self._read[path]
        new = path in self._unjudged and not taken.get(path)
        asks = dropped.captures or dropped.message
        if new and asks and processed.has_taken(path, stamp, dropped.captures):
            taken[path] = _marks_of(dropped)
            if not all(self._catalog.find(capture.id) for capture in dropped.captures):
                self._remarks[path] = Message("twice.processed")
        elif new and dropped.message and self._is_in_doubt(path, processed):
            self._doubted.add(path)
            self._remarks[path] = Message("twice.in_doubt")
        self._unjudged.discard(path)

    def _is_in_doubt(self, path: str, processed: Processed) -> bool:
        """A processed message with a new time may be a copy or a repeat. Only the owner knows."""
        stamp, dropped = self._read[path]
        if path in self._typed or not processed.has_namesake(path, stamp):
            return False
        back = self._handled.returned(_MESSAGE, path, dropped.message, stamp)
        return not (back and (back.certain or self._handled.is_undone(back.deed)))

    def _follow_rename(self, path: str, captures: Captures, gone: list[str], taken: Taken) -> None:
        if path in taken:
            return
        said = self._read[path][1].message
        for old in gone:
            marks = taken.get(old, {})
            if marks.get(_MESSAGE) == _message_mark(said) or any(c.id in marks for c in captures):
                taken[path] = taken.pop(old)
                for capture in captures:
                    self._intake.relocate(capture.id, old, path)
                return

    def _take(self, path: str, captures: Captures, taken: Taken) -> None:
        marks = taken.setdefault(path, {})
        for capture in captures:
            mark, _, own = _mark(capture).partition(_OWN)
            old_mark, _, old_own = marks.get(capture.id, "").partition(_OWN)
            old_words, *old_extras = old_mark.split("+")
            private = capture.private or self._vault.privacy.is_private(path)
            if old_mark and old_mark != mark and not capture.file:
                said = [one.get(capture.id, "").partition("+")[0] for one in taken.values()]
                replacing = old_words if said.count(old_words) == 1 else ""
                self._intake.put_words(capture.id, capture.words, replacing, private)
            if old_mark and old_own != own:
                self._intake.put_properties(capture, old_own.split("_"), private)
            asks_more = capture.file or set(capture.extras) - set(old_extras)
            if not old_mark or (old_mark != mark and asks_more):
                self._intake.submit_locked(capture, private)
            marks[capture.id] = _mark(capture)
        # A link that has left the note was half typed, if it then fails. Until then it may run.
        for source_id in marks.keys() - {capture.id for capture in captures} - {_MESSAGE}:
            entry = self._queue.find(source_id)
            if entry and not entry.stuck and entry.file != path:
                continue
            del marks[source_id]
            if entry and not any(source_id in others for others in taken.values()):
                self._queue.remove(entry)

    def _take_message(
        self, path: str, wait_for_quiet: bool, taken: Taken, result: InboxScan
    ) -> bool:
        """Whether the file's message has been passed on. What is typed later is a new message."""
        stamp, dropped = self._read[path]
        text, marks = dropped.message, taken[path]
        if not text or path in self._doubted or self._vault.privacy.is_private(path):
            return False
        wait = self._vault.settings.quiet_seconds - self._settle_timer.seconds(path)
        if marks.get(_MESSAGE) == (mark := _message_mark(text)):
            if not self._handled.returned(_MESSAGE, path, text, stamp):  # a kill came in between
                self._record_heard(path, text, stamp)
            return True
        if wait_for_quiet and wait > 0:
            result.look_again_in(wait)
            return False
        length, _, heard = marks.get(_MESSAGE, "0:").partition(":")
        new = text[int(length) :] if digest(text[: int(length)]) == heard else text
        is_repeat = self._is_repeat(path, text, new.strip(), stamp)
        marks[_MESSAGE] = mark
        if not is_repeat:
            sent = datetime.fromtimestamp(stamp.mtime_ns / 1e9, UTC)
            self._hear(new.strip(), _message_key(path, text, stamp), sent)
            # Intake.md first: after a kill, a message that only Handled knew would seem a repeat.
            write_taken(self._vault, self._writer, taken)
            self._record_heard(path, text, stamp)
        return True

    def _is_repeat(self, path: str, text: str, new: str, stamp: Stamp) -> bool:
        """The same words are a new message under another name, or if they were typed here."""
        back = self._handled.returned(_MESSAGE, path, text, stamp)
        if not back or not (back.certain or (back.same_day and path not in self._typed)):
            return False
        if back.restored and not self._handled.is_undone(back.deed):
            self._recover(new, back.deed.detail)
        self._handled.confirm(_MESSAGE, path, text, stamp)
        time = f"{self._handled.wall(back.deed.time):%Y-%m-%d %H:%M}"
        self._remarks[path] = Message("twice.answered", time=time)
        return True

    def _record_heard(self, path: str, text: str, stamp: Stamp) -> None:
        # A copy may have come before its original.
        originals = [one.path for one in originals_of(path) if one.strength != "possible"]
        for name in (path, *originals[:1]):
            self._handled.take(_MESSAGE, name, text, stamp, _message_key(path, text, stamp))

    def _unused_words(self, file: str, captures: Captures) -> Message | None:
        for capture in captures:
            path = self._catalog.find(capture.id) if capture.words else None
            if path and not self._intake.own_note(capture.id):
                why = "note.words_unused"
            elif path and (capture.private or self._vault.privacy.is_private(file)):
                why = "" if self._intake.is_private(capture.id) else "note.words_private"
            else:
                continue
            if why and (note := self._vault.read(path)) and capture.words not in note.body:
                return Message(why, path=path)
        return None

    def _forget(self, path: str, taken: Taken) -> None:
        """Forget a file that the owner removed. Its links stay queued, but not the file itself."""
        for source_id in taken.pop(path, {}):
            if (entry := self._queue.find(source_id)) and entry.file == path:
                copies = (other for other, marks in taken.items() if source_id in marks)
                if twin := next(copies, None):
                    self._queue.relocate(entry, twin)
                else:
                    self._queue.remove(entry)

    def _move_to_processed(self, path: str, stamp: Stamp, captures: Captures, taken: Taken) -> None:
        whole = next((capture for capture in captures if capture.file), None)
        entry = self._queue.find(whole.id) if whole else None
        awaits_removed_link = len(taken[path].keys() - {_MESSAGE}) > len(captures)
        if (entry and entry.status != "failed") or awaits_removed_link:
            return
        inner = PurePosixPath(path).relative_to(self._vault.inbox)
        target = free_path(self._vault, f"{self._vault.processed}/{inner}")
        # Pointers and parts go first. If the move is then cut short, the next round repeats it.
        if whole:
            self._intake.relocate(whole.id, path, target)
        if self._vault.stamp(path) == stamp:
            self._move_companions(path, target)
        if self._writer.move(path, target, stamp, "inbox"):
            del taken[path]

    def _move_companions(self, path: str, target: str) -> None:
        old, new = PurePosixPath(path), PurePosixPath(target)
        folders = [self._vault.root / folder for folder in _page_folders(path)]
        for file in [*caption_files(self._vault.root / path), *folders]:
            beside = str(old.with_name(file.name))
            renamed = str(new.with_name(new.stem + file.name.removeprefix(old.stem)))
            if (stamp := self._vault.stamp(beside)) and not names.is_conflict_copy(file.name):
                self._writer.move(beside, renamed, stamp, "inbox")


def free_path(vault: Places, wanted: str) -> str:
    path = PurePosixPath(wanted)
    used = vault.names_in(str(path.parent))
    free = (s for s in names.numbered(path.stem) if names.name_key(s + path.suffix) not in used)
    return str(path.with_name(next(free) + path.suffix))


def _page_folders(path: str) -> list[str]:
    """Where a browser puts the pictures and frames of a page that it saves."""
    stem = path.rpartition(".")[0]
    return [f"{stem}_files", f"{stem}_archivos"] if format_of_file(path) is web_page.FORMAT else []


def _mark(capture: Capture) -> str:
    """A clipping's mark differs from a bare link's, so a link that becomes one is sent again."""
    words = f"0:file{capture.version}" if capture.file else your_note.mark_of(capture.words)
    own = "_".join(own_properties.marks_of(capture.properties))
    return "+".join([words, *capture.extras]) + (_OWN + own if own else "")


def _message_key(path: str, text: str, stamp: Stamp) -> str:
    return digest(path, text, str(stamp.mtime_ns))


def _message_mark(text: str) -> str:
    return f"{len(text)}:{digest(text)}"


def _marks_of(dropped: InboxFile) -> dict[str, str]:
    """The marks of a file from which everything has been taken."""
    marks = {capture.id: _mark(capture) for capture in dropped.captures}
    return marks | ({_MESSAGE: _message_mark(dropped.message)} if dropped.message else {})


def _is_taken(captures: Captures, marks: dict[str, str]) -> bool:
    return all(marks.get(capture.id) == _mark(capture) for capture in captures)
