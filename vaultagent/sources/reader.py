"""Decide what a link or a file is, and read it."""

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
from vaultagent.sources.format import Clues, Format, Origin
from vaultagent.sources.formats.web_page import warm_up
from vaultagent.sources.html import walls
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.media.recording import NoMedia, ReadOptions
from vaultagent.sources.registry import format_of_download, format_of_file
from vaultagent.sources.sites.known import is_media_site, site_of
from vaultagent.web.fetch import Fetcher, Response

_EXTRACTORS = 2
_IDLE_SECONDS = 5  # after which an extractor ends
_NOTICE_CHARACTERS = 400
_PAGE_FORWARDS = 3


class SourceReader:
    """Reads a link or a file. `work` is a folder for one job's downloads and finished stages."""

    def __init__(self, fetcher: Fetcher, media: MediaReader) -> None:
        self._fetcher = fetcher
        self._media = media
        self._extractors = WarmChildren(_EXTRACTORS, limits.EXTRACTION_SECONDS, _IDLE_SECONDS)
        self._warming = threading.Lock()

    def link(self, report: Report, url: str, work: Path) -> Document:
        """Raises IsMedia for what `media_link` must read."""
        if (from_api := site_of(url).from_api) and (document := from_api(self._fetcher, url)):
            return document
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
                return replace(article, remarks=(*article.remarks, Message("remark.player_unread")))
            raise

    def file(self, report: Report, file: Path, options: ReadOptions, work: Path) -> Document:
        found, size = format_of_file(file.name), file.stat().st_size
        if not size:
            raise NeedsOwner(Message("file.empty"))
        if not found or not found.read:
            return self._media.file(report, file, options, work)
        if size > found.most_bytes:
            raise NeedsOwner(Message("fetch.too_large", limit=found.most_bytes // limits.MB))
        return self._read(report, found, file, Origin()).document()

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
        rewrite = site_of(link).rewrite
        url = (rewrite and rewrite(link)) or link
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
            url = response.url
            clues = Clues(response.head, response.media_type, urlsplit(url).path.lower())
            found = format_of_download(clues, is_media_site(url))
            if not found.read:
                return Page(mainly_media=True), url
            file = _download(report, response, found, work)
        origin = Origin(url, response.content_type, site_of(url).extractor)
        return self._read(report, found, file, origin), url

    def _read(self, report: Report, found: Format, file: Path, origin: Origin) -> Page:
        assert found.read
        report(Progress("reading"))
        if found.runs_in == "resident":
            result = found.read(report, file, origin)
        else:
            warm = found.runs_in == "warm child"
            with self._extractors.borrow() if warm else Child(limits.EXTRACTION_SECONDS) as child:
                result = child.call(found.read, report, file, origin)
        return result if isinstance(result, Page) else Page(result)


def _download(report: Report, response: Response, found: Format, work: Path) -> Path:
    if found.download_seconds:
        response.allow(found.download_seconds)
    work.mkdir(parents=True, exist_ok=True)
    suffix = Path(urlsplit(response.url).path).suffix.lower()  # a kept original takes this one
    file = work / f"download{suffix if suffix in found.suffixes else ''.join(found.suffixes[:1])}"
    with file.open("wb") as stream:
        for piece in response.pieces(found.most_bytes):
            stream.write(piece)
            if found.download_seconds:
                fraction = min(1, stream.tell() / response.size) if response.size else None
                report(Progress("downloading", fraction))
    return file
