"""All that one sleep will change, saved as a note before any of it is done.

Each change can be made twice without harm. So a sleep that a crash cuts short is finished from its
plan, and the model is not asked again.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from vaultagent.core.wording import Message
from vaultagent.mind.tools import approvals
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.layout import WORK
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.note import Note

PATH = f"{WORK}/Sleep.md"


@dataclass
class Change:
    """A change to one note. `first` is its text if it does not exist yet."""

    first: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    swaps: dict[str, str] = field(default_factory=dict)  # whole lines; an empty one takes it out
    lines: list[str] = field(default_factory=list)  # to add
    apart: bool = True  # with a blank line between them, as blocks with ids need


@dataclass
class SleepPlan:
    key: str
    read: list[str] = field(default_factory=list)  # the marks of the episodes, for the cursor
    counts: dict[str, int] = field(default_factory=dict)
    proposals: list[tuple[str, dict[str, object]]] = field(default_factory=list)  # why, and what
    changes: dict[str, Change] = field(default_factory=dict)  # by path, in order
    fed: str = ""  # the mark of the sources, for the cursor
    awaits_model: bool = False  # only the parts that need none are done

    def of(self, path: str, first: str | None = None) -> Change:
        return self.changes.setdefault(path, Change(first))

    def count(self, name: str, more: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + more


def save(kit: Kit, plan: SleepPlan) -> None:
    text = markdown.as_json(asdict(plan), indent=1)
    note = f"{kit.say('sleep.plan')}\n\n{markdown.fence(text, 'json')}\n"
    kit.writer.create(PATH, note, "sleep")


def unfinished(kit: Kit) -> SleepPlan | None:
    """The plan that a crash left. A mangled one is deleted, and its episodes slept on again."""
    if (note := unscreened(kit.notes).read(PATH)) is None:
        return None
    try:
        fenced = re.findall(r"(?s)\A(?>.*?^`{3,}json\n)(.*)\n`{3,}$", note.text, re.M)
        stored = json.loads(fenced[0])
        changes = {path: Change(**change) for path, change in stored["changes"].items()}
        return SleepPlan(**stored | {"changes": changes})
    except (IndexError, KeyError, TypeError, ValueError, AttributeError):
        discard(kit)
        return None


def is_written(kit: Kit, path: str, words: str) -> bool:
    """Whether a note has these words already, in a withheld line or any other."""
    return (note := unscreened(kit.notes).read(path)) is not None and words in note.text


def carry_out(kit: Kit, plan: SleepPlan) -> None:
    for path, change in plan.changes.items():
        if change.first is not None:
            kit.writer.create(path, _changed(change, Note(path, change.first.encode())), plan.key)
        kit.writer.edit(path, partial(_changed, change), plan.key)
        if change.swaps and (note := unscreened(kit.notes).read(path)) and not note.text.strip():
            kit.writer.delete(note, plan.key)
    for why, arguments in plan.proposals:
        call = dict(arguments)
        cited = Change(lines=[str(call.pop("cited", "")).strip()])
        if proposal := approvals.propose(kit, "revise", call, Message(why), plan.key):
            kit.writer.edit(proposal, partial(_changed, cited), plan.key)


def discard(kit: Kit) -> None:
    if note := unscreened(kit.notes).read(PATH):
        kit.writer.delete(note, "sleep")


def _changed(change: Change, note: Note) -> str:
    """A line that the owner has edited meanwhile matches nothing, and so stays."""
    lines: list[str] = []
    gone = False
    for line in note.body.split("\n"):
        new = change.swaps.get(line, line)
        if new or not (line or (gone and not any(lines[-1:]))):
            lines.append(new)
        gone = bool(line) and not new
    body = "\n".join(lines)
    for line in (line for line in change.lines if line not in lines):
        joined = not change.apart and body.rstrip("\n").rpartition("\n")[2].startswith("- ")
        gap = "\n" if joined else "\n\n"
        body = body.rstrip("\n") + (gap if body.strip() else "") + f"{line}\n"
    text = properties.with_body(note.text, body)
    return properties.splice(text, change.values) if change.values and not note.problem else text
