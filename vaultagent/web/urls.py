"""What makes two links the same source.

The few sites named here decide stored ids, which search needs too. All else is in sources/sites/.
"""

import re
from urllib.parse import parse_qs, quote, unquote, unquote_to_bytes, urljoin, urlsplit, urlunsplit

from vaultagent.core.cache import digest

_TRACKING = re.compile(
    r"utm_\w*|mtm_\w+|pk_(campaign|kwd|source|medium|content)|mc_[ce]id|_hs(enc|mi)|hsa_\w+"
    r"|(fb|g|d|ms|tw|tt|y)cli?k?id|msclkid|[gw]braid|gad_\w+|gclsrc|_g[al]|igsh(id)?|mkt_tok"
    r"|vero_\w+|oly_\w+_id|ref_(src|url)|srsltid|mibextid|li_fat_id|ck_subscriber_id|wt[._]mc(_id)?"
    r"|at_(medium|campaign)|ns_(campaign|mchannel|source)|guccounter|guce_\w+|smid",
    re.IGNORECASE,
)
# Short names that track on one site and may select the content on any other.
_SITE_TRACKING = {
    ("youtube.com", "youtu.be"): {"si", "feature", "pp", "ab_channel", "is"},
    ("spotify.com",): {"si"},
    ("x.com", "twitter.com"): {"s", "t"},
    ("tiktok.com",): {"_r", "_t", "is_from_webapp", "sender_device", "web_id", "is_copy_url"},
    ("substack.com",): {"r", "triedRedirect"},
    ("medium.com",): {"source"},
    ("reddit.com",): {"share_id"},
}
_YOUTUBE = ("youtube.com", "youtube-nocookie.com")
# An anchor with a slash is a heading such as "TCP/IP", and "/media/File:" is a wiki's picture.
_ROUTE = re.compile(r"(?!/media/\w+:)(?:!/?|/)[^/]|[a-z][\w.-]*/[^/]")


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def on_site(url: str, *sites: str) -> bool:
    host = f".{host_of(url)}"
    return any(host.endswith(f".{site}") for site in sites)


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and bool(host_of(url))


def joined(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return base


def same_site(url: str, other: str) -> bool:
    return host_of(url).removeprefix("www.") == host_of(other).removeprefix("www.")


def clean(url: str) -> str:
    """The link without tracking and anchor, and otherwise as it was sent."""
    parts = urlsplit(url)
    login, at, host = parts.netloc.rpartition("@")
    query = _without_tracking(parts.query, url)
    return urlunsplit((parts.scheme, login + at + host.lower(), parts.path, query, route_of(url)))


def route_of(url: str) -> str:
    """The fragment, if it chooses what a web app shows, as `#/docs/usage` and `#inbox/ID` do."""
    fragment = re.split(r"#|:~:", url.partition("#")[2])[0]
    if not _ROUTE.match(fragment):
        return ""
    path, _, query = fragment.partition("?")
    return f"{path}?{_without_tracking(query, url)}".removesuffix("?")


def without_route(url: str) -> str:
    return url.partition("#")[0]


def _without_tracking(query: str, url: str) -> str:
    local = next((names for sites, names in _SITE_TRACKING.items() if on_site(url, *sites)), ())
    return "&".join(
        pair
        for pair in query.split("&")
        if (name := pair.partition("=")[0]) and name not in local and not _TRACKING.fullmatch(name)
    )


def link_id(url: str) -> str:
    return digest(source_key(url))


def source_key(url: str) -> str:
    """A key that is equal for links that lead to the same source. Not itself a link."""
    if video := youtube_id(url):
        return f"youtube:{video}"
    parts = urlsplit(clean(url))
    host = parts.netloc.rpartition("@")[2].removeprefix("www.")
    host = host.removesuffix(":443" if parts.scheme == "https" else ":80")
    path = "/".join(quote(unquote_to_bytes(part), "") for part in parts.path.split("/"))
    pairs = sorted(map(unquote, parts.query.split("&")), key=lambda pair: pair.partition("=")[0])
    key = f"{host}{path.rstrip('/')}?{'&'.join(pairs)}"
    return f"{key}#{unquote(parts.fragment).strip('!/')}" if parts.fragment else key


def youtube_id(url: str) -> str | None:
    parts = urlsplit(url)
    found = ""
    if on_site(url, "youtu.be"):
        found = parts.path.strip("/")
    elif on_site(url, *_YOUTUBE):
        in_path = re.fullmatch(r"/(?:shorts|embed|live|v)/([^/]+)/?", parts.path)
        found = in_path[1] if in_path else parse_qs(parts.query).get("v", [""])[0]
    return found if re.fullmatch(r"[\w-]{11}", found) and found != "videoseries" else None
