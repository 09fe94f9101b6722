"""Write blocks as Markdown, page by page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from vaultagent.sources.pdf.blocks import ITEM, PdfBlock
from vaultagent.sources.pdf.lines import pieces_of
from vaultagent.sources.pdf.spelling import Vocabulary
from vaultagent.vault.markup import markdown

_ORDERED = re.compile(r"\d{1,3}[.)] ")
_MOST_SPACES = 80
_MOST_DEPTH = 5


def pages_of(blocks: Sequence[PdfBlock], count: int, vocabulary: Vocabulary) -> tuple[str, ...]:
    """A block belongs to the page on which it starts."""
    pages: list[list[str]] = [[] for _ in range(count)]
    for (page, is_list), run in groupby(blocks, lambda one: (one.column.page, _is_listed(one))):
        if is_list:
            pages[page].append("\n".join(_items(list(run), vocabulary)))
        else:
            pages[page] += [_block(block, vocabulary) for block in run]
    return tuple("\n\n".join(page) for page in pages)


def _is_listed(block: PdfBlock) -> bool:
    """Markdown has no lists by letter or by "[1]", so those items stay paragraphs."""
    start = block.lines[0].text
    is_bullet = not start[0].isalnum() and start[0] not in "([—"
    return block.kind == "item" and (is_bullet or bool(_ORDERED.match(start)))


def _block(block: PdfBlock, vocabulary: Vocabulary) -> str:
    if block.kind == "code":
        return markdown.fence(_code(block))
    if block.kind == "table":
        return _table(block, vocabulary)
    if block.lines[0].is_field:
        return "\n\n".join(markdown.literal(piece.text) for piece in pieces_of(block.lines))
    text = vocabulary.joined(block.lines)
    if block.kind == "heading":
        return f"{'#' * block.level} {markdown.escape(text)}"
    text = markdown.literal(text)
    return markdown.quoted(text) if block.kind == "aside" else text


def _items(blocks: Sequence[PdfBlock], vocabulary: Vocabulary) -> Iterator[str]:
    parents: list[tuple[float, int]] = []  # each one's indent on the page, and its text's here
    for block in blocks:
        first, text = block.lines[0], vocabulary.joined(block.lines)
        indent = first.left - block.column.left
        while parents and (indent < parents[-1][0] + first.size or len(parents) > _MOST_DEPTH):
            parents.pop()
        number, mark = _ORDERED.match(text), ITEM.match(text)
        lead = " " * (parents[-1][1] if parents else 0)
        lead += f"{number[0][:-2]}. " if number else "- "
        parents.append((indent, len(lead)))
        yield lead + markdown.literal(text[mark.end() if mark else 0 :])


def _table(block: PdfBlock, vocabulary: Vocabulary) -> str:
    rows = [[vocabulary.joined(cell) for cell in row] for row in block.cells]
    if all(cell.endswith(":") for row in rows for cell in row[::2] if cell):  # labels and values
        pairs = (" ".join(row[at : at + 2]) for row in rows for at in range(0, len(row), 2))
        return "\n\n".join(markdown.literal(pair) for pair in pairs if pair.strip())
    return markdown.table([[markdown.escape(cell) for cell in row] for row in rows])


def _code(block: PdfBlock) -> str:
    """With the indents and blank lines that the places of its pieces show."""
    pieces = pieces_of(block.lines)
    advance = max(1, median(piece.width / len(piece.text) for piece in pieces))
    margin = min(piece.left for piece in pieces)
    pitches = [0, *(lower.baseline - upper.baseline for upper, lower in pairwise(block.lines))]
    lines = []
    for row, pitch in zip(block.lines, pitches, strict=True):
        text, reached = "\n" if pitch > 1.9 * row.size else "", margin
        for piece in row.pieces:
            text += " " * min(round((piece.left - reached) / advance), _MOST_SPACES) + piece.text
            reached = piece.right
        lines.append(text)
    return "\n".join(lines)
