"""Pages that are pictures of text, read by OCR."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import Any

import pypdfium2.raw as pdfium

from vaultagent.engines.video.ocr import PictureReader, PrintedLine
from vaultagent.sources.pdf.lines import Face, PdfLine, PdfPage, with_even_sizes

_READING_SIDE, _FINDING_SIDE = 2000, 1280  # pixels
_STAMP_CHARACTERS = 120  # what a scanner or an archive may add as text, in the margin
_OUTLINED_SHAPES = 200  # from which a page with no text may have its letters drawn as shapes
_SURE = 0.85
_BOX_TO_SIZE = 0.8


def needs_reading(sheet: PdfPage, page: Any) -> bool:
    """Whether the page shows something, and has no text of its own that could be all of it."""
    text = "".join(piece.text for piece in sheet.pieces)[: 4 * _STAMP_CHARACTERS]
    if 2 * sum(unicodedata.category(one) in ("Cc", "Co", "Cn", "So") for one in text) > len(text):
        return True  # its fonts do not say which letters they draw
    is_within = (0.1 < piece.baseline / sheet.height < 0.9 for piece in sheet.pieces)
    if len(text) > _STAMP_CHARACTERS or any(is_within):
        return False
    covered = 0.0
    for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        if not text:
            return True
        left, bottom, right, top = picture.get_bounds()
        covered += (right - left) * (top - bottom)
    if not text:
        return bool(pdfium.FPDFPage_CountObjects(page) > _OUTLINED_SHAPES)
    return bool(covered > 0.5 * page.get_width() * page.get_height())


class ScanReader:
    def __init__(self) -> None:
        self._reader = PictureReader(_FINDING_SIDE)

    def read(self, page: Any, still_working: Callable[[], None]) -> PdfPage:
        """A page that reads badly may lie on its side or upside down, and is tried again turned."""
        scale = _READING_SIDE / max(page.get_size())
        picture = page.render(scale).to_pil()
        found = self._reader.read(picture)
        if _lies_on_its_side(found):
            still_working()
            picture = picture.rotate(-90, expand=True)
            found = self._reader.read(picture)
        if _confidence(found) < _SURE:
            still_working()
            other_way = self._reader.read(picture.rotate(180))
            found = max(found, other_way, key=lambda lines: sum(map(_sure_letters, lines)))
        return PdfPage(picture.height / scale, _pieces(found, scale))


def _lies_on_its_side(found: Sequence[PrintedLine]) -> bool:
    return 2 * sum(_height(line) > 1.5 * _width(line) for line in found) > len(found)


def _confidence(found: Sequence[PrintedLine]) -> float:
    return fmean(line.score for line in found) if found else 0


def _sure_letters(line: PrintedLine) -> int:
    return len(line.text) if line.score >= _SURE else 0


def _width(line: PrintedLine) -> float:
    return math.dist(line.corners[0], line.corners[1])


def _height(line: PrintedLine) -> float:
    return math.dist(line.corners[0], line.corners[3])


def _pieces(found: Sequence[PrintedLine], scale: float) -> list[PdfLine]:
    """The lines, with the slant of the whole page taken out."""
    found = [line for line in found if line.text.strip() and _height(line) < 3 * _width(line)]
    if not found:
        return []
    longest = sorted(found, key=_width)[len(found) // 2 :]
    slope = median(
        (line.corners[1][1] - line.corners[0][1]) / max(1, _width(line)) for line in longest
    )
    lift = median(map(_height, longest)) / 4  # from the middle of a line to its baseline
    pieces = []
    for drawn, line in enumerate(found):
        height = _height(line)
        x = fmean(x for x, _ in line.corners)
        y = fmean(y for _, y in line.corners)
        x, y = x + slope * y, y - slope * x
        half = max(1, _width(line) / 2 - 0.2 * height)  # a box has a margin around its text
        face = Face(round(_BOX_TO_SIZE * height / scale, 1), scanned=True)
        left, right, baseline = (x - half) / scale, (x + half) / scale, (y + lift) / scale
        pieces.append(PdfLine(" ".join(line.text.split()), left, right, baseline, face, drawn))
    return with_even_sizes(pieces)
