"""Take back what one job changed, from the journal. It never takes an edit of the owner's.

Each step is entered in the journal before it is taken, so an undo that is killed can be finished.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from vaultagent.core.cache import digest
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault import layout, names
from vaultagent.vault.files import Vault
from vaultagent.vault.history import changes
from vaultagent.vault.history.undo_log import BLOCK_IDS, Action, UndoRecord
from vaultagent.vault.markup import block_ids, properties
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer

SHORT_ID = 8
_STEP = "undo step"  # the kind of the entry that announces a change of an undo
_DECLINED = {"agent_status": "declined"}  # or a task would be taken for a new one

# Many jobs add lines to a note in these, so it does not belong to the one that made it.
_SHARED = (layout.MEMORY, layout.ARCHIVE, layout.JOURNAL)


@dataclass(frozen=True)
class LoggedJob:
    id: str
    kind: str
    time: str
    paths: tuple[str, ...]
    half_undone: bool = False


@dataclass(frozen=True)
class Reversal:
    """A file's text now and after the undo. None is no file, and a binary file's text is empty."""

    path: str
    now: str | None
    then: str | None

    def applied(self, note: Note) -> str:
        if note.text != self.now:
            raise NeedsOwner(_edited(self.path))
        return self.then or ""


class Undo:
    def __init__(self, vault: Vault, writer: Writer) -> None:
        self._vault = vault
        self._writer = writer
        self._entries: list[UndoRecord] = []
        self._steps: dict[str, dict[str, UndoRecord]] = {}  # by job and path, of unfinished undos
        self._taken: set[tuple[str, str]] = set()  # those steps that have their entry
        for entry in writer.journal.entries():
            if not changes.is_bookkeeping(entry.path):
                self._take_in(entry)

    def _take_in(self, entry: UndoRecord) -> None:
        job = entry.job.removeprefix("undo ")
        if entry.kind == _STEP:
            self._steps.setdefault(job, {})[entry.path] = entry
            self._taken.discard((job, entry.path))
            return
        self._entries.append(entry)
        if entry.kind == "undo" and entry.path:
            self._taken.add((job, entry.path))
        elif entry.kind == "undo":
            self._steps.pop(job, None)
        elif entry.action == "create" and entry.path in self._steps.get(job, ()):
            del self._steps[job]  # its source has been read afresh

    def jobs(self) -> list[LoggedJob]:
        """The jobs that can be undone: any half undone, and then the latest to begin first."""
        grouped: dict[str, list[UndoRecord]] = defaultdict(list)
        for entry in self._entries:
            if entry.kind == "undo":
                if (undone := entry.job.removeprefix("undo ")) not in self._steps or not entry.path:
                    grouped.pop(undone, None)
            elif entry.action != "move" and entry.hunks != [] and self._kind(entry):
                made = [one.path for one in grouped[entry.job] if one.action == "create"]
                if entry.action == "create" and entry.path in made and not entry.kind:
                    del grouped[entry.job]  # a source that is read afresh keeps its id
                grouped[entry.job].append(entry)
        found = []
        for name, own in reversed(grouped.items()):
            paths = tuple(dict.fromkeys(one.path for one in own))
            half_undone = name in self._steps
            found.append(LoggedJob(name, self._kind(own[0]), own[0].time, paths, half_undone))
        return sorted(found, key=lambda job: not job.half_undone)

    def reversals(self, job: LoggedJob) -> list[Reversal]:
        """The changes that are still needed to undo the job."""
        left = (path for path in job.paths if not self._is_taken(job, path))
        found = (self._reversal(job, path) for path in left)
        return [one for one in found if one.now != one.then]

    def revert(self, job: LoggedJob, tell: Callable[[Reversal], None] = lambda _: None) -> None:
        """Undo the job, within the writer's turn. All is checked before anything is changed."""
        found = [_declining(job, one) for one in self.reversals(job)]
        writer, name = self._writer, f"undo {job.id}"
        self._enter_missing(job)
        for path in self._steps.get(job.id, ()):
            writer.sweep_beside(path)
        with writer.working_on("undo", name):
            for one in found:
                self._announce(name, one)
                if one.then is None:
                    writer.discard(one.path, job.id)
                elif one.now is None:
                    writer.create(one.path, one.then, job.id)
                else:
                    writer.edit(one.path, one.applied, job.id, approved=True)
                tell(one)
        for path in job.paths:
            if _is_task(job, path):  # one whose own lines needed no taking back
                writer.set_properties(path, _DECLINED, "undo")
        writer.journal.record(name, "edit", "", kind="undo")

    def _announce(self, name: str, one: Reversal) -> None:
        """Log a step ahead of it, by checksums alone so that `forget` has no words to miss."""
        action: Action = "delete" if one.then is None else "create" if one.now is None else "edit"
        before = _sha256(self._vault.read(one.path)) if one.now else None
        after = None if one.then is None else digest(one.then)
        self._writer.journal.record(
            name, action, one.path, kind=_STEP, before_sha256=before, after_sha256=after
        )

    def _is_taken(self, job: LoggedJob, path: str) -> bool:
        if (step := self._steps.get(job.id, {}).get(path)) is None:
            return False
        if (job.id, path) in self._taken:
            return True
        if step.action == "delete":
            return self._vault.stamp(path) is None
        note = self._vault.read(path)
        return note is not None and digest(note.text) == step.after_sha256

    def _enter_missing(self, job: LoggedJob) -> None:
        """Log steps that a kill left unlogged, or they would pass for edits of the owner's."""
        for path, step in self._steps.get(job.id, {}).items():
            if (job.id, path) not in self._taken and self._is_taken(job, path):
                before, after = step.before_sha256, _sha256(self._vault.read(path))
                self._writer.journal.record(
                    step.job,
                    step.action,
                    path,
                    kind="undo",
                    before_sha256=before,
                    after_sha256=after,
                )

    def _kind(self, entry: UndoRecord) -> str:
        """The job's kind. A capture states none: several threads do it, under its source's id."""
        is_capture = len(entry.job) == 16 and names.within(entry.path, self._vault.library)
        return entry.kind or ("capture" if is_capture else "")

    def _reversal(self, job: LoggedJob, path: str) -> Reversal:
        history = [one for one in self._entries if one.path == path and one.time >= job.time]
        own = [at for at, one in enumerate(history) if one.job == job.id]
        afresh = [at for at in own if history[at].action == "create" and not history[at].kind]
        history = history[afresh[-1] if afresh else own[0] :]
        file, made = self._vault.root / path, history[0].action == "create"
        if made and not file.exists():
            return Reversal(path, None, None)
        if not path.lower().endswith((".md", ".canvas")):
            with file.open("rb") as stream:
                sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            if not made or sha256 != history[-1].after_sha256:
                raise NeedsOwner(_edited(path))
            return Reversal(path, "", None)
        note, shared = self._vault.read(path), names.is_within(path, _SHARED)
        now = note.text if note else None
        if made and not shared:
            others = [one for one in history if one.kind and one.job != job.id]
            untouched = _is_unbroken(history, note)
            if (refusal := self._later(others, path)) or not untouched:
                raise NeedsOwner(refusal if refusal and untouched else _edited(path))
            return Reversal(path, now, None)
        text = self._without_but_ids(job, history, now)
        if now and _harms_properties(now, text, [one for one in history if one.job == job.id]):
            raise NeedsOwner(_edited(path))
        return Reversal(path, now, text if text.strip() or (now and not shared) else None)

    def _without_but_ids(self, job: LoggedJob, history: list[UndoRecord], now: str | None) -> str:
        """As `_without`. Ids that the job's lines have got since are no edit, and they stay."""
        try:
            return self._without(job, history, now)
        except NeedsOwner:
            if not now or all(one.job != BLOCK_IDS for one in history):
                raise
        bare = self._without(job, history, block_ids.without_given(now))
        return block_ids.with_given_again(bare, now)

    def _without(self, job: LoggedJob, history: list[UndoRecord], now: str | None) -> str:
        """The note's text without the job's changes. Others stay, if they spared its lines."""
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
                why = Message("undo.scrubbed", path=path) if entry.scrubbed else _edited(path)
                raise NeedsOwner(why)
            for hunk in reversed(entry.hunks):
                if not changes.take_back(hunk, lines):
                    others = [one for one in history if one.job != job.id and _replaces(one, hunk)]
                    raise NeedsOwner(self._later(others, path) or _edited(path))
        text = "\n".join(lines)
        return text.lstrip("\n") if own[0].action == "create" else text

    def _later(self, entries: list[UndoRecord], path: str) -> Message | None:
        """A refusal that names the entries' standing jobs, in the order in which to undo them."""
        wanted = {one.job for one in entries}
        standing = [one.id[:SHORT_ID] for one in self.jobs() if one.id in wanted] if wanted else []
        return Message("undo.built_on", path=path, jobs=", ".join(standing)) if standing else None


