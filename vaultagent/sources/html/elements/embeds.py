"""What a page shows from elsewhere: a player, a frame or a post. Each leaves a link."""

import re
from typing import Any
from urllib.parse import unquote

from vaultagent.sources.html.elements import dom

_BY_ID = {
    "lite-youtube": "https://www.youtube.com/watch?v=",
    "amp-youtube": "https://www.youtube.com/watch?v=",
    "lite-vimeo": "https://vimeo.com/",
    "amp-vimeo": "https://vimeo.com/",
    "amp-twitter": "https://twitter.com/i/status/",
}
TAGS = frozenset(("iframe", "amp-iframe", "video", "audio", "embed", "object", *_BY_ID))
# A player's address, and that of the page which people share.
_PAGES = {
    r".*?youtube(?:-nocookie)?\.com/embed/(?!videoseries)([\w-]+)": _BY_ID["lite-youtube"],
    r".*?player\.vimeo\.com/video/(\d+)(?![?\d]*h=|\d)": _BY_ID["lite-vimeo"],
    r".*?platform\.twitter\.com/embed/.*?[?&]id=(\d+)": _BY_ID["amp-twitter"],
}
_WRAPPED = re.compile(
    r"(?:embedly\.com/|facebook\.com/plugins/(?:post|video))[^#]{0,999}?[?&](?:url|href)=([^&]+)"
)
_FURNITURE = re.compile(
    r"(?<![a-z])(ads?|advert\w*|adserver|banner|sponsor\w*|like|follow|share|comments?|login|pixel"
    r"|subscribe|signup|consent)(?![a-z])|doubleclick|googlesyndication|googletag|adsystem|captcha"
    r"|newsletter|disqus|taboola|outbrain|_button|criteo|ghbtns|privacy|stripe\.com|sibforms|beehiiv",
    re.IGNORECASE,
)
_POST = re.compile(
    r"twitter-(tweet|video)|instagram-media|tiktok-embed|(bluesky|mastodon|reddit)-embed"
    r"|text-post-media|imgur-embed|(?<!\S)fb-(post|video)(?!\S)"
)
_PERMALINKS = ("data-instgrm-permalink", "data-text-post-permalink", "data-href", "cite")
_SOURCES = ("data-src", "data-lazy-src", "data-cookieblock-src", "data-cmp-src", "src", "data")
_LONGEST_ADDRESS = 2000


def address_of(element: Any) -> str:
    """Where to see what is embedded. Nothing for an advert, a counter or a moving background."""
    if element.tag in _BY_ID:
        given = map(element.get, ("videoid", "data-videoid", "data-tweetid"))
        return next((_BY_ID[element.tag] + one for one in given if one), "")
    holders = (element, *element.iter("source"))
    sources = (holder.get(name, "").strip() for holder in holders for name in _SOURCES)
    address = next((one for one in sources if one and not one.startswith(("about:", "data:"))), "")
    if _is_hidden(element) or len(address) > _LONGEST_ADDRESS:
        return ""
    if wrapped := _WRAPPED.search(address):
        return unquote(wrapped[1])
    for player, page in _PAGES.items():
        if match := re.match(player, address):
            return page + match[1]
    return "" if _FURNITURE.search(f"{address.partition('?')[0]} {dom.names(element)}") else address


def _is_hidden(element: Any) -> bool:
    if element.get("loop") is not None and element.get("controls") is None:
        return True
    is_tiny = any(element.get(size) in ("0", "1") for size in ("width", "height"))
    unseen = re.search(r"display:\s*none", element.get("style", ""))
    return element.tag != "audio" and (is_tiny or bool(unseen))


def rewrite(tree: Any, classes: dom.Classes) -> None:
    for post in classes.matching(_POST):
        post.set(dom.POST, "")
        address = next(filter(None, map(post.get, _PERMALINKS)), "")
        linked = (link.get("href", "") for link in post.iter("a") if dom.text_of(link))
        if address and not any(one.startswith(address.partition("?")[0]) for one in linked):
            post.append(dom.made("embed", {"src": address}))
    for script in tree.xpath("//body//script[starts-with(@src, 'https://gist.github.com/')]"):
        dom.replace(script, dom.made("embed", {"src": script.get("src").partition(".js")[0]}))
