"""The order in which a page is read: each column in turn, between what spans them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from vaultagent.sources.pdf.lines import PdfLine, ends_sentence, pieces_of, rows_of
from vaultagent.sources.pdf.spelling import letters_of

_MOST_CUTS = 4  # one inside another
_MOST_GUTTERS = 6  # that are tried for one cut
_PROSE_CHARACTERS = 18


@dataclass
class _Band:
    """A stretch of the page, divided at a gutter."""

    left: list[PdfLine] = field(default_factory=list)
    right: list[PdfLine] = field(default_factory=list)
    spans: bool = False

    @property
    def crossings(self) -> int:
        """How often the drawing of the page went from the left to the right."""
        on_the_left = {piece.drawn for piece in self.left}
        return sum(piece.drawn - 1 in on_the_left for piece in self.right)

    @property
    def is_drawn_by_row(self) -> bool:
        """Tables are drawn row by row. Columns seldom are, except in a scan."""
        return self.crossings > 1

    @property
    def is_prose(self) -> bool:
        """Two columns that were drawn line by line, and not long cells that were drawn in turn."""
        if not (_is_prose(self.left) and _is_prose(self.right)):
            return False
        lines = min(len(rows_of(self.left)), len(rows_of(self.right)))
        return (
            self.crossings > 0.65 * lines or lines > 8 * self.crossings or self.left[0].face.scanned
        )

    @property
    def is_columns(self) -> bool:
        if self.spans or not (self.left and self.right):
            return False
        if letters_of(self.right[0].text) in ("abstract", "resumen"):
            return True  # beside a paper's keywords
        if 2 * sum(one.text.endswith(":") or one.is_field for one in self.left) > len(self.left):
            return False  # labels, whose values are on the right
        if self.is_drawn_by_row:
            return self.is_prose
        return _is_prose(self.left) or _is_prose(self.right) or _is_list(self.right)


def columns_of(pieces: Sequence[PdfLine], cuts: int = _MOST_CUTS) -> list[list[PdfLine]]:
    """The rows of each column, and of each stretch that is not in columns."""
    rows = rows_of(pieces)
    for gutter in _gutters(pieces) if cuts else ():
        bands = _bands(rows, gutter)
        if not any(band.is_columns for band in bands):
            continue
        parts: list[list[PdfLine]] = []
        for is_columns, run in groupby(bands, key=lambda band: band.is_columns):
            if is_columns:
                parts += [side for band in run for side in (band.left, band.right)]
            else:
                parts.append([piece for band in run for piece in band.left + band.right])
        return [column for part in parts for column in columns_of(part, cuts - 1)]
    return [rows] if rows else []


def _gutters(pieces: Sequence[PdfLine]) -> list[float]:
    """Where many long lines start, away from the left margin; the likeliest first."""
    long = [piece for piece in pieces if len(piece.text) >= _PROSE_CHARACTERS]
    margin = min((piece.left for piece in pieces), default=0)
    starts = Counter(round(one.left / 4) for one in long if one.left - margin > 8 * one.size)
    found = []
    for start, _ in starts.most_common(_MOST_GUTTERS):
        # The column's edge may be a little further left, if these lines are indented.
        near = [one.left for one in pieces if -24 < one.left - 4 * start <= 2]
        edges = sorted({round(left) - 3 for left in near}, reverse=True)
        found.append(min(edges, key=lambda x: (sum(p.left < x < p.right for p in pieces), x)))
    return list(dict.fromkeys(found))


def _bands(rows: Sequence[PdfLine], gutter: float) -> list[_Band]:
    bands: list[_Band] = []
    for spans, run in groupby(rows, key=lambda row: _crosses(row, gutter)):
        if spans:
            bands.append(_Band(pieces_of(run), spans=True))
        else:
            bands += _gathered([_divided(strip, gutter) for strip in _strips(list(run))])
    return bands


def _crosses(row: PdfLine, gutter: float) -> bool:
    """A line that only sticks out of its column does not count."""
    if any(0 < one.left - gutter < 2 * one.size for one in row.pieces):
        return False
    return any(one.left < gutter and one.right > gutter + one.size for one in row.pieces)


def _strips(rows: Sequence[PdfLine]) -> Iterator[list[PdfLine]]:
    """The rows, parted where white space runs across the whole page."""
    strip = [rows[0]]
    for upper, lower in pairwise(rows):
        if lower.baseline - upper.baseline > 2.6 * min(lower.size, upper.size):
            yield strip
            strip = []
        strip.append(lower)
    yield strip


def _divided(rows: Sequence[PdfLine], gutter: float) -> _Band:
    band = _Band()
    for piece in pieces_of(rows):
        (band.left if piece.left < gutter else band.right).append(piece)
    return band


def _gathered(strips: Sequence[_Band]) -> list[_Band]:
    """Join the strips that carry on the same two columns."""
    bands = [_Band()]
    is_all_by_row = any(strip.is_drawn_by_row and strip.is_prose for strip in strips)
    right_ends = -1  # when the last band's right column had been drawn
    for strip in strips:
        if not is_all_by_row and strip.is_drawn_by_row:
            strip.spans = True  # a table across both columns
            bands += [strip, _Band()]
            right_ends = -1
            continue
        last = bands[-1]
        starts_anew = right_ends >= 0 and any(one.drawn > right_ends for one in strip.left)
        if starts_anew and not is_all_by_row and _is_drawn_left_first(last):
            bands.append(last := _Band())
            right_ends = -1
        last.left += strip.left
        last.right += strip.right
        right_ends = max([right_ends, *(piece.drawn for piece in strip.right)])
    return bands


def _is_drawn_left_first(band: _Band) -> bool:
    if not band.left:
        return len(band.right) < 4  # a date or an address, in the corner above the text
    return band.left[0].drawn < band.right[0].drawn


def _is_prose(pieces: Sequence[PdfLine]) -> bool:
    """Whether these are lines of like width, with sentences that run on from one to the next."""
    rows = rows_of(pieces)
    long = [row for row in rows if len(row.text) >= _PROSE_CHARACTERS]
    if len(long) < 3:
        return False
    usual = median(row.width for row in long)
    running_on = sum(
        upper.width > 0.75 * usual
        and len(upper.text) >= _PROSE_CHARACTERS
        and len(upper.pieces) < 3
        and not ends_sentence(upper.text)
        and lower.text[0].isalpha()
        and not lower.text[0].isupper()
        for upper, lower in pairwise(rows)
    )
    return running_on >= 2 and (running_on >= 8 or 3 * running_on >= len(rows))


def _is_list(pieces: Sequence[PdfLine]) -> bool:
    return sum(piece.text[0] in "•◦▪■●–[" for piece in pieces) >= 3