def _is_task(job: LoggedJob, path: str) -> bool:
    return job.kind == "task" and names.within(path, layout.TASKS)


def _declining(job: LoggedJob, one: Reversal) -> Reversal:
    """Mark an undone task declined in the same write, or a kill could leave it looking new."""
    if one.then is None or not _is_task(job, one.path):
        return one
    return Reversal(one.path, one.now, properties.splice(one.then, _DECLINED))


def _sha256(note: Note | None) -> str | None:
    return note.sha256 if note else None


def _edited(path: str) -> Message:
    return Message("undo.edited", path=path)


def _is_unbroken(history: list[UndoRecord], note: Note | None) -> bool:
    """Whether each change began where the one before ended, so that all were the agent's."""
    now = _sha256(note)
    ends = zip(history, [*(one.before_sha256 for one in history[1:]), now], strict=True)
    return all(one.after_sha256 == following for one, following in ends)


def _replaces(entry: UndoRecord, hunk: changes.Hunk) -> bool:
    old = (changes.mark_of(line) for one in entry.hunks or () for line in one.old)
    return not set(filter(None, old)).isdisjoint(hunk.new)


def _harms_properties(now: str, then: str, own: list[UndoRecord]) -> bool:
    """Whether an undo would lose a property, such as one the owner put in the job's block."""
    before, after = properties.parse(now), properties.parse(then)
    marks = {mark for one in own for hunk in one.hunks or () for mark in hunk.new}
    lines = (before.block or "").split("\n")
    others = {line.partition(":")[0] for line in lines if changes.mark_of(line) not in marks}
    lost = (others & before.properties.keys()) - after.properties.keys()
    return bool(lost or (after.problem and not before.problem))
