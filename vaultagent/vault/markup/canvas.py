"""JSON Canvas 1.0 files."""

import json
import math
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from vaultagent.core.cache import digest

Side = Literal["top", "right", "bottom", "left"]

# A canvas has no automatic size, so text is measured against Obsidian's default theme, generously.
_CHARACTER_WIDTH = 8.4
_LINE_HEIGHT = 25
_BLOCK_GAP = 16
_PADDING = 26
_HEADING_SCALE = {1: 1.8, 2: 1.55, 3: 1.35}


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    height: int

    def moved(self, right: int, down: int) -> "Box":
        return Box(self.x + right, self.y + down, self.width, self.height)


@dataclass
class Canvas:
    """Ids derive from the names given to the nodes, so the same content gives the same file."""

    _groups: list[dict[str, object]] = field(default_factory=list)
    _cards: list[dict[str, object]] = field(default_factory=list)
    _edges: list[dict[str, object]] = field(default_factory=list)

    def group(self, name: str, box: Box, label: str, color: str | None = None) -> None:
        self._groups.append(_node(name, "group", box, color) | {"label": label})

    def text(self, name: str, box: Box, text: str, color: str | None = None) -> None:
        self._cards.append(_node(name, "text", box, color) | {"text": text})

    def file(self, name: str, box: Box, path: str) -> None:
        self._cards.append(_node(name, "file", box, None) | {"file": path})

    def edge(self, start: str, start_side: Side, end: str, end_side: Side) -> None:
        leaves = {"fromNode": digest(start), "fromSide": start_side}
        arrives = {"toNode": digest(end), "toSide": end_side}
        self._edges.append({"id": digest(start, end), **leaves, **arrives})

    def dumps(self) -> str:
        # Earlier nodes lie underneath, so groups come first.
        content = {"nodes": self._groups + self._cards, "edges": self._edges}
        return json.dumps(content, ensure_ascii=False, indent="\t") + "\n"


def text_height(markdown: str, width: int) -> int:
    """The height at which a card of this width shows all of its text."""
    height = 2.0 * _PADDING
    for line in markdown.split("\n"):
        if not line.strip():
            height += _BLOCK_GAP
            continue
        scale = _HEADING_SCALE.get(len(line) - len(line.lstrip("#")), 1.0)
        room = width - 2 * _PADDING - (32 if line.startswith("- ") else 0)
        shown = re.sub(r"\[\[[^\[\]|]*\||\]\([^()]*\)|^#+ |^- |[\[\]*\\]", "", line)
        height += _wrapped_lines(shown, room / (_CHARACTER_WIDTH * scale)) * _LINE_HEIGHT * scale
    return math.ceil(height / 10) * 10


def _wrapped_lines(text: str, columns: float) -> int:
    lines, used = 1, 0.0
    for word in text.split():
        size = sum(map(_columns, word))
        if used and used + size > columns:
            lines, used = lines + 1, 0
        lines += int(size // columns)
        used += size % columns + 0.6
    return lines


def _columns(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return 1.3 if character.isupper() else 1


def _node(name: str, kind: str, box: Box, color: str | None) -> dict[str, object]:
    return {"id": digest(name), "type": kind, **vars(box), **({"color": color} if color else {})}
