"""A page of HTML, fetched or saved from a browser. sources/html/ finds its article."""

import re
from copy import deepcopy
from pathlib import Path

from vaultagent.core.progress import Report
from vaultagent.sources.document import Page
from vaultagent.sources.format import Format, Origin
from vaultagent.sources.sites.known import is_player
from vaultagent.text.encoding import decode_page

_HTML_START = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)


def read_page(report: Report, file: Path, origin: Origin) -> Page:
    return page_in(decode_page(file.read_bytes(), origin.content_type, origin.url), origin)


def page_in(source: str, origin: Origin) -> Page:
    """Ask the site's own extractor first, and the general one if that declines."""
    from vaultagent.sources.html import article, parsing

    if (tree := parsing.parse(source)) is None:
        return Page()
    if origin.extractor and (document := origin.extractor(deepcopy(tree), origin.url)):
        return Page(document)
    return article.extract(tree, source, origin.url, is_player)


def warm_up(report: Report) -> None:
    """Load the extractor ahead of the first page."""
    page_in("<html><title>a</title><body><p>b</p><time>May 2020</time>", Origin())


FORMAT = Format(
    read_page,
    suffixes=(".html", ".htm"),
    media_types=r"text/html|application/xhtml\+xml",
    guess=lambda clues: bool(_HTML_START.search(clues.head[:1024])),
    runs_in="warm child",
)
