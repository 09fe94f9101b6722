"""Agent/Tasks: the owner's requests, and the record of how far each has got."""

import re
from collections.abc import Callable
from datetime import datetime

from vaultagent.core.cache import digest
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.mind.tasks.follow_ups import lines_under
from vaultagent.mind.unscreened import Storage
from vaultagent.text.cut import shortened
from vaultagent.vault.folders.copies import appended_to, possible_originals
from vaultagent.vault.folders.note_folder import WorkFolder
from vaultagent.vault.handled import Deed
from vaultagent.vault.layout import TASKS
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.links import WIKILINK
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

STATUSES = ("open", "working", "done", "declined", "needs_input", "failed")
MOST_ATTEMPTS = 10
RESULT_IDS = "agent_result_ids"  # by which a result is found after a rename, the latest first

_OWN_BLOCK = re.compile(r"^> \[!info\] (?:.*\n>)*.*\n?", re.MULTILINE)


class TaskNotes(WorkFolder):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage.vault, storage.handled, TASKS, storage.clock)
        self._writer = storage.writer
        self._owner_time = storage.owner_time

    def add(self, text: str, key: str, sent: datetime) -> str:
        """`text` is the owner's, from a message, so there is no typing to wait for."""
        path = self.place(shortened(text, 60), key)
        fields = {"agent_status": "working", "agent_time": self._owner_time.stored(sent)}
        self._writer.create(path, properties.compose(fields, f"{text}\n"), key)
        return path

    def at(self, path: str) -> Note | None:
        """The task as it is stored, which may be private."""
        return self._vault.read(path)

    def ended_before(self, note: Note) -> Deed | None:
        """How the run ended, if this is the note as it was before a run, and not a new request."""
        stamp = self._vault.stamp(note.path)
        back = self._handled.returned(TASKS, note.path, _stage(note), stamp) if stamp else None
        if back is None or (back.original and back.original not in possible_originals(note)):
            return None
        ended = self._handled.last(*_ending(back.deed.detail, note))
        if ended is None or ended.number < back.deed.number:
            return None
        beside_it = back.original and self._vault.stamp(back.original)
        return ended if back.certain or back.same_day or _is_under_way(note) or beside_it else None

    def record_start(self, note: Note) -> None:
        if not (stamp := self._vault.stamp(note.path)):
            return
        known = self._handled.returned(TASKS, note.path, _stage(note), stamp)
        if not (known and _is_under_way(note)):
            self._handled.take(TASKS, note.path, _stage(note), stamp, key_of(note))

    def record_end(self, note: Note, status: str, run: str) -> None:
        self._handled.add(*_ending(key_of(note), note), detail=f"{status} {run}")

    def run_key(self, note: Note) -> str:
        """A task that is reopened or written anew gets a result and a message of its own."""
        ended = self._handled.last(*_ending(key_of(note), note))
        earlier = [*appended_to(note), *([str(ended.number)] if ended else [])]
        return digest(key_of(note), *earlier) if earlier else key_of(note)

    def append_outcome(
        self,
        note: Note,
        status: str,
        told: str,
        result: str = "",
        /,
        **more: properties.Value | None,
    ) -> None:
        key = key_of(note)
        changes = {"agent_status": status, "agent_read": key, "agent_result": result or None}
        changes |= {RESULT_IDS: None}
        read = note.body if status == "done" else ""
        self._append(note.path, read, told, {**changes, **more}, key)

    def append_revision(self, note: Note, end: int, told: str, changes: properties.Changes) -> None:
        """`end` is where the request ends in the body."""
        self._append(note.path, note.body[:end], told, changes, "revision")

    def _append(
        self, path: str, read: str, told: str, changes: properties.Changes, job: str
    ) -> None:
        """Lines that the owner has added since the body was `read` stay below, to be read next."""
        block = markdown.quoted(f"[!info] {self._owner_time.wall():%Y-%m-%d %H:%M}\n{told}")
        self._writer.list_sources(sources_read.lines_for_outcome(path))
        every = {"agent_attempts": None, "agent_error": None, **changes}

        def closed_note(now: Note) -> str:
            above, below = now.body.rstrip(), ""
            if read.strip() and above.startswith(f"{read.rstrip()}\n"):
                above, below = read.rstrip(), now.body[len(read.rstrip()) :].lstrip("\n")
            body = f"{above}\n\n{block}\n\n{below}".lstrip("\n")
            return properties.splice(properties.with_body(now.text, body), every)

        self._writer.edit(path, closed_note, job)

    def set_progress(self, note: Note, attempts: int | None, error: str | None = None) -> None:
        """Of a revision, during which the task stays done, since its result is there."""
        changes = {"agent_attempts": attempts, "agent_error": error}
        self._writer.set_properties(note.path, changes, "revision")

    def lines_at_first_sight(self, stage: str, count: int) -> int:
        """How many lines stood under a finished task when this machine first saw it."""
        if seen := self._handled.last("task seen", stage):
            return min(count, int(seen.detail))
        self._handled.add("task seen", stage, detail=str(count))
        return count

    def record_remark(self, key: str) -> None:
        self._handled.add("task remark", key)

    def was_a_remark(self, key: str) -> bool:
        return self._handled.last("task remark", key) is not None

    def record_revision(self, key: str, has_ended: bool) -> None:
        self._handled.add("revision ended" if has_ended else "revision begun", key, detail=key)

    def began_revision(self, key: str) -> bool:
        return self._handled.last("revision begun", key) is not None

    def was_revised(self, key: str) -> bool:
        """It has ended, or it was undone between a crash and the restart."""
        begun = self._handled.last("revision begun", key)
        ended = self._handled.last("revision ended", key)
        return bool(ended or (begun and self._handled.is_undone(begun)))

    def set_status(self, note: Note, status: str, **more: properties.Value | None) -> None:
        changes = {"agent_status": status, "agent_read": key_of(note), **more}
        self._writer.set_properties(note.path, changes, key_of(note))


