"""Gather a column's rows into paragraphs, list items, tables and code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from vaultagent.sources.pdf import tables
from vaultagent.sources.pdf.lines import (
    BodyText,
    Face,
    PdfLine,
    ends_sentence,
    is_unspaced,
    main_face,
    pieces_of,
    row_of,
    same_size,
)

Kind = Literal["paragraph", "heading", "item", "table", "code", "caption", "aside"]

ITEM = re.compile(rf"(?:{tables.MARKER.pattern}) |[•◦▪■●]")
NUMBERED = re.compile(
    r"(?P<number>\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]{1,5}\.|[A-Z]\.)"
    r" (?=[¿¡\"“]?[^\W\d])(?:(?![a-z])|(?<=\.\d )|(?<=\.\d\. ))"
)
_FOOTNOTE = re.compile(r"[⁰¹²³⁴-⁹*∗†‡§⋆?]|\d{1,2} ?[^\W\d]")
_FIGURE = re.compile("fig|gráfic", re.IGNORECASE)
_LABEL_LETTERS = 60
_PUBLISHER = re.compile(
    r"permission to make digital|©|copyright\b|preprint\b|\d+\w\w conference|this work is licensed",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Column:
    page: int
    left: float
    right: float


@dataclass(eq=False)
class PdfBlock:
    kind: Kind  # an aside is a footnote, or what is printed under the title
    lines: list[PdfLine]
    column: Column
    space_above: float = 0  # as a multiple of the usual pitch
    cells: tables.Cells = field(default_factory=list)
    level: int = 0  # of a heading, from 1

    @property
    def text(self) -> str:
        """The lines with spaces between them, and their hyphens not yet mended."""
        return " ".join(line.text for line in self.lines)

    @property
    def face(self) -> Face:
        return main_face(self.lines)

    def split_first_line(self, end: int, start: int) -> tuple["PdfBlock", "PdfBlock"]:
        """A heading of the first line's text up to `end`, and the block from `start` on."""
        first, *others = self.lines
        name, rest = (
            row_of([replace(first, text=text)]) for text in (first.text[:end], first.text[start:])
        )
        lines = [rest, *others] if rest.text else others
        return replace(self, kind="heading", lines=[name]), replace(
            self, lines=lines, space_above=1
        )


