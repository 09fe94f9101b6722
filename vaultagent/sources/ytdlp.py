"""Download media with yt-dlp, through the gate. For child processes only."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import yt_dlp
from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError

from vaultagent.core import limits
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.container import check_length
from vaultagent.sources.document import Document, Marker
from vaultagent.sources.media import Download, NoMedia
from vaultagent.sources.media_links import refuse_collections
from vaultagent.web import urls
from vaultagent.web.fetch import status_failure

# Other protocols are handed to outside programs, which would not go through the gate.
_NATIVE = "[protocol~='^(https?|m3u8|m3u8_native|http_dash_segments)$']"
_LIVE_WAIT_SECONDS = 3600
_NEEDS_LOGIN = re.compile(
    r"sign in|log ?in|private video|is private|members[- ]only|--cookies|age[- ]restrict|password",
    re.IGNORECASE,
)
_NOT_YET = re.compile(r"live event will begin|premieres? (in|will)|not currently live", re.I)


def download(report: Report, url: str, gate_port: int, work: Path) -> Download:
    _confine(gate_port)

    def progressed(state: dict[str, Any]) -> None:
        done = state.get("downloaded_bytes") or 0
        total = state.get("total_bytes") or state.get("total_bytes_estimate")
        if max(done, state.get("total_bytes") or 0) > limits.MEDIA_BYTES:
            raise NeedsOwner(Message("fetch.too_large", limit=limits.MEDIA_BYTES // limits.MB))
        report(Progress("downloading", min(1, done / total) if total else None))

    options = {
        "proxy": f"socks5h://127.0.0.1:{gate_port}",
        "format": f"bestaudio{_NATIVE}/best{_NATIVE}/best*{_NATIVE}",
        "format_sort": ["lang", "abr~64", "+size", "+res"],
        "outtmpl": {"default": "sound.%(ext)s"},
        "paths": {"home": str(work)},
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlist_items": "1",
        "lazy_playlist": True,
        "ffmpeg_location": str(work / "no-ffmpeg"),
        "hls_prefer_native": True,
        "skip_unavailable_fragments": False,
        "fixup": "never",
        "cachedir": False,
        "retries": 2,
        "fragment_retries": 2,
        "socket_timeout": limits.SILENCE_SECONDS,
        "quiet": True,
        "noprogress": True,
        "color": "never",
        "progress_hooks": [progressed],
    }
    try:
        with yt_dlp.YoutubeDL(options) as client:
            report(Progress("fetching"))
            info = _one_video(client, client.extract_info(url, download=False))
            check_ready(info)
            done = client.process_ie_result(info, download=True)
    except yt_dlp.utils.YoutubeDLError as error:
        raise failure_of(error) from error
    return Download(describe(info), Path(done["requested_downloads"][0]["filepath"]))


def check_ready(info: dict[str, Any]) -> None:
    if info.get("is_live") or info.get("live_status") in ("is_live", "is_upcoming", "post_live"):
        raise TryLater(Message("media.live"), _LIVE_WAIT_SECONDS)
    check_length(info.get("duration") or 0)


def describe(info: dict[str, Any]) -> Document:
    formats = info.get("formats") or [info]
    # An unknown codec says nothing. The downloaded file settles it.
    moving = any(entry.get("vcodec") not in (None, "none") for entry in formats)
    day = re.fullmatch(
        r"(\d{4})(\d\d)(\d\d)", info.get("release_date") or info.get("upload_date") or ""
    )
    own_page = info.get("webpage_url") or ""
    return Document(
        "video" if moving else "audio",
        title="" if info.get("direct") else re.sub(r" \(1\)$", "", info.get("title") or ""),
        authors=tuple(filter(None, [info.get("channel") or info.get("uploader")])),
        published="-".join(day.groups()) if day and not info.get("direct") else "",
        description=info.get("description") or "",
        also_at=(own_page,) if urls.is_web(own_page) else (),
        markers=tuple(
            Marker(float(chapter.get("start_time") or 0), chapter.get("title") or "")
            for chapter in info.get("chapters") or ()
        ),
        seconds=float(info.get("duration") or 0),
    )


def failure_of(error: BaseException) -> Failure:
    causes = _causes(error)
    text = re.sub(r"^ERROR: (\[[^\]]+\] )?(\S+: )?", "", str(error)).partition("\n")[0]
    reason = re.split(r"; please report| \(caused by| Use --| See  ?http", text)[0][:200]
    if "unsupported url" in text.lower():
        refuse_collections(text.rpartition(" ")[2])  # a short link may have led to one
        return NoMedia(Message("media.none"))
    if _NOT_YET.search(text):
        return TryLater(Message("media.live"), _LIVE_WAIT_SECONDS)
    if _NEEDS_LOGIN.search(reason) or "--cookies" in text:
        return NeedsOwner(Message("media.login", reason=reason))
    if any(isinstance(cause, CertificateVerifyError) for cause in causes):
        return NeedsOwner(Message("media.failed", reason=reason))
    for cause in causes:
        if isinstance(cause, HTTPError):
            return status_failure(cause.status, cause.response.headers.get("Retry-After", ""))
    if status := re.search(r"HTTP Error (\d{3})", text):
        return status_failure(int(status[1]))
    interrupted = TransportError | OSError | yt_dlp.utils.ContentTooShortError
    if any(isinstance(cause, interrupted) for cause in causes) or "Giving up after" in text:
        return TryLater(Message("media.interrupted", reason=reason))
    return NoMedia(Message("media.failed", reason=reason))


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while isinstance(error, BaseException) and error not in causes:
        causes.append(error)
        wrapped = (getattr(error, "exc_info", None) or (None, None))[1]
        error = getattr(error, "cause", None) or wrapped or error.__context__
    return causes


def _one_video(client: Any, info: dict[str, Any]) -> dict[str, Any]:
    if info.get("_type") not in ("playlist", "multi_video"):
        return info
    # An ordinary page with several players is about its first. A site's own list is refused.
    entries = list(info.get("entries") or ())
    if info.get("extractor_key") not in ("Generic", "HTML5MediaEmbed") or not entries:
        raise NeedsOwner(Message("media.playlist"))
    first = client.process_ie_result(entries[0], download=False)
    if first.get("_type") in ("playlist", "multi_video"):
        raise NeedsOwner(Message("media.playlist"))
    return dict(first)


def _confine(gate_port: int) -> None:
    """Leave this process no way out but the gate, whatever scheme a redirect names."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            del os.environ[name]

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and tuple(arguments[1][:2]) != ("127.0.0.1", gate_port):
            raise PermissionError("only http(s) through the address check is allowed")

    sys.addaudithook(audit)
