"""From a model's edit of one of the owner's notes to the exact lines that would change."""

from itertools import takewhile

from vaultagent.mind.tools.tool import Refused
from vaultagent.mind.turn import difference
from vaultagent.mind.turn.difference import Difference, Outdated
from vaultagent.vault.markup import authors
from vaultagent.vault.note import Note

_NOT_ONCE = "`old` must be text that stands exactly once in the note's body."
_WOULD_RUN = "That would change code that runs in the note, or leave code or a comment open."


def appending(note: Note, new: str) -> Difference:
    text = authors.visible(new).strip("\n").rstrip()
    if not text:
        raise Refused("Give `new`, `old` or both.")
    asked = difference.appended(note.body, text)
    above, body = asked.removesuffix(f"{text}\n"), _treated(note, asked)
    if not body.startswith(above):
        raise Refused(_WOULD_RUN)
    return difference.of_lines(note.path, [], body[len(above) : -1].split("\n"))


def replacing(note: Note, old: str, new: str) -> Difference:
    """A change to every line that `old` touches. By those lines it is placed when approved."""
    old = old.replace("\r\n", "\n")
    start = note.body.find(old)
    if start < 0 or start != note.body.rfind(old):
        raise Refused(_NOT_ONCE)
    head, tail = note.body[:start], note.body[start + len(old) :]
    before = note.body.split("\n")
    after = _treated(note, head + _visible_but_for(old, new) + tail).split("\n")
    if after == before:
        raise Refused("That would change nothing.")
    above = min(head.count("\n"), _in_common(before, after))
    same_end = _in_common(before[above:][::-1], after[above:][::-1])
    below = min(tail.count("\n") + old.endswith("\n"), same_end)
    out, put = before[above : len(before) - below], after[above : len(after) - below]
    change = difference.of_lines(note.path, out, put)
    try:
        change.applied_to(note)
    except Outdated:
        raise Refused(_NOT_ONCE) from None
    return change


def _visible_but_for(old: str, new: str) -> str:
    """A line that is only repeated is the owner's, whatever characters it has."""
    owners = set(old.split("\n"))
    lines = new.replace("\r\n", "\n").split("\n")
    return "\n".join(line if line in owners else authors.visible(line) for line in lines)


def _treated(note: Note, body: str) -> str:
    try:
        return authors.of_edit(note.body, body)
    except authors.WouldRun:
        raise Refused(_WOULD_RUN) from None


def _in_common(first: list[str], second: list[str]) -> int:
    """How many lines both start with."""
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
