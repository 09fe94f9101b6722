"""Take back what one job changed, from the journal. It never takes an edit of the owner's."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault import changes, files, names, properties
from vaultagent.vault.files import Note, Vault
from vaultagent.vault.journal import Entry
from vaultagent.vault.writer import Writer

SHORT_ID = 8

# Many jobs add lines to a note in these, so it does not belong to the one that made it.
_SHARED = ("Agent/Memory", files.ARCHIVE, files.JOURNAL)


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
        self._entries = [
            one for one in writer.journal.entries() if not changes.is_bookkeeping(one.path)
        ]

    def jobs(self) -> list[Job]:
        """The latest first, by when each began."""
        grouped: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            if entry.kind == "undo":
                grouped.pop(entry.job.removeprefix("undo "), None)
            elif entry.action != "move" and entry.hunks != [] and self._kind(entry):
                made = [one.path for one in grouped[entry.job] if one.action == "create"]
                if entry.action == "create" and entry.path in made and not entry.kind:
                    del grouped[entry.job]  # a source that is read afresh keeps its id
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
        own = [at for at, one in enumerate(history) if one.job == job.id]
        afresh = [at for at in own if history[at].action == "create" and not history[at].kind]
        history = history[afresh[-1] if afresh else own[0] :]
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
        note, shared = self._vault.read(path), any(names.within(path, one) for one in _SHARED)
        now = note.text if note else None
        if made and not shared:
            others = [one for one in history if one.kind and one.job != job.id]
            untouched = _is_unbroken(history, note)
            if (refusal := self._later(others, path)) or not untouched:
                raise NeedsOwner(refusal if refusal and untouched else _edited(path))
            return Reversal(path, now, None)
        text = self._without(job, history, now)
        if now and _harms_properties(now, text, [one for one in history if one.job == job.id]):
            raise NeedsOwner(_edited(path))
        return Reversal(path, now, text if text.strip() or (now and not shared) else None)

    def _without(self, job: Job, history: list[Entry], now: str | None) -> str:
        """Whatever else has changed stays, if it left the job's own lines alone."""
        path, lines = history[0].path, (now or "").split("\n")
        own = [one for one in history if one.job == job.id and one.action != "move"]
        if now is None and own[-1].action != "delete":
            # With the note gone there is nothing to take back, unless words were moved out of it.
            old = (line for one in own for hunk in one.hunks or () for line in hunk.old)
            if any(line and not line.startswith("agent_") for line in old):
                raise NeedsOwner(_edited(path))
            return ""
        for entry in reversed(own):
            if entry.hunks is None:
                raise NeedsOwner(
                    Message("undo.scrubbed", path=path) if entry.scrubbed else _edited(path)
                )
            for hunk in reversed(entry.hunks):
                if not changes.take_back(hunk, lines):
                    others = [one for one in history if one.job != job.id and _replaces(one, hunk)]
                    raise NeedsOwner(self._later(others, path) or _edited(path))
        text = "\n".join(lines)
        return text.lstrip("\n") if own[0].action == "create" else text

    def _later(self, entries: list[Entry], path: str) -> Message | None:
        """Names those of their jobs that still stand, in the order in which to undo them."""
        wanted = {one.job for one in entries}
        standing = [one.id[:SHORT_ID] for one in self.jobs() if one.id in wanted] if wanted else []
        return Message("undo.built_on", path=path, jobs=", ".join(standing)) if standing else None


def _edited(path: str) -> Message:
    return Message("undo.edited", path=path)


def _is_unbroken(history: list[Entry], note: Note | None) -> bool:
    """Whether each change began where the one before ended, so that all were the agent's."""
    now = hashlib.sha256(note.raw).hexdigest() if note else None
    ends = zip(history, [*(one.before_sha256 for one in history[1:]), now], strict=True)
    return all(one.after_sha256 == following for one, following in ends)


def _replaces(entry: Entry, hunk: changes.Hunk) -> bool:
    old = (changes.mark_of(line) for one in entry.hunks or () for line in one.old)
    return not set(filter(None, old)).isdisjoint(hunk.new)


def _harms_properties(now: str, then: str, own: list[Entry]) -> bool:
    """As when the job began the block, and the owner has since put a property in it."""
    before, after = properties.parse(now), properties.parse(then)
    marks = {mark for one in own for hunk in one.hunks or () for mark in hunk.new}
    lines = (before.block or "").split("\n")
    others = {line.partition(":")[0] for line in lines if changes.mark_of(line) not in marks}
    lost = (others & before.properties.keys()) - after.properties.keys()
    return bool(lost or (after.problem and not before.problem))
