"""Which of the formats that yt-dlp lists hold a video's pictures and its own sound."""

import re
from typing import Any

from vaultagent.engines.languages import language_code

SiteFormat = dict[str, Any]

# 720 lines keep slides legible, and H.264 is by far the quickest to decode.
ORDER = ["lang", "res:720", "vcodec:h264", "fps:30", "abr~64", "+size", "+br"]
# Other protocols are handed to outside programs, which would not go through the guard proxy.
_NATIVE = ("http", "https", "m3u8", "m3u8_native", "http_dash_segments")
_ORIGINAL = 10  # the `language_preference` of the sound that a video was recorded with


def pictures(info: dict[str, Any]) -> list[SiteFormat]:
    """The formats that hold the video's pictures, best first."""
    own = sounds(info)
    found = [one for one in _usable(info) if one.get("vcodec") != "none"]
    if not any(map(_is_sound_only, own)):
        return sorted(found, key=lambda one: one not in own)
    if _is_original(own[0]):  # sorted by language, small pictures with sound would come first
        return sorted(found, key=lambda one: one.get("acodec") != "none")
    return found


def sounds(info: dict[str, Any]) -> list[SiteFormat]:
    """The formats that may hold the video's own sound, best first: no dub, no backing music."""
    found = [one for one in _usable(info) if one.get("acodec") != "none"]
    found = [one for one in found if not is_backing_music(info, one)]
    found.sort(key=lambda one: (-_preference(one), not _is_sound_only(one)))
    if originals := [one for one in found if _is_original(one)]:
        return originals
    if len(captioned := _captioned(info)) == 1:
        language = language_code(captioned[0])
        found.sort(key=lambda one: language_code(one.get("language") or "") != language)
    if found and found[0].get("language"):
        return [one for one in found if one.get("language") == found[0]["language"]]
    return found


def spoken_tag(info: dict[str, Any]) -> str:
    """The language of the video's own sound, such as `en-US`. Empty if the site leaves it open."""
    sound = next(iter(sounds(info)), {})
    captioned = _captioned(info)
    is_marked = _is_original(sound) or _preference(sound) > 0
    if len(set(map(language_code, captioned))) > 1 and not is_marked:
        return ""  # yt-dlp has labelled the sound with whichever captions came first
    tags = [sound.get("language") or "", info.get("language") or "", *captioned]
    return next(filter(language_code, tags), "")


def regional_dubs(info: dict[str, Any]) -> set[str]:
    """The tags of dubs such as `pt-br`, which only its region tells from an original `pt-PT`."""
    tags = {(one.get("language") or "").lower() for one in _usable(info)}
    return {tag for tag in tags if "-" in tag} - {spoken_tag(info).lower()}


def is_backing_music(info: dict[str, Any], one: SiteFormat) -> bool:
    """TikTok's only sound without pictures is the song that the post borrows."""
    on_tiktok = info.get("extractor_key") in ("TikTok", "Douyin")
    return on_tiktok and _is_sound_only(one)


def claims_sound(one: SiteFormat) -> bool:
    return _is_sound_only(one) or one.get("acodec") not in (None, "none")


def are_mirrors(one: SiteFormat, other: SiteFormat) -> bool:
    """Whether two formats are the same encoding, perhaps at different addresses."""
    fields = ("vcodec", "acodec", "height", "tbr", "filesize", "language", "format_note")
    return all(one.get(field) == other.get(field) for field in fields)


def _usable(info: dict[str, Any]) -> list[SiteFormat]:
    """yt-dlp lists the best last, and no list at all for a page with a single file."""
    listed = reversed(info.get("formats") or [info])
    return [one for one in listed if one.get("protocol", "https") in _NATIVE]


def _captioned(info: dict[str, Any]) -> list[str]:
    """YouTube marks the automatic captions of each sound as `-orig`, those of its dubs too."""
    keys = info.get("automatic_captions") or ()
    return [key.removesuffix("-orig") for key in keys if key.endswith("-orig")]


def _is_original(one: SiteFormat) -> bool:
    """An HLS playlist says so only in the sound's name."""
    named = one.get("language") and re.search(r"\boriginal\b", one.get("format_note") or "", re.I)
    return _preference(one) == _ORIGINAL or bool(named)


def _preference(one: SiteFormat) -> int:
    preference: int | None = one.get("language_preference")
    return -1 if preference is None else preference


def _is_sound_only(one: SiteFormat) -> bool:
    return one.get("vcodec") == "none"
