"""The record that describes a site. sources/sites/known.py lists the sites."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vaultagent.core.wording import Message
from vaultagent.sources.document import Document
from vaultagent.web.fetch import Fetcher

# Gets the page's lxml tree and its URL. It runs in a child, so it must be a module's function.
Extractor = Callable[[Any, str], Document | None]


@dataclass(frozen=True)
class Site:
    """Each function may decline by returning None, and then the general path runs."""

    hosts: tuple[str, ...]  # with their subdomains

    from_api: Callable[[Fetcher, str], Document | None] | None = None  # in place of the page
    rewrite: Callable[[str], str | None] | None = None  # what to fetch; the note keeps the link
    extractor: Extractor | None = None

    # Links that go straight to yt-dlp: an exact host, "www." and "m." aside, and a path's start.
    media: tuple[str, ...] = ()
    refusal: Callable[[str], Message | None] | None = None  # why a link is not one recording
    moment: Callable[[str, int], str | None] | None = None  # a link that plays from that second
    player: str = ""  # a regular expression for the address of its player in another site's page
