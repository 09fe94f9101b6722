"""Find tables by the white space that runs down between their cells."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from vaultagent.sources.pdf.lines import PdfLine, pieces_of

MARKER = re.compile(r"[•◦▪▫■□●○‣⁃∙·*–—-]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[\w{1,8}\+?\w*\]")
CAPTION = re.compile(
    r"(?:fig(?:ur[ea]|\.)|tab(?:l[ea]|\.)|cuadro|gráfic[oa]|listing|listado|algorit(?:hm|mo))"
    r" ?[A-Z]?[\dIVX][\d.IVX]*(?:[:.|]| [-–—|A-Z]|$)",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?|[IVX]+\.")
_MOST_COLUMNS = 40

Cells = list[list[list[PdfLine]]]  # by row and column, the lines of each cell


def starts_table(row: PdfLine) -> bool:
    return _has_cells(row) and not row.is_field


def end_of_table(rows: Sequence[PdfLine], start: int) -> int:
    """Where the rows with cells, and the wrapped lines of those cells, come to an end."""
    last_full = rows[start]
    end = start + 1
    for at in range(start + 1, len(rows)):
        row = rows[at]
        pitch = (row.baseline - rows[at - 1].baseline) / row.size
        if pitch > 3.3 or row.is_field or CAPTION.match(row.text):
            break
        if pitch > 1.6 and len(rows[at - 1].pieces) < len(last_full.pieces) < len(row.pieces) - 1:
            break  # a wider table starts, as an invoice's does under its addresses
        if _has_cells(row):
            last_full = max(row, last_full, key=lambda one: len(one.pieces))
            end = at + 1
        elif sum(row.overlaps(piece) for piece in last_full.pieces) > 1 or pitch > 2.2:
            break
        elif pitch < 1.45 and end == at:
            end = at + 1
    return end


def cells_of(rows: Sequence[PdfLine]) -> Cells | None:
    """None if the gaps do not line up, as in justified text or a formula."""
    full = [row for row in rows if len(row.pieces) > 1]
    if len(full) < 2 or 3 * sum(one.face.mathematical for one in pieces_of(rows)) > len(
        pieces_of(rows)
    ):
        return None
    spans = _column_spans(full)
    gaps = [right[0] - left[1] for left, right in pairwise(spans)]
    if not 1 < len(spans) <= _MOST_COLUMNS:
        return None
    if max(gaps) < 1.5 * rows[0].size and len(full) < 3 and len(spans) < 3:
        return None
    borders = [(left[1] + right[0]) / 2 for left, right in pairwise(spans)]
    pitches = [lower.baseline - upper.baseline for upper, lower in pairwise(rows)]
    widest = sorted(pitches)[-2 if len(pitches) > 3 else -1]
    table: Cells = []
    for row, pitch in zip(rows, [widest, *pitches], strict=True):
        cells: list[list[PdfLine]] = [[] for _ in spans]
        for piece in row.pieces:
            cells[bisect_right(borders, piece.left + min(piece.width / 2, piece.size))].append(
                piece
            )
        is_between_rows = pitch < 0.75 * row.size  # a cell that spans two rows is centred on them
        fits_above = table and not any(a and b for a, b in zip(table[-1], cells, strict=True))
        if (is_between_rows and fits_above) or (table and _continues_row(cells, pitch, widest)):
            for upper, lower in zip(table[-1], cells, strict=True):
                upper += lower
        else:
            table.append(cells)
    return table if len(table) > 1 else None


def _has_cells(row: PdfLine) -> bool:
    if len(row.pieces) < 2 or CAPTION.match(row.text):
        return False
    first, second, *others = row.pieces
    if others:
        return True
    is_near = second.left - first.right < 3 * row.size
    is_label = MARKER.fullmatch(first.text) or _SECTION_NUMBER.fullmatch(first.text)
    return not (is_label and is_near and any(map(str.isalpha, second.text)))


def _column_spans(rows: Sequence[PdfLine]) -> list[tuple[float, float]]:
    """From the fullest rows, since a cell of another row may span several columns."""
    counts = sorted(len(row.pieces) for row in rows)
    usual = counts[len(counts) // 2]
    spans: list[tuple[float, float]] = []
    fullest = pieces_of(row for row in rows if len(row.pieces) >= usual)
    for piece in sorted(fullest, key=lambda one: one.left):
        if spans and piece.left < spans[-1][1] + 0.3 * piece.size:
            spans[-1] = (spans[-1][0], max(spans[-1][1], piece.right))
        else:
            spans.append((piece.left, piece.right))
    return spans


def _continues_row(cells: Sequence[Sequence[PdfLine]], pitch: float, widest: float) -> bool:
    """Whether this line is the wrapped part of the cells above it."""
    filled = [cell[0] for cell in cells if cell]
    if pitch > 1.5 * filled[0].size or any(not any(map(str.isalpha, c.text)) for c in filled):
        return False
    is_closer = pitch < 0.8 * widest
    runs_on = all(piece.text[0].islower() for piece in filled)
    if len(filled) == len(cells):
        return is_closer and any(piece.text[0].islower() for piece in filled)
    return is_closer or (runs_on and not cells[0])
