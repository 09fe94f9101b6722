"""PDFs. `read_pdf` runs in a child process, and sources/pdf does the work."""

from pathlib import Path

from vaultagent.core import limits
from vaultagent.core.progress import Report
from vaultagent.sources.document import Document
from vaultagent.sources.format import Format, Origin


def read_pdf(report: Report, file: Path, origin: Origin) -> Document:
    from vaultagent.sources.pdf import pages

    return pages.read(report, file)


FORMAT = Format(
    read_pdf,
    suffixes=(".pdf",),
    signature=rb"\s*%PDF-",
    # Without the signature this label is often wrong, so it counts only as a guess.
    guess=lambda clues: clues.media_type == "application/pdf",
    most_bytes=limits.PDF_BYTES,
    download_seconds=limits.PDF_SECONDS,
)
