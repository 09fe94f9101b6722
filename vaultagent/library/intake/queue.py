"""Agent/Queue: one note for each source that is pending or has failed."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote, urlsplit

from vaultagent.core import backoff
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure, explain
from vaultagent.core.wording import Message, say
from vaultagent.library.captures.capture import NOTE_SUFFIXES, Capture, Extra, extras_in
from vaultagent.library.notes import own_properties, your_note
from vaultagent.sources.formats.clipping import word_count
from vaultagent.sources.registry import format_of_file
from vaultagent.sources.sites.known import is_media_site
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import QUEUE
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value
from vaultagent.vault.names import safe_name, short_name
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer
from vaultagent.web import urls
from vaultagent.web.urls import link_id

Status = Literal["queued", "working", "waiting", "failed"]
STATUSES: tuple[Status, ...] = ("queued", "working", "waiting", "failed")

MOST_INTERRUPTIONS = 10
_LONGEST_WAIT = timedelta(days=1)
_AFRESH: properties.Changes = {
    "agent_status": "queued",
    "agent_attempts": 0,
    "agent_error": None,
    "agent_next_try": None,
    "agent_interruptions": None,
    "retry": False,
}


@dataclass(frozen=True)
class QueueEntry:
    path: str
    id: str
    url: str
    file: str
    status: Status
    attempts: int
    interruptions: int
    error: str
    next_try: datetime | None
    retry: bool
    media: bool
    private: bool
    extras: tuple[Extra, ...]
    properties: str = ""  # the owner's own, for the Library note

    @property
    def label(self) -> str:
        return self.url or self.file

    @property
    def stuck(self) -> bool:
        return self.status in ("waiting", "failed") and not self.retry

    def is_due(self, now: datetime) -> bool:
        if not self.stuck:
            return True
        if self.status == "failed" or self.next_try is None:
            return self.status == "waiting"
        # No wait is that long, so the clock must have been put back.
        return self.next_try <= now or self.next_try - now > _LONGEST_WAIT * 1.1


class Queue:
    def __init__(self, vault: Vault, writer: Writer, clock: Clock) -> None:
        self.problems: dict[str, Message] = {}
        self._vault = vault
        self._writer = writer
        self._clock = clock
        self._read: dict[str, tuple[Stamp, QueueEntry | Message]] = {}
        self._paths: dict[str, str] = {}

    def scan(self) -> list[QueueEntry]:
        """Every entry, oldest change first."""
        listing = self._vault.walk(QUEUE)
        notes = [(stamp, path) for path, stamp in listing.files.items() if path.endswith(".md")]
        read = {}
        for stamp, path in sorted(notes, key=lambda note: note[0].mtime_ns):
            known = self._read.get(path)
            # A note that iCloud had evicted comes back with the stamp that it had.
            unchanged = known and known[0] == stamp and isinstance(known[1], QueueEntry)
            found = known[1] if known and unchanged else self._load(path)
            if found:
                read[path] = (stamp, found)
        self._read = read
        entries = [found for _, found in read.values() if isinstance(found, QueueEntry)]
        # Sync's copy of a queue note has a longer name, and waits behind the original.
        longest_first = sorted(entries, key=lambda entry: -len(entry.path))
        self._paths = {entry.id: entry.path for entry in longest_first}
        entries = [entry for entry in entries if self._paths[entry.id] == entry.path]
        broken = {path: found for path, (_, found) in read.items() if isinstance(found, Message)}
        self.problems = listing.unavailable | broken
        return entries

    def find(self, source_id: str) -> QueueEntry | None:
        """The entry as it is on disk now, among those of the last scan and those added since."""
        path = self._paths.get(source_id)
        return self._entry(path) if path else None

    def add(self, capture: Capture, private: bool) -> None:
        language = self._vault.settings.language
        fields: properties.Changes = {
            "source": capture.url or f"[[{capture.file}]]",
            **_AFRESH,
            "agent_id": None if capture.url else capture.id,
            "agent_file": capture.file or None,
            "agent_private": private or None,
            "agent_properties": capture.properties or None,
            **{str(extra): True for extra in capture.extras},
        }
        empty = Note("", properties.compose(fields, f"{say('queue.help', language)}\n").encode())
        text = your_note.with_words(empty, capture.words, language)
        wanted = f"{QUEUE}/{_label(capture)} {capture.id[:6]}.md"
        self._paths[capture.id] = self._writer.create_numbered(wanted, text, capture.id)

    def resend(self, entry: QueueEntry, capture: Capture, private: bool) -> None:
        """Update an entry whose source was sent again, perhaps as a clipping of the page."""
        changes = dict(_AFRESH) if entry.stuck else {}
        if capture.file and (entry.stuck or self._words(capture.file) >= self._words(entry.file)):
            changes["agent_file"] = capture.file
        if private:
            changes["agent_private"] = True
        self._set(entry, changes | dict.fromkeys(capture.extras, True))

    def put_properties(self, entry: QueueEntry, own: str, replacing: Collection[str]) -> None:
        joined = own_properties.joined(entry.properties, own, replacing)
        self._set(entry, {"agent_properties": joined or None})

    def retry(self, entry: QueueEntry) -> None:
        self._set(entry, _AFRESH)

    def relocate(self, entry: QueueEntry, file: str) -> None:
        self._set(entry, {"agent_file": file} | ({} if entry.url else {"source": f"[[{file}]]"}))

    def start(self, entry: QueueEntry) -> QueueEntry | None:
        """Count an attempt before it begins. None if the entry is no longer due."""
        with self._writer.turn():
            now = self._entry(entry.path)
            if now is None or now.id != entry.id or not now.is_due(self._clock.now()):
                return None
            changes = {**_AFRESH, "agent_status": "working", "agent_attempts": 1}
            if not now.retry:
                # Only this agent sets "working", and it is not working on this one.
                interruptions = now.interruptions + (now.status == "working")
                changes["agent_attempts"] = now.attempts + 1
                changes["agent_interruptions"] = interruptions or None
                if interruptions >= MOST_INTERRUPTIONS:
                    self.fail(now, Failure(Message("queue.interrupted", times=interruptions)))
                    return None
            self._set(now, changes)
            return self._entry(entry.path)

    def put_back(self, entry: QueueEntry, media: bool = False) -> None:
        """Queue an entry again, uncounted: the agent is stopping, or the link is media."""
        before = entry.attempts - 1
        changes: dict[str, properties.Value] = {"agent_status": "queued", "agent_attempts": before}
        self._set(entry, changes | ({"agent_media": True} if media else {}))

    def fail(self, entry: QueueEntry, error: BaseException) -> QueueEntry | None:
        reason = explain(error)
        tries = entry.attempts - entry.interruptions
        wait = backoff.on_ladder(error, tries, backoff.LADDER, _LONGEST_WAIT.total_seconds())
        next_try = self._clock.now() + timedelta(seconds=wait) if wait else None
        if not wait and backoff.can_pass(error):
            reason = Message("queue.gave_up", reason=reason, times=tries)
        changes = {
            "agent_status": "waiting" if next_try else "failed",
            "agent_error": inert_value(reason.render(self._vault.settings.language)),
            "agent_next_try": next_try.isoformat(timespec="seconds") if next_try else None,
        }
        self._set(entry, changes)
        return self._entry(entry.path)

    def remove(self, entry: QueueEntry) -> None:
        if note := self._vault.read(entry.path):
            self._writer.delete(note, entry.id)

    def _words(self, file: str) -> int:
        """A clipping's word count. Of two clippings that wait for one note, the fuller is read."""
        with suppress(OSError, Failure):
            if file.lower().endswith(NOTE_SUFFIXES) and (clipping := self._vault.read(file)):
                return word_count(clipping.body)
        return 0

    def _set(self, entry: QueueEntry, changes: properties.Changes) -> None:
        self._writer.set_properties(entry.path, changes, entry.id)

    def _entry(self, path: str) -> QueueEntry | None:
        found = self._load(path)
        return found if isinstance(found, QueueEntry) else None

    def _load(self, path: str) -> QueueEntry | Message | None:
        try:
            note = self._vault.read(path)
        except (OSError, Failure) as error:
            return explain(error)
        return entry_of(note) if note else None


