"""TikTok."""

from urllib.parse import urlsplit

from vaultagent.core.wording import Message
from vaultagent.sources.sites.site import Site


def _refusal(url: str) -> Message | None:
    path = urlsplit(url).path
    if "/photo/" in path:
        return Message("media.photos")
    is_channel = path.startswith("/@") and "/" not in path[1:-1]
    return Message("media.playlist") if is_channel else None


SITE = Site(
    ("tiktok.com",),
    media=("tiktok.com", "vm.tiktok.com", "vt.tiktok.com"),
    refusal=_refusal,
    player=r"tiktok\.com/(embed|player)",
)
