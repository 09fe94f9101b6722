"""Printed lines and their places. Lengths are in points, from the page's top left corner."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

_SENTENCE_END = re.compile(r"[.!?:…。！？؟][\"”’»)\]」]*[⁰¹²³⁴-⁹*†]*$")
_PAGE_REFERENCE = re.compile(r"… ?(?:\d{1,4}|[ivx]+)$")
_USUAL_PITCH = 1.2


class Face(NamedTuple):
    """A font at one size."""

    size: float
    name: str = ""
    bold: bool = False
    italic: bool = False
    monospaced: bool = False
    mathematical: bool = False
    scanned: bool = False  # then only its size is known, and roughly


@dataclass(frozen=True, slots=True)
class PdfLine:
    """Text on one baseline: a piece with no wide gap in it, or a row of such pieces."""

    text: str
    left: float
    right: float
    baseline: float
    face: Face  # of most of its text
    drawn: int  # its place in the order in which the page was drawn
    one_face: bool = True
    is_field: bool = False  # a form's value with its label, which is a paragraph by itself
    pieces: tuple["PdfLine", ...] = ()  # of a row

    @property
    def size(self) -> float:
        return self.face.size

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def points_to_a_page(self) -> bool:
        """As an entry in a table of contents does."""
        ends_in_figure = len(self.pieces) > 1 and self.pieces[-1].text.isdecimal()
        return ends_in_figure or bool(_PAGE_REFERENCE.search(self.text[-10:]))

    def overlaps(self, other: "PdfLine") -> bool:
        """Whether one is above the other."""
        return self.left < other.right and other.left < self.right


@dataclass(frozen=True)
class PdfPage:
    """The pieces of text on one page."""

    height: float
    pieces: Sequence[PdfLine]
    stamp: str = ""  # what is printed sideways, such as arXiv's line in the margin
    sideways: Sequence[Sequence[PdfLine]] = ()  # the pieces within the page in each other direction
    slanted: str = ""  # small text at any other angle, such as the headings of narrow columns


@dataclass(frozen=True)
class BodyText:
    """How a document's ordinary text is set."""

    face: Face
    pitch: float  # from one baseline to the next, as a multiple of the size

    def is_larger(self, face: Face) -> bool:
        return face.size > (1.3 if face.scanned else 1.08) * self.face.size

    def is_smaller(self, face: Face) -> bool:
        return face.size < (0.7 if face.scanned else 0.95) * self.face.size


def body_text(sheets: Sequence[PdfPage]) -> BodyText:
    pieces = [piece for sheet in sheets for piece in sheet.pieces]
    prose = [piece for piece in pieces if not piece.face.monospaced]
    if 5 * len(prose) < len(pieces):
        prose = pieces
    face = main_face(prose) if prose else Face(10)
    pitches = [
        (lower.baseline - upper.baseline) / face.size
        for upper, lower in pairwise(pieces)
        if upper.face == lower.face == face and upper.overlaps(lower) and lower.text[0].islower()
    ]
    likely = [pitch for pitch in pitches if 0.9 < pitch < 3]
    return BodyText(face, median_low(likely or [_USUAL_PITCH]))


def main_face(lines: Iterable[PdfLine]) -> Face:
    counts: Counter[Face] = Counter()
    for line in lines:
        counts[line.face] += len(line.text)
    return counts.most_common(1)[0][0]


def with_even_sizes(pieces: Sequence[PdfLine]) -> list[PdfLine]:
    """A scan's sizes are rough, so any near the page's usual one is taken as that."""
    sizes = [piece.size for piece in pieces if piece.face.scanned and len(piece.text) > 15]
    usual = Face(median_low(sizes or [0]), scanned=True)
    return [
        replace(piece, face=usual)
        if piece.face.scanned and 0.6 * usual.size < piece.size < 1.35 * usual.size
        else piece
        for piece in pieces
    ]


def rows_of(pieces: Iterable[PdfLine]) -> list[PdfLine]:
    """The pieces that share a baseline, joined, from the top down."""
    groups: list[list[PdfLine]] = []
    for piece in sorted(pieces, key=lambda one: one.baseline):
        first = groups[-1][0] if groups else None
        if first and piece.baseline - first.baseline < 0.45 * min(piece.size, first.size):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [row_of(group) for group in groups]


def row_of(pieces: Sequence[PdfLine]) -> PdfLine:
    pieces = sorted(pieces, key=lambda one: one.left)
    longest = max(pieces, key=lambda one: len(one.text))
    return replace(
        longest,
        text=" ".join(piece.text for piece in pieces),
        left=pieces[0].left,
        right=max(piece.right for piece in pieces),
        is_field=any(piece.is_field for piece in pieces),
        pieces=tuple(pieces),
    )


def pieces_of(rows: Iterable[PdfLine]) -> list[PdfLine]:
    return [piece for row in rows for piece in row.pieces]


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def is_unspaced(text: str) -> bool:
    """Whether it starts in a script with no spaces between words, such as Chinese."""
    return unicodedata.east_asian_width(text[0]) in "WF"


def same_size(one: Face, other: Face) -> bool:
    return abs(one.size - other.size) < (0.25 if one.scanned else 0.06) * one.size
