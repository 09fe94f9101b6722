"""A change as the lines that it takes out and puts in. The same lines are shown and applied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.tex import ZERO_WIDTH
from vaultagent.vault.note import Note

# What the lines are: of a note's text, of one of its properties, or an address.
Action = Literal["text", "property", "capture", "check"]

FENCE = re.compile(r"^(?P<ticks>`{3,})diff\n(?P<lines>(?:(?!`).*\n)+)(?P=ticks)$", re.MULTILINE)

# Where a line of the owner's would run even in a fence, or would end a generated block. One more
# zero-width space stands there while the line is shown.
_LIVE = re.compile(
    rf"(?m)(?:<(?={ZERO_WIDTH}*%)|^ +(?={ZERO_WIDTH}*\$?=)|%%(?={ZERO_WIDTH}* /?vaultagent:))"
)
_SHOWN_LIVE = re.compile(f"({_LIVE.pattern.removeprefix('(?m)')}){ZERO_WIDTH}", re.MULTILINE)
_ITEM_OR_ROW = re.compile(r"[ \t]*(?:(?P<item>[-*+]|\d+[.)]) |\|)")


class Outdated(NeedsOwner):
    """The note no longer has what the difference would replace."""

    def __init__(self) -> None:
        super().__init__(Message("propose.outdated"))


@dataclass(frozen=True)
class Difference:
    """Each of the `lines` starts with "- ", "+ " or, if it stays, two spaces.

    Lines of text that replace nothing and stand beside nothing go at the note's end.
    """

    action: Action
    path: str
    lines: tuple[str, ...]

    @property
    def old(self) -> list[str]:
        return [line[2:] for line in self.lines if not line.startswith("+")]

    @property
    def new(self) -> list[str]:
        return [line[2:] for line in self.lines if not line.startswith("-")]

    def fenced(self) -> str:
        return markdown.exact_fence(_LIVE.sub(rf"\g<0>{ZERO_WIDTH}", "\n".join(self.lines)), "diff")

    def applied_to(self, note: Note) -> str:
        """The note's whole new text. Raises Outdated."""
        if self.old == self.new:
            return note.text
        if self.action == "property":
            return self._with_property(note)
        if not self.old:
            return properties.with_body(note.text, appended(note.body, "\n".join(self.new)))
        body, old = f"\n{note.body}\n", "\n".join(["", *self.old, ""])
        at = body.find(old)
        if at < 0 or at != body.rfind(old):
            raise Outdated
        changed = body[:at] + "\n".join(["", *self.new, ""]) + body[at + len(old) :]
        return properties.with_body(note.text, changed[1:-1])

    def _with_property(self, note: Note) -> str:
        key = (self.old or self.new)[0].partition(":")[0]
        wanted = properties.parse("\n".join(["---", *self.new, "---", ""]))
        if wanted.problem or _entry(key, note.properties.get(key)) not in (self.old, self.new):
            raise Outdated
        return properties.splice(note.text, {key: wanted.properties.get(key)})


def of_lines(path: str, old: Sequence[str], new: Sequence[str]) -> Difference:
    lines: list[str] = []
    for kind, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            lines += (f"  {line}" for line in old[first:last])
        else:
            lines += (f"- {line}" for line in old[first:last])
            lines += (f"+ {line}" for line in new[start:end])
    return Difference("text", path, tuple(lines))


def of_property(note: Note, key: str, value: properties.Value | None) -> Difference:
    lines = of_lines(note.path, _entry(key, note.properties.get(key)), _entry(key, value)).lines
    return Difference("property", note.path, lines)


def of_address(action: Action, url: str) -> Difference:
    return Difference(action, "", (f"+ {url}",))


def lines_in(fence: re.Match[str]) -> tuple[str, ...] | None:
    """The lines in a match of FENCE. None if an edit has left a line without its sign."""
    shown = _SHOWN_LIVE.sub(r"\1", fence["lines"].removesuffix("\n"))
    lines = tuple(line.ljust(2) for line in shown.split("\n"))
    return lines if all(line.startswith(("- ", "+ ", "  ")) for line in lines) else None


def appended(body: str, text: str) -> str:
    """An item joins the list above it, and a row its table. All else follows an empty line."""
    if body and not body.endswith("\n"):
        body += "\n"
    last = body[:-1].rpartition("\n")[2]
    above, below = _ITEM_OR_ROW.match(last), _ITEM_OR_ROW.match(text)
    joins = above and below and bool(above["item"]) == bool(below["item"])
    gap = "\n" if last.strip() and not joins else ""
    return f"{body}{gap}{text}\n"


def _entry(key: str, value: object) -> list[str]:
    """A property's lines, as they are written."""
    if value is None:
        return []
    written = value if isinstance(value, str | int | float) else properties.texts_of(value)
    return properties.compose({key: written}, "").split("\n")[1:-2]
