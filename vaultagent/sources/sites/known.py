"""The table of sites, and what it says about a link before anything is fetched."""

import re
from urllib.parse import urlsplit

from vaultagent.core.errors import NeedsOwner
from vaultagent.sources.sites import tiktok, youtube
from vaultagent.sources.sites.site import Site
from vaultagent.sources.sites.wrappers import unwrapped
from vaultagent.web import urls

_ONLY_MEDIA = ("dai.ly", "fb.watch", "soundcloud.com", "bilibili.com", "rumble.com", "odysee.com")
# yt-dlp also claims the articles of many newspapers, so its own list cannot say what is media.
SITES: tuple[Site, ...] = (
    youtube.SITE,
    tiktok.SITE,
    Site(
        ("vimeo.com",),
        media=("vimeo.com", "player.vimeo.com"),
        moment=lambda url, second: f"{url}#t={second}s",
        player=r"player\.vimeo\.com",
    ),
    Site(
        ("dailymotion.com",), media=("dailymotion.com",), player=r"dailymotion\.com/(embed|player)"
    ),
    Site(("twitch.tv",), media=("twitch.tv", "clips.twitch.tv")),
    Site(_ONLY_MEDIA, media=_ONLY_MEDIA),
    Site(("facebook.com",), media=("facebook.com/watch", "facebook.com/reel/")),
    Site(
        ("instagram.com",),
        media=("instagram.com/reel/", "instagram.com/reels/", "instagram.com/tv/"),
    ),
    Site(("loom.com",), media=("loom.com/share/",), player=r"loom\.com/embed"),
    Site(("ted.com",), media=("ted.com/talks/",)),
    Site(("podcasts.apple.com",), media=("podcasts.apple.com/",)),
    Site(("wistia.com", "wistia.net"), player=r"wistia\.(com|net)/embed"),
    Site((), player="/videos/embed/"),  # PeerTube, which runs on any host
)
_PLAYS_IN_A_BROWSER = re.compile(r"\.(mp4|m4v|webm|mov|ogv|mp3|m4a|ogg|opus|wav|flac)$", re.I)


def site_of(url: str) -> Site:
    """The first site that has the link's host, or else an empty record."""
    return next((site for site in SITES if urls.on_site(url, *site.hosts)), Site(()))


def is_media_site(url: str) -> bool:
    url = unwrapped(url)
    host = urls.host_of(url).removeprefix("www.").removeprefix("m.")
    address = host + urlsplit(url).path
    return any(
        start.partition("/")[0] == host and address.startswith(start)
        for start in site_of(url).media
    )


def is_player(frame_url: str) -> bool:
    return any(site.player and re.search(site.player, frame_url) for site in SITES)


def refuse_collections(url: str) -> None:
    """One link is one source. Raises for a playlist or the like, which would be many or none."""
    if (refusal := site_of(url).refusal) and (why := refusal(url)):
        raise NeedsOwner(why)


def at_moment(url: str, seconds: float) -> str | None:
    """A link that opens the media at that time, where the site allows it."""
    if (moment := site_of(url).moment) and (link := moment(url, int(seconds))):
        return link
    return f"{url}#t={int(seconds)}" if _PLAYS_IN_A_BROWSER.search(urlsplit(url).path) else None
