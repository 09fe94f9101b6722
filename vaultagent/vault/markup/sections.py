"""The `##` sections of a note's body."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_MARK = re.compile(
    r"^(?:\$\$(?:[^$\n]|\$(?!\$)|\n(?![ \t]*(?:\n|```|~~~)))*+\$\$$"  # math, up to an empty line
    r"|## ++(?P<heading>.*[^ \t\n])[ \t]*+"
    r"| {0,3}(?P<item>(?:[-*+]|\d{1,9}[.)]) +)?(?P<fence>`{3,}|~{3,})(?P<rest>.*))$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Section:
    heading: str
    start: int  # of the heading's line
    end: int
    text: str


def section(heading: str, text: str) -> str:
    """A section ready to stand in a body. An empty one is left out."""
    return f"## {heading}\n\n{text.strip()}\n\n" if text.strip() else ""


def find(body: str, headings: Collection[str]) -> Section | None:
    """The first section with one of these headings."""
    marks = _headings(body)
    for mark in marks:
        if mark["heading"] in headings:
            following = next(marks, None)
            end = following.start() if following else len(body)
            return Section(mark["heading"], mark.start(), end, body[mark.end() : end].strip())
    return None


def put(body: str, headings: Collection[str], new: str, before: Collection[str] = ()) -> str:
    """Replace a section with `new`. If there is none, add it ahead of `before`, or at the end."""
    if old := find(body, headings):
        return body[: old.start] + new + body[old.end :]
    if following := find(body, before):
        return body[: following.start] + new + body[following.start :]
    gap = "" if not new or not body or body.endswith("\n\n") else "\n"
    return body + gap + new


def _headings(body: str) -> Iterator[re.Match[str]]:
    fence, listed = "", False
    for mark in _MARK.finditer(body):
        if not mark["heading"] and not mark["fence"]:
            continue
        if listed and not mark[0].startswith(" "):  # a list item's code ends with the item
            fence = ""
        if not fence and mark["heading"]:
            yield mark
        elif not fence:
            inline_code = mark["fence"].startswith("`") and "`" in mark["rest"]
            fence, listed = "" if inline_code else mark["fence"], bool(mark["item"])
        elif (mark["fence"] or "").startswith(fence) and not (mark["item"] or mark["rest"].strip()):
            fence = ""
