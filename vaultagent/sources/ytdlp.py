"""Download media with yt-dlp, through the gate. For child processes only."""

import io
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import yt_dlp

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.speech import Cue
from vaultagent.sources import captions, media_file
from vaultagent.sources.captions import Track
from vaultagent.sources.document import Document, Marker
from vaultagent.sources.recording import Cookies, Recording, Wishes
from vaultagent.sources.ytdlp_failures import check_ready, failure_of
from vaultagent.vault import encoding
from vaultagent.web import urls

# Other protocols are handed to outside programs, which would not go through the gate.
_NATIVE = "[protocol~='^(https?|m3u8|m3u8_native|http_dash_segments)$']"
PICTURE_FORMAT = f"bestvideo*{_NATIVE}/bestaudio{_NATIVE}/best*{_NATIVE}"
SOUND_FORMAT = f"bestaudio{_NATIVE}/best{_NATIVE}"
# 720 lines keep slides legible, and H.264 is by far the quickest to decode.
FORMAT_ORDER = ["lang", "res:720", "vcodec:h264", "fps:30", "abr~64", "+size", "+br"]
_MOST_TRACKS = 8


def download(
    report: Report, url: str, gate_port: int, cookies: Cookies, wishes: Wishes, work: Path
) -> Recording:
    _confine(gate_port)

    def progressed(state: dict[str, Any]) -> None:
        done = state.get("downloaded_bytes") or 0
        total = state.get("total_bytes") or state.get("total_bytes_estimate")
        if max(done, state.get("total_bytes") or 0) > limits.MEDIA_BYTES:
            raise NeedsOwner(Message("fetch.too_large", limit=limits.MEDIA_BYTES // limits.MB))
        report(Progress("downloading", min(1, done / total) if total else None))

    options = {
        "proxy": f"socks5h://127.0.0.1:{gate_port}",
        "format": PICTURE_FORMAT,
        "format_sort": FORMAT_ORDER,
        "outtmpl": {"default": "media-%(format_id).40s.%(ext)s"},
        "writesubtitles": True,  # some sites are asked for their tracks only if this is on
        "writeautomaticsub": True,
        "subtitleslangs": ["-all"],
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
        **_cookie_options(cookies),
    }
    try:
        with yt_dlp.YoutubeDL(options) as client:
            report(Progress("fetching"))
            info = _one_video(client, client.extract_info(url, download=False))
            check_ready(info)
            return _recording(client, info, wishes)
    except yt_dlp.cookies.CookieLoadError as error:
        raise NeedsOwner(Message("media.cookies")) from error
    except yt_dlp.utils.YoutubeDLError as error:
        raise failure_of(error) from error


def _recording(client: Any, info: dict[str, Any], wishes: Wishes) -> Recording:
    """Sound that comes as a file of its own is fetched only if the captions will not do."""
    spoken, offers = captions.offers_in(info)
    tracks: dict[str, Track] = {}
    for offer in offers[:_MOST_TRACKS]:
        if offer.language not in tracks and (cues := _fetch_track(client, info, offer.entry)):
            tracks[offer.language] = Track(offer.language, cues)
    found = media_file.describe(_fetch(client, info, PICTURE_FORMAT))
    sound = found.sound
    formats = info.get("formats") or ()
    apart = any(one.get("vcodec") == "none" != one.get("acodec") for one in formats)
    apart = apart or any(one.get("acodec") not in (None, "none") for one in formats)
    if not sound and apart and (wishes.keep_video or not (spoken and tracks)):
        sound = media_file.describe(_fetch(client, info, SOUND_FORMAT)).sound
    kept = found.picture if wishes.keep_video else None
    if kept and sound and sound != kept:
        kept = media_file.join(kept, sound)
    site, own = describe(info), found.about
    about = replace(
        site,
        kind=own.kind,
        title=site.title or own.title,
        authors=site.authors or own.authors,
        published=site.published or own.published,
        markers=site.markers or own.markers,
        seconds=own.seconds or site.seconds,
        original=kept,
    )
    return Recording(about, found.picture, sound, (*tracks.values(), *found.tracks), spoken)


def _fetch(client: Any, info: dict[str, Any], wanted: str) -> Path:
    client.format_selector = client.build_format_selector(wanted)
    # `info` also holds the fields of the format that was chosen first.
    formats = info.get("formats") or ()
    chosen = next((one for one in formats if one["format_id"] == info["format_id"]), ())
    fresh = {key: value for key, value in info.items() if key not in chosen}
    done = client.process_ie_result(fresh, download=True)
    return Path(done["requested_downloads"][0]["filepath"])


def _fetch_track(client: Any, info: dict[str, Any], entry: dict[str, Any]) -> tuple[Cue, ...]:
    """A track that cannot be had is passed over, since Whisper can stand in for it."""
    if entry.get("data"):
        return captions.parse(entry["data"].encode(errors="replace"))
    file = Path(client.params["paths"]["home"]) / "track"
    file.unlink(missing_ok=True)
    try:
        client.dl(str(file), {"http_headers": info.get("http_headers"), **entry}, subtitle=True)
        return (
            captions.parse(file.read_bytes()) if file.stat().st_size < captions.LIMIT_BYTES else ()
        )
    except (yt_dlp.utils.YoutubeDLError, FileNotFoundError):
        return ()


def _cookie_options(cookies: Cookies) -> dict[str, object]:
    options: dict[str, object] = {}
    if cookies.file:
        try:  # a copy, because yt-dlp writes back to what it is given
            options["cookiefile"] = io.StringIO(encoding.decode(Path(cookies.file).read_bytes()))
        except OSError as error:
            raise NeedsOwner(Message("media.cookies")) from error
    if cookies.browser:
        browser, _, profile = cookies.browser.partition(":")
        options["cookiesfrombrowser"] = (browser.lower(), profile or None)
    return options


def describe(info: dict[str, Any]) -> Document:
    """What the site says. Whether it is video or audio is settled by the file."""
    day = re.fullmatch(
        r"(\d{4})(\d\d)(\d\d)", info.get("release_date") or info.get("upload_date") or ""
    )
    own_page = info.get("webpage_url") or ""
    return Document(
        "video",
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
