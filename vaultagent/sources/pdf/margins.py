"""Take running heads, footers, and page and line numbers off the pages."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vaultagent.sources.pdf.lines import (
    BodyText,
    PdfLine,
    PdfPage,
    ends_sentence,
    main_face,
    rows_of,
    same_size,
)
from vaultagent.sources.pdf.spelling import letters_of

_MARGIN, _RIM = 0.17, 0.045  # of the page's height
_MOST_ROWS = 3
_EXTRACT_PAGE = 99  # the highest number that is believed of a page by itself
_LINE_NUMBERS = 10  # at least, on a page
_PAGE_NUMBER = re.compile(
    r"[-–—|\[( ]*(?:(?:page|p[áa]g(?:ina|\.)?|p\.) ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:/|of|de) ?\d{1,4})?[-–—|\]) ]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d{1,5}")
_LABEL = re.compile(r"(?:[^\W\d]+[.:]? ){1,2}#?\d+[.:]?")
_PAGE_WORD = re.compile(r"\b(?:page|p[áa]g(?:ina)?|p|seite|hoja|sheet|folio)\b", re.IGNORECASE)


def without_margins(sheets: Sequence[PdfPage], body: BodyText) -> list[PdfPage]:
    """A row at the edge goes if it repeats, holds the page's number, or is where such rows are."""
    sheets = _without_line_numbers(sheets, body)
    laid_out = [rows_of(sheet.pieces) for sheet in sheets]
    edges = [
        _edge_rows(rows, sheet.height, body) for sheet, rows in zip(sheets, laid_out, strict=True)
    ]
    repeats = Counter(
        key for page, rows in enumerate(edges) for key in {k for r in rows for k in _keys(r, page)}
    )
    edges = [
        [
            row
            for row in rows
            if repeats[_place(row), row.text] > 1 or not _is_label(row, sheet, body)
        ]
        for sheet, rows in zip(sheets, edges, strict=True)
    ]
    titles = (
        {letters_of(row.text) for row in laid_out[0] if body.is_larger(row.face)}
        if sheets
        else set()
    )
    running = [
        [
            row
            for row in rows
            if _is_running(row, page, len(sheets), repeats, body)
            or _is_at_the_rim(row, sheets[page], body)
            or (page and _repeats_title(row, titles, body))
        ]
        for page, rows in enumerate(edges)
    ]
    places = Counter(_place(row) for rows in running for row in rows)
    # Where other pages have their text, it proves nothing that a few rows repeat.
    taken = Counter(_place(row) for rows in laid_out for row in rows)
    margins = {
        at for at, count in places.items() if count >= max(2, len(sheets) / 3, taken[at] / 2)
    }
    close = _close_heads(laid_out)
    cleared = []
    for page, sheet in enumerate(sheets):
        usual = [row for row in edges[page] if _place(row) in margins]
        gone = [*running[page], *usual, *close[page]]
        if not page:  # where a letterhead is the title
            gone = [row for row in gone if not body.is_larger(row.face)]
        pieces = {piece for row in gone for piece in row.pieces}
        cleared.append(replace(sheet, pieces=[one for one in sheet.pieces if one not in pieces]))
    return cleared


def _without_line_numbers(sheets: Sequence[PdfPage], body: BodyText) -> list[PdfPage]:
    """A manuscript counts its lines beside the text, in figures of a type of their own."""
    beside = [_figures_beside_text(sheet, body) for sheet in sheets]
    faces = set()
    for sheet, numbers in zip(sheets, beside, strict=True):
        values = {int(piece.text) for piece in numbers}
        counted = sum(value + 1 in values for value in values)
        if counted >= max(_LINE_NUMBERS, len(sheet.pieces) / 4):
            faces.add(main_face(numbers))
    return [
        replace(sheet, pieces=[p for p in sheet.pieces if not (p.face in faces and p in numbers)])
        for sheet, numbers in zip(sheets, beside, strict=True)
    ]


def _figures_beside_text(sheet: PdfPage, body: BodyText) -> set[PdfLine]:
    worded = [piece for piece in sheet.pieces if not piece.text.isdecimal()]
    left = min((piece.left for piece in worded), default=0)
    right = max((piece.right for piece in worded), default=0)
    in_words = {piece.face for piece in worded if len(piece.text) > 3}
    return {
        piece
        for piece in sheet.pieces
        if piece.text.isdecimal() and len(piece.text) < 6 and not left < piece.right <= right
        # A table's first column may count too, but in the type of its other cells.
        if piece.face not in in_words or piece.size < 0.7 * body.face.size
    }


def _close_heads(pages: Sequence[Sequence[PdfLine]]) -> list[list[PdfLine]]:
    """The same words first or last on most pages need no white space to show what they are."""
    outermost = [[*rows[:1], *rows[-1:]] if len(rows) > _MOST_ROWS else [] for rows in pages]
    repeats = Counter((_place(row), row.text) for rows in outermost for row in rows)
    least = max(3, 0.75 * len(pages))
    return [
        [
            row
            for row in rows
            if repeats[_place(row), row.text] >= least and len(row.pieces) == 1
            if not ends_sentence(row.text) and not row.is_field and row.size <= 12
        ]
        for rows in outermost
    ]


