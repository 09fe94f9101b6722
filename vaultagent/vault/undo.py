"""Take back what one job changed, from the journal. A note that the owner has edited stops it."""

import difflib
import hashlib
from collections import defaultdict
from dataclasses import dataclass

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault import encoding, files, names
from vaultagent.vault.files import EPISODE_TAG, Note, Vault
from vaultagent.vault.journal import Entry
from vaultagent.vault.writer import Writer

# The record of what happened stays, and so does whatever keeps it from happening again.
_BOOKKEEPING = (
    *(files.ARRIVALS, files.AWAITED, files.CONVERSATIONS, files.CURSOR, files.HOME, files.INTAKE),
    *(files.LOG, files.MESSAGES, files.OUTBOX, files.QUEUE, files.SAID, files.SPEND, files.STATE),
    *(files.WATCHED, files.WORK, files.DIET, files.HOST, files.PORTRAIT),
)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    time: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Reversal:
    """None is no file. A file that is not text is only ever deleted, and its content is empty."""

    path: str
    now: str | None
    then: str | None

    def applied(self, note: Note) -> str:
        if note.text != self.now:
            raise NeedsOwner(Message("undo.edited", path=self.path))
        return self.then or ""


class Undo:
    def __init__(self, vault: Vault, writer: Writer) -> None:
        self._vault = vault
        self._writer = writer
        self._entries = [one for one in writer.journal.entries() if not _is_bookkeeping(one.path)]

    def jobs(self) -> list[Job]:
        """The latest first, by when each began."""
        grouped: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            if entry.kind == "undo":
                grouped.pop(entry.job.removeprefix("undo "), None)
            elif entry.action != "move" and self._kind(entry):
                grouped[entry.job].append(entry)
        return [
            Job(
                name, self._kind(own[0]), own[0].time, tuple(dict.fromkeys(one.path for one in own))
            )
            for name, own in reversed(grouped.items())
        ]

    def reversals(self, job: Job) -> list[Reversal]:
        found = (self._reversal(job, path) for path in job.paths)
        return [one for one in found if one.now != one.then]

    def revert(self, job: Job) -> list[Reversal]:
        """All is checked before anything is changed. Call it within the writer's turn."""
        found, writer = self.reversals(job), self._writer
        with writer.working_on("undo", f"undo {job.id}"):
            for one in found:
                if one.then is None:
                    writer.discard(one.path, job.id)
                elif one.now is None:
                    writer.create(one.path, one.then, job.id)
                else:
                    writer.edit(one.path, one.applied, job.id, approved=True)
            writer.journal.record(f"undo {job.id}", "edit", "", kind="undo")
        return found

    def _kind(self, entry: Entry) -> str:
        """A capture is done by several threads, under its source's id."""
        shelved = len(entry.job) == 16 and names.within(entry.path, self._vault.library)
        return entry.kind or "capture" * shelved

    def _reversal(self, job: Job, path: str) -> Reversal:
        history = [one for one in self._entries if one.path == path and one.time >= job.time]
        history = history[next(at for at, one in enumerate(history) if one.job == job.id) :]
        file, made = self._vault.root / path, history[0].action == "create"
        if made and not file.exists():
            return Reversal(path, None, None)
        if not path.lower().endswith((".md", ".canvas")):
            with file.open("rb") as stream:
                if (
                    not made
                    or hashlib.file_digest(stream, "sha256").hexdigest() != history[-1].after_sha256
                ):
                    raise NeedsOwner(Message("undo.edited", path=path))
            return Reversal(path, "", None)
        content = note.raw if (note := self._vault.read(path)) else None
        now = result = _text(content)
        shared = any(one.kind and one.job != job.id and one.kind != "undo" for one in history)
        for entry in reversed(history):
            if (
                content and hashlib.sha256(content).hexdigest()
            ) != entry.after_sha256 and content != b"":
                raise NeedsOwner(Message("undo.edited", path=path))
            if entry.scrubbed:
                raise NeedsOwner(Message("undo.scrubbed", path=path))
            before = entry.before(content)
            if entry.job == job.id and (shared or not made):
                result = _without_change(result, _text(before), _text(content), path)
            content = before
        emptied = made and (not shared or not (result or "").strip())
        return Reversal(path, now, None if emptied else result)


def _is_bookkeeping(path: str) -> bool:
    return any(names.within(path, own) for own in _BOOKKEEPING)


def _text(content: bytes | None) -> str | None:
    return None if content is None else encoding.decode(content)


def _without_change(
    now: str | None, before: str | None, after: str | None, path: str
) -> str | None:
    """Later work of the agent's stays, if it left these lines alone. A tag's nudge is no change."""
    if now == after:
        return before
    lines, old, new = ((text or "").splitlines(keepends=True) for text in (now, before, after))
    changes = difflib.SequenceMatcher(None, new, old, autojunk=False).get_opcodes()
    for kind, start, end, first, last in reversed(changes):
        if kind == "equal":
            continue
        # What was only taken out, or is only blank, is placed by the line above it.
        lead = start if "".join(new[start:end]).strip() else _line_above(new, start)
        wanted, there = (
            [EPISODE_TAG.sub("", line) for line in part] for part in (new[lead:end], lines)
        )
        places = (at for at in range(len(lines) + 1) if there[at : at + len(wanted)] == wanted)
        if (place := next(places, None)) is None:
            raise NeedsOwner(Message("undo.built_on", path=path))
        lines[place + start - lead : place + len(wanted)] = old[first:last]
    return "".join(lines).lstrip("\n")


def _line_above(lines: list[str], start: int) -> int:
    return next((at for at in reversed(range(start)) if lines[at].strip()), 0)
