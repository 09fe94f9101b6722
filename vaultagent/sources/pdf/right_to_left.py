"""Hebrew and Arabic, whose letters a PDF may hold in any order. Only their places are sure."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from vaultagent.sources.pdf.lines import PdfPage

LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")  # forms that no search would find
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ",", "ES": ",", "ET": "%"}
# Over a letter for each class: the stretches that run against their line.
_RUNS_RIGHT = re.compile(r"L(?:[^R]*L)?(?:[ ,]?N+)*|%?N+(?:,N+)*%?")
_RUNS_LEFT = re.compile(r"R(?:[^L]*R)?")

# Some files name a bracket by its shape and others by its meaning.
_BRACKET_FACING_OUT = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")
_FLIPPED = dict(zip("()[]", ")(][", strict=True))


def is_most_of(text: str) -> bool:
    return 2 * len(LETTER.findall(text)) > sum(map(str.isalpha, text))


def in_reading_order(printed: Sequence[str]) -> str:
    """`printed` holds a line's letters, each with its marks, and its spaces, from left to right."""
    classes, ordered = _classes(printed), list(printed)
    stretches = [(0, len(printed))]
    if not is_most_of("".join(printed)):
        stretches = [run.span() for run in _RUNS_LEFT.finditer(classes)]
    for start, end in stretches:
        for run in _RUNS_RIGHT.finditer(classes, start, end):
            ordered[run.start() : run.end()] = reversed(printed[run.start() : run.end()])
        ordered[start:end] = reversed(ordered[start:end])
    text = _BRACKET_FACING_OUT.sub(lambda found: _FLIPPED[found[0]], "".join(ordered))
    return _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def ligature(letters: str) -> str:
    """The letters of one glyph. Arabic joins an alef only to the lam before it."""
    return re.sub("^([اأإآ])ل$", r"ل\1", letters)


def mirrored(sheet: PdfPage) -> PdfPage:
    """A page that reads from the right, flipped, so that its first column and cell are leftmost."""
    if not is_most_of("".join(piece.text for piece in sheet.pieces)):
        return sheet
    pieces = [replace(piece, left=-piece.right, right=-piece.left) for piece in sheet.pieces]
    return replace(sheet, pieces=pieces)


def _classes(printed: Sequence[str]) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(one[0]), " ") for one in printed)
