"""Decide what a link or a file is, and read it."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from vaultagent.core import limits
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child, WarmChildren
from vaultagent.sources.document import Document, IsMedia, Page
from vaultagent.sources.format import Clues, Format, Origin
from vaultagent.sources.formats.web_page import warm_up
from vaultagent.sources.html import notices, walls
from vaultagent.sources.later_pages import with_later_pages
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.media.recording import NoMedia, ReadOptions
from vaultagent.sources.registry import format_of_download, format_of_file
from vaultagent.sources.sites.known import is_media_site, site_of
from vaultagent.sources.sites.wrappers import unwrapped
from vaultagent.web import urls
from vaultagent.web.fetch import Fetcher, Response

_EXTRACTORS = 2
_IDLE_SECONDS = 5  # after which an extractor ends
_NOTICE_CHARACTERS = 400


class SourceReader:
    """Reads a link or a file. `work` is a folder for one job's downloads and finished stages."""

    def __init__(self, fetcher: Fetcher, media: MediaReader) -> None:
        self._fetcher = fetcher
        self._media = media
        self._extractors = WarmChildren(_EXTRACTORS, limits.EXTRACTION_SECONDS, _IDLE_SECONDS)
        self._warming = threading.Lock()

    def link(self, report: Report, url: str, work: Path) -> Document:
        """Raises IsMedia for what `media_link` must read."""
        url = unwrapped(url)
        if (from_api := site_of(url).from_api) and (document := from_api(self._fetcher, url)):
            return document
        if is_media_site(url):
            raise IsMedia
        page, reached = self._page(report, url, work)
        if page.mainly_media:
            raise IsMedia
        return with_later_pages(
            page.document(), reached, page.next_page, lambda one: self._fetch(report, one, work)
        )

    def media_link(self, report: Report, url: str, options: ReadOptions, work: Path) -> Document:
        url = unwrapped(url)
        try:
            return self._media.link(report, url, options, work)
        except NoMedia:
            if is_media_site(url):
                raise
            page, reached = self._page(report, url, work)
            if page.mainly_media and urls.link_id(reached) != urls.link_id(url):
                with suppress(NoMedia):  # yt-dlp does not follow a page that forwards by a script
                    return self._media.link(report, reached, options, work)
            if article := page.article:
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
        page = self._read(report, found, file, Origin())
        document = page.document()
        if page.next_page and page.next_page.starts_a_series:
            return replace(
                document, remarks=(*document.remarks, Message("remark.pages_not_fetched"))
            )
        return document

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

    def _page(self, report: Report, link: str, work: Path) -> tuple[Page, str]:
        """What a link leads to in the end, and the address of that."""
        rewrite = site_of(link).rewrite
        asked = (rewrite and rewrite(link)) or link
        for _ in range(limits.PAGE_FORWARDS + 1):
            page, url = self._fetch(report, asked, work)
            if not page.forwards_to:
                break
            asked = unwrapped(page.forwards_to)
        else:
            raise NeedsOwner(Message("fetch.redirects", limit=limits.PAGE_FORWARDS))
        if (article := page.article) is None:
            return page, url
        if lack := walls.dead_end(link, url, article.content):
            return Page(lack=Message(f"page.{lack}")), url
        if article.layout == "text" and notices.is_notice(asked, url, article):
            raise TryLater(Message("page.notice", title=article.title[:100] or urls.host_of(url)))
        if article.layout == "text" and notices.may_stand_in(asked, url, article):
            article = replace(article, stand_in=url)
        # Sites send many links to the front page or to a notice, which makes them no one source.
        is_own_page = urlsplit(url).path.strip("/") and len(article.content) > _NOTICE_CHARACTERS
        if is_own_page and urls.route_of(link) in ("", urls.route_of(url)):
            article = replace(article, also_at=(url,))
        return replace(page, article=article), url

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
