"""The steps from the pieces of text on each page to a Document."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from vaultagent.core.progress import Progress, Report
from vaultagent.sources.document import Document
from vaultagent.sources.pdf import flow, front_matter, outline, right_to_left, to_markdown
from vaultagent.sources.pdf.blocks import PdfBlock, blocks_of, without_axes
from vaultagent.sources.pdf.columns import columns_of
from vaultagent.sources.pdf.lines import BodyText, PdfLine, PdfPage, body_text
from vaultagent.sources.pdf.margins import without_margins
from vaultagent.sources.pdf.spelling import Vocabulary


@dataclass(frozen=True)
class Stated:
    """What a file says of itself, apart from its pages."""

    title: str
    author: str
    bookmarks: Collection[tuple[int, str]]  # the page and the `letters_of` each


def document_of(report: Report, sheets: Sequence[PdfPage], stated: Stated) -> Document:
    sheets = [right_to_left.mirrored(sheet) for sheet in sheets]
    body, vocabulary = body_text(sheets), Vocabulary(sheets)
    blocks: list[PdfBlock] = []
    for page, sheet in enumerate(without_margins(sheets, body)):
        report(Progress("reading"))
        for rows in columns_of(sheet.pieces):
            blocks += blocks_of(rows, page, body)
    blocks = outline.mark_headings(without_axes(blocks), body, stated.bookmarks)
    blocks = front_matter.with_abstract_heading(front_matter.with_whole_title(blocks, body))

    title, under = front_matter.stated_title(stated.title), []
    if printed := front_matter.title_block(blocks, stated.title, body):
        title = front_matter.title_text(printed, stated.title, vocabulary)
        under = front_matter.under_title(blocks, printed)
        for banner in blocks[: blocks.index(printed)]:
            banner.kind = "aside" if banner.kind == "heading" else banner.kind
        if under or not front_matter.is_like_a_section(printed, blocks):
            blocks.remove(printed)
    start = front_matter.abstract_start(blocks, under)
    authors = front_matter.authors(under, stated.author, is_paper=start is not None)
    published = front_matter.day(under, sheets[0].stamp if sheets else "")
    for block in under:
        if start or block.kind == "heading":
            block.kind = "aside"

    outline.set_levels(blocks)
    blocks = flow.rejoined(blocks, body)
    by_page = sorted([*blocks, *_sideways(sheets, body)], key=lambda block: block.column.page)
    return Document(
        "pdf",
        title=title,
        authors=authors,
        published=published,
        abstract=front_matter.abstract(blocks, start, vocabulary)
        if start and start in blocks
        else "",
        pages=to_markdown.pages_of(by_page, len(sheets), vocabulary),
    )


def _sideways(sheets: Sequence[PdfPage], body: BodyText) -> Iterator[PdfBlock]:
    """A turned table, or the upright headings of narrow columns. They follow their page's text."""
    repeats = Counter(sheet.slanted for sheet in sheets)
    for page, sheet in enumerate(sheets):
        is_kept = sheet.slanted and repeats[sheet.slanted] == 1  # a watermark is on every page
        slanted = [PdfLine(sheet.slanted, 0, 1, 0, body.face, 0)] if is_kept else []
        for pieces in (*sheet.sideways, slanted):
            for rows in columns_of(pieces):
                yield from blocks_of(rows, page, body)
