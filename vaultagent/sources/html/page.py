"""What a web page turned out to hold. `read_page` runs in a child process."""

from vaultagent.core.progress import Report
from vaultagent.sources.document import Page
from vaultagent.text.encoding import decode_page


def read_page(report: Report, raw: bytes, content_type: str | None, url: str) -> Page:
    from vaultagent.sources.html.article import extract

    return extract(decode_page(raw, content_type, url), url)


def warm_up(report: Report) -> None:
    """Load the extractor and its date parser ahead of the first page."""
    read_page(report, b"<html><title>a</title><body><p>b</p><time>May 2020</time>", None, "")
