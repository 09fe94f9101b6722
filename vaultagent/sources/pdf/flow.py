"""Join the paragraphs that a column's or a page's end has cut in two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from vaultagent.sources.pdf.blocks import PdfBlock
from vaultagent.sources.pdf.lines import BodyText, PdfLine, ends_sentence, row_of, same_size
from vaultagent.text.sentences import sentences


def rejoined(blocks: Sequence[PdfBlock], body: BodyText) -> list[PdfBlock]:
    """Footnotes, figures and tables that came between the halves follow the whole paragraph."""
    paragraphs = Counter(block.column.page for block in blocks if block.kind != "aside")
    kept: list[PdfBlock] = []
    whole: PdfBlock | None = None  # the paragraph that may be unfinished
    last_part: PdfBlock | None = None
    for block in blocks:
        is_whole_page = paragraphs[block.column.page] == 1
        if kept and not is_whole_page and _continues_table(kept[-1], block):
            is_repeated = _texts(block.cells[0]) == _texts(kept[-1].cells[0])
            kept[-1].cells += block.cells[1:] if is_repeated else block.cells
            continue
        if whole and last_part and _carries_on(last_part, block, last_part is kept[-1]):
            rest = _cut_after_sentence(block) if is_whole_page else None
            whole.lines += block.lines
            last_part = block
            if rest:  # so that the page's link leads to some text of that page
                kept.append(rest)
                whole = last_part = rest
            continue
        kept.append(block)
        if block.kind in ("heading", "item") or _is_running_text(block, whole, body):
            whole = last_part = block if block.kind != "heading" else None
    return kept


def _continues_table(first: PdfBlock, second: PdfBlock) -> bool:
    if not first.kind == second.kind == "table" or second.column.page != first.column.page + 1:
        return False
    return len(first.cells[0]) == len(second.cells[0])


def _texts(row: Sequence[Sequence[PdfLine]]) -> list[str]:
    return [line.text for cell in row for line in cell]


def _is_running_text(block: PdfBlock, before: PdfBlock | None, body: BodyText) -> bool:
    """As a label in a figure is not."""
    if block.kind != "paragraph":
        return False
    is_like_before = before is not None and same_size(block.face, before.face)
    is_long = len(block.lines) > 1 or _fills_its_line(block) or ends_sentence(block.text)
    return is_long and (before is None or is_like_before or not body.is_smaller(block.face))


def _carries_on(first: PdfBlock, second: PdfBlock, is_next: bool) -> bool:
    end, start = first.lines[-1], second.lines[0]
    if second.kind != "paragraph" or ends_sentence(end.text) or end.is_field or start.is_field:
        return False
    if not same_size(end.face, start.face) or (is_next and first.column is second.column):
        return False
    if start.face.mathematical or (len(second.lines) == 1 and not _looks_like_prose(second)):
        return False
    if start.text[0].islower():
        return first.column is not second.column or _fills_its_line(first)
    is_indented = start.left - second.lines[min(1, len(second.lines) - 1)].left > 0.6 * start.size
    return first.column is not second.column and _fills_its_line(first) and not is_indented


def _looks_like_prose(block: PdfBlock) -> bool:
    return ends_sentence(block.text) or _fills_its_line(block)


def _fills_its_line(block: PdfBlock) -> bool:
    line, column = block.lines[-1], block.column
    return len(line.text) > 20 and line.width > 0.8 * (column.right - column.left)


def _cut_after_sentence(block: PdfBlock) -> PdfBlock | None:
    """Keep the block's first sentence in it, and return a block of the rest."""
    length = len(next(iter(sentences(block.text)), block.text))
    for at, line in enumerate(block.lines):
        if length <= len(line.text):
            head, tail = line.text[:length], line.text[length:].strip()
            rest = [row_of([replace(line, text=tail)])] if tail else []
            rest += block.lines[at + 1 :]
            block.lines[at:] = [replace(line, text=head)] if head else []
            return replace(block, lines=rest) if rest else None
        length -= len(line.text) + 1
    return None
