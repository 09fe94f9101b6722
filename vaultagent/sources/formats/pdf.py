"""A PDF's text, page by page. `read_pdf` runs in a child process."""

import re
from pathlib import Path
from statistics import median_high
from typing import Any

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.sources.document import Document
from vaultagent.sources.format import Format, Origin

# What authoring tools leave in the title field.
_NO_TITLE = re.compile(r"untitled.*|sin título.*|microsoft \w+ - .*|.*\.\w{3,4}|\W*", re.IGNORECASE)
_NO_AUTHOR = re.compile(r"anonymous|unknown|admin\w*|user|usuario|\W*", re.IGNORECASE)


def read_pdf(report: Report, file: Path, origin: Origin) -> Document:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file) as pdf:
            if len(pdf) > limits.PDF_PAGES:
                raise NeedsOwner(Message("pdf.too_long", pages=len(pdf), limit=limits.PDF_PAGES))
            pages = []
            for number in range(len(pdf)):
                report(Progress("reading", number / len(pdf)))
                pages.append(_page_text(pdf[number]))
            facts = pdf.get_metadata_dict()
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise NeedsOwner(Message("pdf.locked" if locked else "pdf.damaged")) from error
    title, author = facts.get("Title", "").strip(), facts.get("Author", "").strip()
    day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", facts.get("CreationDate", ""))
    blank = sum(not page for page in pages)
    remark = None
    if blank == len(pages):
        remark = Message("remark.scan")
    elif blank * 4 > len(pages):
        remark = Message("remark.partly_scan", blank=blank, pages=len(pages))
    return Document(
        "pdf",
        title="" if _NO_TITLE.fullmatch(title) else title,
        authors=() if _NO_AUTHOR.fullmatch(author) else (author,),
        published="-".join(day.groups()) if day else "",
        pages=tuple(pages),
        original=file,
        remarks=(remark,) if remark else (),
    )


def reflow(text: str) -> str:
    """Join printed lines into paragraphs. One ends at a line that stops short of the margin."""
    text = re.sub("[\x02\ufffe\u00ad](\r?\n)?", "", text)  # hyphens at the ends of lines
    lines = [" ".join(line.split()) for line in text.splitlines()]
    width = median_high([len(line) for line in lines if line] or [0])
    paragraphs = [""]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        paragraphs[-1] += f" {line}"
        closed = line.endswith((".", "!", "?", ":", "”", '"'))
        short = len(line) < width * (0.9 if closed else 0.7)
        listed = re.match(r"[•◦▪*-] |\d{1,2}[.)] ", following)
        if not line or listed or (short and not following[:1].islower()):
            paragraphs.append("")
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def _page_text(page: Any) -> str:
    try:
        return reflow(page.get_textpage().get_text_range())
    finally:
        page.close()


FORMAT = Format(
    read_pdf,
    suffixes=(".pdf",),
    signature=rb"\s*%PDF-",
    # Without the signature this label is often wrong, so it counts only as a guess.
    guess=lambda clues: clues.media_type == "application/pdf",
    most_bytes=limits.PDF_BYTES,
    download_seconds=limits.PDF_SECONDS,
)
