"""YouTube."""

from urllib.parse import urlsplit

from vaultagent.core.wording import Message
from vaultagent.sources.sites.site import Site
from vaultagent.web.urls import on_site, youtube_id

_COLLECTIONS = ("/playlist", "/@", "/channel/", "/c/", "/user/", "/results", "/feed/")


def _refusal(url: str) -> Message | None:
    path = urlsplit(url).path
    listing = on_site(url, "youtube.com") and path.startswith(_COLLECTIONS)
    one_video = youtube_id(url) or path.endswith("/live")
    return Message("media.playlist") if listing and not one_video else None


def _moment(url: str, second: int) -> str | None:
    return f"https://youtu.be/{video}?t={second}" if (video := youtube_id(url)) else None


SITE = Site(
    ("youtube.com", "youtu.be", "youtube-nocookie.com"),
    media=("youtube.com", "music.youtube.com", "youtu.be", "youtube-nocookie.com"),
    refusal=_refusal,
    moment=_moment,
    player=r"youtube(-nocookie)?\.com/embed",
)