def entry_of(note: Note) -> QueueEntry | Message:
    """A queue note's entry, or what is wrong with the note, which the owner may have edited."""
    if note.problem:
        return Message("note.bad_properties", reason=note.problem)
    url = urls.clean(note.get("source")) if urls.is_web(note.get("source")) else ""
    file = note.get("agent_file")
    if not url and not (file and note.get("agent_id")):
        return Message("queue.no_source")
    next_try = None
    with suppress(ValueError):
        next_try = datetime.fromisoformat(note.get("agent_next_try")).replace(tzinfo=None)
    status = note.get("agent_status").lower()
    if file:
        found = format_of_file(file)
        media = found is not None and found.lane == "media"
    else:
        media = note.ticked("agent_media") or is_media_site(url)
    return QueueEntry(
        path=note.path,
        id=link_id(url) if url else safe_name(note.get("agent_id")),
        url=url,
        file=file,
        status=next((known for known in STATUSES if known == status), "queued"),
        attempts=_count(note, "agent_attempts"),
        interruptions=_count(note, "agent_interruptions"),
        error=note.get("agent_error"),
        next_try=next_try,
        retry=note.ticked("retry"),
        media=media,
        private=note.is_marked_private,
        extras=extras_in(note),
        properties=str(note.properties.get("agent_properties") or ""),
    )


def _count(note: Note, key: str) -> int:
    return int(note.get(key)) if note.get(key).isdecimal() else 0


def _label(capture: Capture) -> str:
    if not capture.url:
        return safe_name(PurePosixPath(capture.file).stem[:30])
    last = unquote(urlsplit(capture.url).path.rstrip("/").rpartition("/")[2])
    label = f"{urls.host_of(capture.url).removeprefix('www.')} {last}".replace(".", " ")
    return short_name(label, 60)
