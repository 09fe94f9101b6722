"""What a link says about audio or video before anything is fetched."""

from urllib.parse import urlsplit

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.web import urls

AUDIO_SUFFIXES = (
    *(".aac", ".aif", ".aiff", ".amr", ".caf", ".flac", ".m4a", ".m4b", ".mp3", ".oga", ".ogg"),
    *(".opus", ".wav", ".wma"),
)
VIDEO_SUFFIXES = (
    *(".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv"),
    *(".webm", ".wmv"),
)
MEDIA_SUFFIXES = AUDIO_SUFFIXES + VIDEO_SUFFIXES

# yt-dlp also claims the articles of many newspapers, so its own list cannot decide this.
_MEDIA_HOSTS = (
    *("youtube.com", "music.youtube.com", "youtu.be", "youtube-nocookie.com", "tiktok.com"),
    *("vm.tiktok.com", "vt.tiktok.com", "vimeo.com", "player.vimeo.com", "dailymotion.com"),
    *("dai.ly", "twitch.tv", "clips.twitch.tv", "soundcloud.com", "bilibili.com", "rumble.com"),
    *("odysee.com", "fb.watch"),
)
_MEDIA_PATHS = {
    "instagram.com": ("/reel/", "/reels/", "/tv/"),
    "facebook.com": ("/watch", "/reel/"),
    "loom.com": ("/share/",),
    "ted.com": ("/talks/",),
    "podcasts.apple.com": ("/",),
}
_YOUTUBE_COLLECTIONS = ("/playlist", "/@", "/channel/", "/c/", "/user/", "/results", "/feed/")


def is_media_site(url: str) -> bool:
    host = urls.host_of(url).removeprefix("www.").removeprefix("m.")
    return host in _MEDIA_HOSTS or urlsplit(url).path.startswith(_MEDIA_PATHS.get(host, ()))


def refuse_collections(url: str) -> None:
    """One link is one source. These would be many, or none."""
    path = urlsplit(url).path
    if urls.on_site(url, "tiktok.com") and "/photo/" in path:
        raise NeedsOwner(Message("media.photos"))
    channel = urls.on_site(url, "tiktok.com") and path.startswith("/@") and "/" not in path[1:-1]
    listing = urls.on_site(url, "youtube.com") and path.startswith(_YOUTUBE_COLLECTIONS)
    if channel or (listing and not urls.youtube_id(url) and not path.endswith("/live")):
        raise NeedsOwner(Message("media.playlist"))
