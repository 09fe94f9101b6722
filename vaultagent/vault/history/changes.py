"""The lines that one edit changed, in a form that can be taken back after other edits."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from vaultagent.core.cache import digest
from vaultagent.vault import layout, names
from vaultagent.vault.note import EPISODE_TAG

# An undo leaves these: the record of what happened, and what keeps it from happening again.
_BOOKKEEPING = (
    layout.ARRIVALS, layout.AWAITED, layout.CONVERSATIONS, layout.CURSOR, layout.DIET,
    layout.HOME, layout.HOST, layout.INTAKE, layout.LOG, layout.MESSAGES, layout.OUTBOX,
    layout.PORTRAIT, layout.QUEUE, layout.SAID, layout.SOURCES, layout.SPEND, layout.STATE,
    layout.WATCHED, layout.WORK,
)  # fmt: skip


class Hunk(NamedTuple):
    at: int  # the number of lines above it, after the edit
    above: str  # the mark of the last of those
    old: list[str]  # lines
    new: list[str]  # marks


def is_bookkeeping(path: str) -> bool:
    return names.is_within(path, _BOOKKEEPING)


def mark_of(line: str) -> str:
    """A line's checksum, empty for a blank one. A change to an episode's tag does not count."""
    return digest(EPISODE_TAG.sub("", line))[:12] if line.strip() else ""


def between(before: str, after: str) -> list[Hunk]:
    old, new = before.split("\n"), [mark_of(line) for line in after.split("\n")]
    steps = difflib.SequenceMatcher(None, [mark_of(line) for line in old], new).get_opcodes()
    return [
        Hunk(start, new[start - 1] if start else "", old[first:last], new[start:end])
        for kind, first, last, start, end in steps
        if kind != "equal"
    ]


def take_back(hunk: Hunk, lines: list[str]) -> bool:
    """Undo a hunk in `lines`. False if a line that it wrote is no longer as it was written."""
    marks, at = [mark_of(line) for line in lines], hunk.at
    if at and (above := _nearest(marks, [hunk.above], at - 1)) is not None:
        at = above + 1
    if not any(hunk.new):
        blanks = len(hunk.new) if marks[at : at + len(hunk.new)] == hunk.new else 0
        lines[at : at + blanks] = hunk.old
    elif (place := _nearest(marks, hunk.new, at)) is not None:
        lines[place : place + len(hunk.new)] = hunk.old
    else:  # other lines have come between them, or blank ones have gone
        for mark in filter(None, reversed(hunk.new)):
            if (place := _nearest(marks, [mark], at)) is None:
                return False
            apart = not any(marks[place - 1 : place]) and marks[place + 1 : place + 2] == [""]
            del lines[place : place + 1 + apart], marks[place : place + 1 + apart]
            at = place
        lines[at:at] = hunk.old
    return True


def _nearest(marks: Sequence[str], wanted: Sequence[str], near: int) -> int | None:
    places = (at for at in range(len(marks)) if marks[at : at + len(wanted)] == wanted)
    return min(places, key=lambda at: abs(at - near), default=None)
