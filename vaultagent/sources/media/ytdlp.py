"""Download media with yt-dlp, through the guard proxy. For child processes only."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import yt_dlp

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines.speech.types import Cue
from vaultagent.sources.document import Document, Marker
from vaultagent.sources.media import captions, media_file, remux, stream_choice
from vaultagent.sources.media.captions import Track
from vaultagent.sources.media.recording import Cookies, NoMedia, ReadOptions, Recording, Sample
from vaultagent.sources.media.stream_choice import SiteFormat
from vaultagent.sources.media.ytdlp_errors import check_ready, failure_of, is_of_one_format
from vaultagent.text import encoding
from vaultagent.web import urls

_MOST_TRACKS = 8
_MOST_FORMATS = 6  # that are tried for the pictures, and again for the sound


def download(
    report: Report, url: str, proxy_port: int, cookies: Cookies, options: ReadOptions, work: Path
) -> Recording:
    with _client(report, proxy_port, cookies, work) as client:
        return _recording(client, _extract(client, url), options)


def sample(report: Report, url: str, proxy_port: int, cookies: Cookies, work: Path) -> Sample:
    with _client(report, proxy_port, cookies, work) as client:
        info = _extract(client, url)
        spoken, tracks = _tracks(client, info)
        sounds = stream_choice.sounds(info)
        formats = (sounds or stream_choice.pictures(info))[:_MOST_FORMATS]
        for one in formats:
            try:
                client.dl(str(work / "start"), one, test=True)
                break
            except yt_dlp.utils.YoutubeDLError as error:
                if one is formats[-1] or not is_of_one_format(error):
                    raise
    about = describe(info)
    lines = len(tracks[0].cues) if tracks else 0
    return Sample(about.title or info["title"], about.seconds, spoken, lines, bool(sounds))


@contextmanager
def _client(report: Report, proxy_port: int, cookies: Cookies, work: Path) -> Iterator[Any]:
    _confine(proxy_port)

    def progressed(state: dict[str, Any]) -> None:
        done = state.get("downloaded_bytes") or 0
        total = state.get("total_bytes") or state.get("total_bytes_estimate")
        if max(done, state.get("total_bytes") or 0) > limits.MEDIA_BYTES:
            raise NeedsOwner(Message("fetch.too_large", limit=limits.MEDIA_BYTES // limits.MB))
        report(Progress("downloading", min(1, done / total) if total else None))

    options = {
        "proxy": f"socks5h://127.0.0.1:{proxy_port}",
        "format": lambda choice: choice["formats"][-1:],  # until `_fetch` names one
        "format_sort": stream_choice.ORDER,
        "outtmpl": {"default": "media-%(format_id).120B.%(ext)s"},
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
            yield client
    except yt_dlp.cookies.CookieLoadError as error:
        raise NeedsOwner(Message("media.cookies")) from error
    except yt_dlp.utils.YoutubeDLError as error:
        raise failure_of(error) from error


def _extract(client: Any, url: str) -> dict[str, Any]:
    try:
        info = _one_video(client, client.extract_info(url, download=False))
    except (TypeError, ValueError, AttributeError, LookupError) as error:  # the site has changed
        raise NoMedia(Message("media.failed", reason=repr(error)[:200])) from error
    check_ready(info)
    if stream_choice.pictures(info) or stream_choice.sounds(info):
        return info
    if any(stream_choice.is_backing_music(info, one) for one in info.get("formats") or ()):
        raise NeedsOwner(Message("media.photos"))
    raise NoMedia(Message("media.failed", reason=Message("media.no_format")))


def _recording(client: Any, info: dict[str, Any], options: ReadOptions) -> Recording:
    """Sound that comes as a file of its own is fetched only if the captions will not do."""
    spoken, tracks = _tracks(client, info)
    sounds = stream_choice.sounds(info)
    first, found = next(_fetch_each(client, info, stream_choice.pictures(info) or sounds))
    sound = found.sound if first in sounds or not sounds else None
    if not sound and (options.keep_video or not (spoken and tracks)):
        sound = _sound_apart(client, info, first)
    kept = remux.playable(found.picture, sound) if options.keep_video and found.picture else None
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
    return Recording(about, found.picture, sound, (*tracks, *found.tracks), spoken)


def _tracks(client: Any, info: dict[str, Any]) -> tuple[str, list[Track]]:
    """The spoken language, and the best track in each language that may be it."""
    spoken, candidates = captions.remote_tracks(info)
    tracks: dict[str, Track] = {}
    for candidate in candidates[:_MOST_TRACKS]:
        is_new = candidate.language not in tracks
        if is_new and (cues := _fetch_track(client, info, candidate.entry)):
            tracks[candidate.language] = Track(candidate.language, cues)
    return spoken, list(tracks.values())


def _sound_apart(client: Any, info: dict[str, Any], picture: SiteFormat) -> Path | None:
    """A format may claim sound that it lacks, so only its file can tell."""
    promising = [
        one
        for one in stream_choice.sounds(info)
        if not stream_choice.are_mirrors(one, picture)
        and (stream_choice.claims_sound(one) or picture.get("acodec") == "none")
    ]
    fetched = _fetch_each(client, info, promising)
    return next((found.sound for _, found in fetched if found.sound), None)


def _fetch_each(
    client: Any, info: dict[str, Any], formats: list[SiteFormat]
) -> Iterator[tuple[SiteFormat, Recording]]:
    """A format that the site refuses is passed over, and is the failure if no other will do."""
    refusals: list[Exception] = []
    fetched: list[SiteFormat] = []
    for one in formats:
        if len(fetched) + len(refusals) == _MOST_FORMATS:
            break
        if any(stream_choice.are_mirrors(one, other) for other in fetched):
            continue
        try:
            file = _fetch(client, info, one["format_id"])
        except yt_dlp.utils.DownloadError as error:
            if not is_of_one_format(error):
                raise
            refusals.append(error)
        else:
            fetched.append(one)
            yield one, media_file.describe(file)
    if refusals:
        raise refusals[0]


def _fetch(client: Any, info: dict[str, Any], format_id: str) -> Path:
    client.format_selector = lambda choice: [
        one for one in choice["formats"] if one["format_id"] == format_id
    ]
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
        fits = file.stat().st_size < captions.LIMIT_BYTES
        return captions.parse(file.read_bytes()) if fits else ()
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
    stated = info.get("release_date") or info.get("upload_date") or ""
    day = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", stated)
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


def _confine(proxy_port: int) -> None:
    """Leave this process no way out but the guard proxy, whatever scheme a redirect names."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            del os.environ[name]

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and tuple(arguments[1][:2]) != ("127.0.0.1", proxy_port):
            raise PermissionError("only http(s) through the address check is allowed")

    sys.addaudithook(audit)