def blocks_of(rows: Sequence[PdfLine], page: int, body: BodyText) -> list[PdfBlock]:
    rights = sorted(row.right for row in rows)
    column = Column(page, min(row.left for row in rows), rights[-1 - len(rights) // 12])
    blocks: list[PdfBlock] = []
    above: PdfLine | None = None
    for block in _tables_and_rows(rows, column, body):
        first = block.lines[0]
        pitch = (first.baseline - above.baseline) / max(first.size, above.size) if above else 9
        block.space_above = pitch / body.pitch
        if blocks and _continues(blocks[-1], block, body):
            blocks[-1].lines += block.lines
        else:
            blocks.append(block)
        above = block.lines[-1]
    _mark_footnotes(blocks, body)
    return blocks


def without_axes(blocks: Sequence[PdfBlock]) -> list[PdfBlock]:
    """The numbers along a chart's axes, over its caption, say nothing without the chart."""
    kept, figure_page = [], None
    for block in reversed(blocks):
        letters = sum(map(str.isalpha, block.text))
        if block.kind == "caption":
            figure_page = block.column.page if _FIGURE.match(block.text) else None
        elif letters > _LABEL_LETTERS or block.kind == "code":
            figure_page = None
        if letters or figure_page != block.column.page:
            kept.append(block)
    return kept[::-1]


def _tables_and_rows(rows: Sequence[PdfLine], column: Column, body: BodyText) -> Iterator[PdfBlock]:
    """A block for each table, and one for each other row."""
    at = tried_to = 0
    while at < len(rows):
        row = rows[at]
        kind = _kind_of(row, body)
        if at >= tried_to and kind != "code" and tables.starts_table(row):
            tried_to = tables.end_of_table(rows, at)
            is_prose = _is_stretched(rows[at : tried_to + 1], column)
            if not is_prose and (cells := tables.cells_of(rows[at:tried_to])):
                yield PdfBlock("table", list(rows[at:tried_to]), column, cells=cells)
                at = tried_to
                continue
        yield PdfBlock(kind, [row], column)
        at += 1


def _is_stretched(rows: Sequence[PdfLine], column: Column) -> bool:
    """Whether the gaps are only the wide spaces of a justified paragraph."""
    gapped = [row for row in rows[: max(1, len(rows) - 1)] if len(row.pieces) > 1]
    is_flush = all(abs(row.right - column.right) < 0.4 * row.size for row in gapped)
    has_figures = any(not any(map(str.isalpha, one.text)) for one in pieces_of(gapped))
    return is_flush and not has_figures and any(row.text[0].islower() for row in rows[1:3])


def _kind_of(row: PdfLine, body: BodyText) -> Kind:
    is_typed = all(piece.face.monospaced for piece in row.pieces)
    if is_typed and not body.face.monospaced and not body.is_larger(row.face) and not row.is_field:
        return "code"
    if tables.CAPTION.match(row.text):
        return "caption"
    return "item" if ITEM.match(row.text) else "paragraph"


def _continues(block: PdfBlock, following: PdfBlock, body: BodyText) -> bool:
    """Whether the one row of `following` belongs to `block`."""
    upper, lower = block.lines[-1], following.lines[0]
    if "table" in (block.kind, following.kind) or upper.is_field or lower.is_field:
        return False
    if block.kind == "code":
        is_code = following.kind == "code" or lower.face.monospaced
        return is_code and following.space_above < 3.2
    is_open = not ends_sentence(upper.text)
    runs_on = is_open and lower.text[0].islower()
    is_large = body.is_larger(upper.face)
    has_room = _has_room(upper, lower, block.column)
    is_wrapped = runs_on or (is_open and not has_room and not _is_set_apart(lower, body))
    own_pitch = upper.baseline - block.lines[-2].baseline if len(block.lines) > 1 else 0
    keeps_pitch = lower.baseline - upper.baseline < 1.05 * own_pitch
    if not keeps_pitch and following.space_above > (1.5 if is_wrapped or is_large else 1.22):
        return False
    if not same_size(upper.face, lower.face) and (is_large or not runs_on):
        return False
    if upper.points_to_a_page:
        return False
    if following.kind == "item":  # unless a wrapped sentence happens to start like one
        is_mark = not lower.text[0].isalnum() and lower.text[0] not in "([–—-"
        return block.kind != "item" and is_open and not (has_room or is_mark or is_large)
    if following.kind != "paragraph":
        return is_open and (not has_room or is_large)
    if _is_set_apart(upper, body) and _is_set_apart(lower, body) and _is_alike(upper, lower):
        is_unfinished = is_open or (is_large and upper.text[-1] in ":?")
        return not NUMBERED.match(lower.text) and (is_unfinished or not has_room)
    if _is_set_apart(upper, body) and len(block.lines) < 4 and not runs_on:
        return not has_room and upper.face.bold == lower.face.bold
    if _is_set_apart(lower, body) and not is_open:
        return False
    return _continues_paragraph(block, lower, has_room)


def _continues_paragraph(block: PdfBlock, lower: PdfLine, has_room: bool) -> bool:
    upper = block.lines[-1]
    is_open = not ends_sentence(upper.text)
    if is_open and lower.text[0].islower():
        return not (has_room and block.kind == "item" and lower.left < upper.left)
    if _FOOTNOTE.match(lower.text) and not (is_open and lower.text[0].isdecimal()):
        return False
    shift = (lower.left - upper.left) / lower.size
    if abs(shift) > 0.6 and len(block.lines) > 1 and (shift < 0 or not is_open):
        return False  # an indented first line, or the hanging first line of a reference
    if is_open:
        return not has_room or upper.width > 0.75 * (block.column.right - block.column.left)
    return not has_room


def _has_room(upper: PdfLine, lower: PdfLine, column: Column) -> bool:
    """Whether the lower line's first word would have fitted on the upper line."""
    indent = min(upper.left, lower.left) - column.left  # a quotation is as narrow on the right
    margin = max(column.right - indent, lower.right)
    letters = 1 if is_unspaced(lower.text) else len(lower.text.partition(" ")[0])
    word = lower.width * letters / len(lower.text)
    return margin - upper.right > word + 1.5 * upper.size


def _is_alike(upper: PdfLine, lower: PdfLine) -> bool:
    return same_size(upper.face, lower.face) and upper.face.name == lower.face.name


def _is_set_apart(line: PdfLine, body: BodyText) -> bool:
    return body.is_larger(line.face) or (line.one_face and line.face.bold and not body.face.bold)


def _mark_footnotes(blocks: Sequence[PdfBlock], body: BodyText) -> None:
    """Small print at the foot of a column, from its first mark or notice down."""
    small = 0
    while small < len(blocks) and body.is_smaller(blocks[-1 - small].face):
        small += 1
    if blocks[-1].face.scanned and len(blocks) > 2 and not NUMBERED.match(blocks[-1].text):
        small = max(small, 1)  # a scan does not show that its footnotes are smaller
    is_note = False
    for block in blocks[len(blocks) - small :]:
        starts = _FOOTNOTE.match(block.text) or _PUBLISHER.match(block.text)
        is_note = is_note or (bool(starts) and block.kind != "table" and not block.face.bold)
        if is_note and block.kind in ("paragraph", "item"):
            block.kind = "aside"