def _repeats_title(row: PdfLine, titles: Collection[str], body: BodyText) -> bool:
    is_plain = not (row.face.bold or body.is_larger(row.face))
    return is_plain and len(row.text) > 8 and letters_of(row.text) in titles


def _edge_rows(rows: Sequence[PdfLine], height: float, body: BodyText) -> list[PdfLine]:
    """The rows in the top and bottom margins that white space parts from the rest."""
    found: list[PdfLine] = []
    for inwards, edge in ((rows, 0), (rows[::-1], height)):
        apart = 0
        for count, row in enumerate(inwards[:_MOST_ROWS], 1):
            if abs(row.baseline - edge) > _MARGIN * height or row.is_field:
                break
            if _is_in_table(inwards[count - 1 : count + 2]):
                break
            if count == len(inwards):
                apart = count if _PAGE_NUMBER.fullmatch(row.text) else apart
            elif abs(inwards[count].baseline - row.baseline) > 1.3 * body.pitch * row.size:
                apart = count
        for count, row in enumerate(inwards[:apart]):
            # Further in, cells are a table's heading, which is repeated on each of its pages.
            if not count or len(row.pieces) < 3:
                found.append(row)
    last = rows[-1] if rows else None  # a small layout leaves its number far above the edge
    if last and last.baseline > 0.75 * height and _PAGE_NUMBER.fullmatch(last.text):
        found.append(last)
    return found


def _is_in_table(rows: Sequence[PdfLine]) -> bool:
    """Whether the first of three rows has its cells in line with the next's, at their pitch."""
    if len(rows) < 3 or min(len(row.pieces) for row in rows) < 2:
        return False
    row, second, third = rows
    is_even = abs(row.baseline - second.baseline) < 1.25 * abs(second.baseline - third.baseline)
    in_line = sum(map(PdfLine.overlaps, row.pieces, second.pieces))
    return is_even and same_size(row.face, second.face) and 2 * in_line > len(row.pieces)


def _is_label(row: PdfLine, sheet: PdfPage, body: BodyText) -> bool:
    """Such as "Question 2" in the text's own size and at its left edge, which may be on page 2."""
    if len(row.pieces) > 1 or body.is_smaller(row.face) or _PAGE_WORD.search(row.text):
        return False
    if not _LABEL.fullmatch(row.text) or (2 * row.baseline > sheet.height and ":" not in row.text):
        return False
    return row.left < min(piece.left for piece in sheet.pieces) + row.size


def _keys(row: PdfLine, page: int) -> Iterator[tuple[object, ...]]:
    """What a row shares with its like: all its text, or all but a number that counts the pages."""
    yield _place(row), row.text
    # The rest of a plain row may change with the chapter. That of a bold one is a section's name.
    is_plain = not row.face.bold and row.size <= 12
    for text in (piece.text for piece in row.pieces) if is_plain else (row.text,):
        for number in _NUMBER.finditer(text[:200]):
            around = text[: number.start()], text[number.end() :]
            yield _place(row), around, int(number[0]) - page


def _place(row: PdfLine) -> tuple[int, int]:
    return round(row.baseline / 6), round(row.size)


def _is_at_the_rim(row: PdfLine, sheet: PdfPage, body: BodyText) -> bool:
    """As the date and the address are that a browser adds, even to a single page."""
    distance = min(row.baseline, sheet.height - row.baseline)
    return distance < _RIM * sheet.height and body.is_smaller(row.face)


def _is_running(
    row: PdfLine, page: int, pages: int, repeats: Counter[tuple[object, ...]], body: BodyText
) -> bool:
    least = 2 if pages < 8 else 3
    same_text, *counted = (repeats[key] >= least for key in _keys(row, page))
    if body.is_larger(row.face):
        has_number_apart = len(row.pieces) > 1 and any(counted)
        # A few slides in a row may have one title.
        same_text = same_text and 2 * repeats[_place(row), row.text] >= pages - 1
        return (same_text or has_number_apart) and row.size < 1.5 * body.face.size
    if any(counted):
        return True
    if row.text.isdecimal():  # a year or a total, unless it could count these pages or an extract's
        return len(row.text) < 5 and int(row.text) <= (pages + 1 if pages > 1 else _EXTRACT_PAGE)
    if same_text or _PAGE_NUMBER.fullmatch(row.text):
        return True
    if len(row.pieces) not in (2, 3) or ends_sentence(row.text) or row.face.bold:
        return False
    first, last = row.pieces[0], row.pieces[-1]
    beside = ((first, row.pieces[1].left - first.right), (last, last.left - row.pieces[-2].right))
    return any(
        _PAGE_NUMBER.fullmatch(piece.text)
        and gap > 2 * row.size
        and (body.is_smaller(row.face) or not piece.text.isdecimal() or int(piece.text) == page + 1)
        for piece, gap in beside
    )
