"""Open a PDF with PDFium, and get the text on each page by whichever means it needs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pypdfium2

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.video import ocr
from vaultagent.sources.document import Document
from vaultagent.sources.pdf import forms, layout, scans, text_layer
from vaultagent.sources.pdf.lines import PdfPage
from vaultagent.sources.pdf.spelling import letters_of

_OPERATOR = re.compile("[=≤≥∑∏∫√]")


def read(report: Report, file: Path) -> Document:
    try:
        with pypdfium2.PdfDocument(file) as pdf:
            if len(pdf) > limits.PDF_PAGES:
                raise NeedsOwner(Message("pdf.too_long", pages=len(pdf), limit=limits.PDF_PAGES))
            _check_size(report, pdf)
            pdf.init_forms()
            sheets, scanned = _own_text(report, pdf)
            remarks = _read_scans(report, pdf, sheets, scanned)
            stated = _stated(pdf)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise NeedsOwner(Message("pdf.locked" if locked else "pdf.damaged")) from error
    document = layout.document_of(report, sheets, stated)
    return replace(document, original=file, remarks=(*remarks, *_lacks(sheets, bool(remarks))))


def _check_size(report: Report, pdf: Any) -> None:
    """Counting the characters is much quicker than placing them."""
    characters = 0
    for number in range(len(pdf)):
        report(Progress("reading"))
        with closing(pdf[number]) as page:
            characters += page.get_textpage().count_chars()
        if characters > limits.TEXT_BYTES:
            raise NeedsOwner(Message("note.too_much_text", limit=limits.TEXT_BYTES // limits.MB))


def _own_text(report: Report, pdf: Any) -> tuple[list[PdfPage], list[int]]:
    """Each page's text, and the numbers of the pages that need OCR."""
    sheets, scanned = [], []
    for number in range(len(pdf)):
        report(Progress("reading", number / len(pdf)))
        with closing(pdf[number]) as page:
            sheet = text_layer.read(page)
            if scans.needs_reading(sheet, page):
                scanned.append(number)
            sheets.append(forms.filled_in(sheet, page))
    return sheets, scanned


def _read_scans(
    report: Report, pdf: Any, sheets: list[PdfPage], scanned: Sequence[int]
) -> list[Message]:
    """Put what OCR reads into `sheets`, and return what the note must say about it."""
    if not scanned:
        return []
    counts = {"count": len(scanned), "pages": len(sheets)}
    if obstacle := ocr.obstacle():
        return [Message("remark.scan_unread", missing=obstacle.library or "RapidOCR", **counts)]
    reader, within = scans.ScanReader(), scanned[: limits.PDF_SCANNED_PAGES]
    recognised = 0
    for done, number in enumerate(within):
        tell = partial(report, Progress("scanning", done / len(within)))
        tell()
        with closing(pdf[number]) as page:
            seen = reader.read(page, tell)
        if _letters(seen) > 1.2 * _letters(sheets[number]):
            sheets[number] = seen
            recognised += 1
    remarks = (
        [Message("remark.scan_read", count=recognised, pages=len(sheets))] if recognised else []
    )
    if unread := scanned[len(within) :]:
        remarks.append(
            Message("remark.scan_limit", limit=len(within), count=len(unread), first=unread[0] + 1)
        )
    return remarks


def _letters(sheet: PdfPage) -> int:
    return sum(sum(map(str.isalnum, piece.text)) for piece in sheet.pieces)


def _lacks(sheets: Sequence[PdfPage], is_explained: bool) -> Iterator[Message]:
    blank = sum(not sheet.pieces for sheet in sheets)
    if blank == len(sheets) and not is_explained:
        yield Message("remark.scan")
    elif blank * 4 > len(sheets) and not is_explained:
        yield Message("remark.partly_scan", blank=blank, pages=len(sheets))
    pieces = (piece for sheet in sheets for piece in sheet.pieces)
    formulas = [one for one in pieces if one.face.mathematical and _OPERATOR.search(one.text)]
    if formulas:
        yield Message("remark.flat_formulas")


def _stated(pdf: Any) -> layout.Stated:
    facts = pdf.get_metadata_dict()
    bookmarks = {
        (place.get_index(), letters_of(bookmark.get_title()))
        for bookmark in pdf.get_toc()
        if (place := bookmark.get_dest())
    }
    return layout.Stated(facts.get("Title", "").strip(), facts.get("Author", "").strip(), bookmarks)