def status_of(note: Note) -> str:
    status = note.get("agent_status").lower()
    return status if status in STATUSES else "open"


def is_waiting(note: Note) -> bool:
    """Whether it is open, or finished and with a line under it that may ask for a revision."""
    status = status_of(note)
    return status == "open" or (status == "done" and bool(lines_under(note)))


def result_ids(note: Note) -> list[str]:
    return properties.texts_of(note.properties.get(RESULT_IDS))


def words_of(note: Note) -> str:
    """The owner's words, without what the agent has appended."""
    return re.sub(r"\n{3,}", "\n\n", _OWN_BLOCK.sub("", note.body)).strip()


def title_of(note: Note) -> str:
    """A task's name, unless Obsidian gave it or it is the start of the message that made it."""
    is_unnamed = re.fullmatch(r"(?i)(untitled|sin título)( \d+)?", note.stem)
    is_placed = note.get("agent_time") and re.search(r" [0-9a-f]{6}$", note.stem)
    return "" if is_unnamed or is_placed else note.stem


def request_of(note: Note, resolve: Callable[[str], str | None]) -> str:
    """A task's title and text, with the agent's questions, which the owner's later words answer.

    A question that cites a note is left out once that note is private or gone.
    """

    def if_shared(outcome: re.Match[str]) -> str:
        names = (link["name"].strip() for link in WIKILINK.finditer(outcome[0]))
        return outcome[0] if all(map(resolve, names)) else ""

    return f"{title_of(note)}\n\n{_OWN_BLOCK.sub(if_shared, note.body).strip()}".strip()


def links_of(note: Note) -> list[str]:
    return links_to_fetch(words_of(note))


def links_to_fetch(words: str) -> list[str]:
    """Those of a pasted article or newsletter are its author's, and are not fetched."""
    links = list(links_in(words))
    return [] if len(links) > 1 and is_document(words) else links


def _is_under_way(note: Note) -> bool:
    waiting = status_of(note) == "open" and note.get("agent_error") and not appended_to(note)
    return bool(note.get("agent_read") and (status_of(note) == "working" or waiting))


def _stage(note: Note) -> str:
    """A task's text and outcomes so far, by which a reopened one differs from an older copy."""
    return f"{note.body}\n{note.get('agent_result')}"


def _ending(key: str, note: Note) -> tuple[str, ...]:
    return ("task ended", key, *_stage(note).split())


def key_of(note: Note) -> str:
    return digest(note.path, words_of(note))
