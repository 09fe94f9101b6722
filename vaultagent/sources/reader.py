"""Decide what a link or a file is, and read it."""

import re
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from vaultagent.core import limits
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child, WarmChildren
from vaultagent.sources.document import Document, IsMedia, Page
from vaultagent.sources.formats import clipping
from vaultagent.sources.formats.pdf import read_pdf
from vaultagent.sources.html import walls
from vaultagent.sources.html.page import read_page, warm_up
from vaultagent.sources.media.media_links import MEDIA_SUFFIXES, is_media_site
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.media.recording import NoMedia, ReadOptions
from vaultagent.text import encoding
from vaultagent.web.fetch import Fetcher, Response

PAGE_SUFFIXES = (".html", ".htm")
FILE_SUFFIXES = (".pdf", *PAGE_SUFFIXES, *MEDIA_SUFFIXES)

_EXTRACTORS = 2
_EXTRACTOR_IDLE_SECONDS = 5
_MEDIA_TYPE = re.compile(r"(audio|video)/.*|application/(ogg|mp4|dash\+xml|.*mpegurl)")
_MEDIA_START = re.compile(
    rb"....ftyp(?!avif|hei|mif)|OggS|fLaC|ID3|RIFF....WAVE|\x1aE\xdf\xa3", re.S
)
_HTML_START = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_NOTICE_CHARACTERS = 400
_PAGE_FORWARDS = 3


class SourceReader:
    """`work` is a folder for one job's downloads and finished stages."""

    def __init__(self, fetcher: Fetcher, media: MediaReader) -> None:
        self._fetcher = fetcher
        self._media = media
        self._extractors = WarmChildren(
            _EXTRACTORS, limits.EXTRACTION_SECONDS, _EXTRACTOR_IDLE_SECONDS
        )
        self._warming = threading.Lock()

    def link(self, report: Report, url: str, work: Path) -> Document:
        """Raises IsMedia for what `media_link` must read."""
        if is_media_site(url):
            raise IsMedia
        page = self._page(report, url, work)
        if page.mainly_media:
            raise IsMedia
        return page.document()

    def media_link(self, report: Report, url: str, options: ReadOptions, work: Path) -> Document:
        try:
            return self._media.link(report, url, options, work)
        except NoMedia:
            if not is_media_site(url) and (article := self._page(report, url, work).article):
                return replace(article, remark=Message("remark.player_unread"))
            raise

    def file(self, report: Report, file: Path, options: ReadOptions, work: Path) -> Document:
        suffix, size = file.suffix.lower(), file.stat().st_size
        if not size:
            raise NeedsOwner(Message("file.empty"))
        if suffix == ".pdf":
            return self._pdf(report, file)
        if suffix not in PAGE_SUFFIXES:
            return self._media.file(report, file, options, work)
        if size > limits.PAGE_BYTES:
            raise NeedsOwner(Message("fetch.too_large", limit=limits.PAGE_BYTES // limits.MB))
        return self._extract(report, file.read_bytes(), None, "").document()

    def expect_pages(self) -> None:
        """Start an extractor now, so that it loads while the inbox settles."""
        if self._warming.acquire(blocking=False):
            threading.Thread(target=self._warm, daemon=True).start()

    def close(self) -> None:
        self._extractors.close()

    def _warm(self) -> None:
        try:
            with suppress(Failure, OSError), self._extractors.borrow() as child:
                child.call(warm_up, lambda _: None)  # a real page would report any failure
        finally:
            self._warming.release()

    def _page(self, report: Report, link: str, work: Path) -> Page:
        url = link
        for _ in range(_PAGE_FORWARDS + 1):
            page, url = self._fetch(report, url, work)
            if not page.forwards_to:
                break
            url = page.forwards_to
        if page.article is None:
            return page
        if lack := walls.dead_end(link, url, page.article.content):
            return Page(lack=Message(f"page.{lack}"))
        # Sites send many links to the front page or to a notice, which makes them no one source.
        if urlsplit(url).path.strip("/") and len(page.article.content) > _NOTICE_CHARACTERS:
            return replace(page, article=replace(page.article, also_at=(url,)))
        return page

    def _fetch(self, report: Report, url: str, work: Path) -> tuple[Page, str]:
        report(Progress("fetching"))
        with self._fetcher.open(url) as response:
            form = _form_of(response)
            if form == "media":
                return Page(mainly_media=True), response.url
            raw = (
                _save(report, response, work) if form == "pdf" else response.read(limits.PAGE_BYTES)
            )
        if isinstance(raw, Path):
            page = Page(self._pdf(report, raw))
        elif form == "html":
            page = self._extract(report, raw, response.content_type, response.url)
        else:
            text = encoding.decode_source(raw, response.content_type)
            page = Page(clipping.read_plain(text, form == "markdown") if text.strip() else None)
        return page, response.url

    def _extract(self, report: Report, raw: bytes, content_type: str | None, url: str) -> Page:
        report(Progress("reading"))
        with self._extractors.borrow() as child:
            return child.call(read_page, report, raw, content_type, url)

    def _pdf(self, report: Report, file: Path) -> Document:
        with Child(limits.EXTRACTION_SECONDS) as child:
            return child.call(read_pdf, report, file)


def _form_of(response: Response) -> str:
    """Servers mislabel files often enough that the first bytes are asked too."""
    kind, head = response.media_type, response.head
    path = urlsplit(response.url).path.lower()
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if _MEDIA_TYPE.fullmatch(kind) or _MEDIA_START.match(head) or is_media_site(response.url):
        return "media"
    if kind in ("text/html", "application/xhtml+xml"):
        return "html"
    if kind == "text/markdown" or (kind == "text/plain" and path.endswith(".md")):
        return "markdown"
    if _HTML_START.search(head[:1024]):
        return "html"
    if path.endswith(MEDIA_SUFFIXES):
        return "media"
    if kind == "application/pdf":
        return "pdf"
    if kind in ("text/plain", "") and b"\0" not in head:
        return "text"
    raise NeedsOwner(Message("page.unsupported", kind=kind[:60] or "?"))


def _save(report: Report, response: Response, work: Path) -> Path:
    response.allow(limits.PDF_SECONDS)
    work.mkdir(parents=True, exist_ok=True)
    file = work / "download.pdf"
    with file.open("wb") as stream:
        for piece in response.pieces(limits.PDF_BYTES):
            stream.write(piece)
            fraction = min(1, stream.tell() / response.size) if response.size else None
            report(Progress("downloading", fraction))
    return file
