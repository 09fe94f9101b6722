"""What a page's drawn shapes tell about its text: bullets, and the rules between cells."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vaultagent.sources.pdf.lines import PdfLine


class Shape(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rules:
    """The thin upright lines, which part a table's cells however close their texts are."""

    def __init__(self, shapes: Iterable[Shape] = ()) -> None:
        self._rules = sorted(s for s in shapes if s.right - s.left < 3 and s.bottom - s.top > 8)

    def part(self, left: float, right: float, y: float) -> bool:
        start, end = (bisect_left(self._rules, (x,)) for x in (left, right))
        return any(rule.top < y < rule.bottom for rule in self._rules[start:end])


def with_drawn_bullets(pieces: Sequence[PdfLine], shapes: Iterable[Shape]) -> list[PdfLine]:
    """Browsers draw a list's bullets as small shapes, not as text."""
    dots: dict[int, list[float]] = defaultdict(list)  # by their height on the page
    for left, top, right, bottom in shapes:
        if 2 < right - left < 7 and abs((right - left) - (bottom - top)) < 0.5:
            dots[round((top + bottom) / 2)].append((left + right) / 2)
    marked = []
    for piece in pieces:
        middle = round(piece.baseline - 0.3 * piece.size)
        level = (x for y in range(middle - 2, middle + 3) for x in dots.get(y, ()))
        dot = next((x for x in level if 0.4 < (piece.left - x) / piece.size < 1.6), None)
        marked.append(piece if dot is None else replace(piece, text=f"• {piece.text}", left=dot))
    return marked
