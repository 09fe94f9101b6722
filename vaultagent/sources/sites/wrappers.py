"""Links that carry another link, as mail filters, search engines and social sites make them."""

import re
from urllib.parse import parse_qs, urlsplit

from vaultagent.web import urls

# The host and path of each wrapper, and the parameters that may hold the real link.
_WRAPPERS = {
    r"google\.(com?\.)?[a-z]{2,3}/url": ("q", "url"),
    r"(l|lm)\.(facebook|messenger)\.com/l\.php|l\.(instagram\.com|threads\.(net|com))/": ("u",),
    r"[\w.]+\.safelinks\.protection\.outlook\.com/.*": ("url",),
    r"(m\.)?youtube\.com/redirect": ("q",),
    r"duckduckgo\.com/l/": ("uddg",),
    r"out\.reddit\.com/.*|linkedin\.com/(redir/redirect|safety/go)/?": ("url",),
    r"slack-redir\.net/link|medium\.com/r/?": ("url",),
    r"steamcommunity\.com/linkfilter/?": ("u", "url"),
    r"t\.umblr\.com/redirect": ("z",),
}
_MOST_LAYERS = 5


def unwrapped(url: str) -> str:
    """The link inside a wrapper, found without asking the wrapper's site. Any other stays."""
    for _ in range(_MOST_LAYERS):
        parts = urlsplit(url)
        address = urls.host_of(url).removeprefix("www.") + (parts.path or "/")
        names = next((its for one, its in _WRAPPERS.items() if re.fullmatch(one, address)), ())
        carried = (link for name in names for link in parse_qs(parts.query).get(name, ()))
        if not (inner := next(filter(urls.is_web, carried), "")):
            break
        url = urls.clean(inner)
    return url
