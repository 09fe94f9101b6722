"""Tools that reach the web. The registry has judged the address before any of these runs."""

from typing import Annotated

from pydantic import Field

from vaultagent.library.captures.capture import link_capture
from vaultagent.mind.turn.turn import Turn
from vaultagent.web import urls

Url = Annotated[str, Field(max_length=2000)]

_SHOWN = 8_000  # characters


def capture_link(turn: Turn, url: Url) -> str:
    """Queue a page, video or PDF to become a note in the library."""
    turn.kit.capture(link_capture(url))
    return turn.add_receipt("did.captured", url=urls.clean(url))


def check_url(turn: Turn, url: Url) -> str:
    """Whether a site is up."""
    found = turn.kit.web.reach(urls.clean(url))
    # Why it is down can hold words that the server chose.
    return found.render("en") if found.key == "web.up" else turn.wrap_untrusted(found.render("en"))


def web_search(turn: Turn, query: str) -> str:
    """Search the web. Put nothing private in the query."""
    return _opening(turn, turn.kit.web.search(query), "Search for less.")


def fetch(turn: Turn, url: Url) -> str:
    """Read a web page now, without keeping it."""
    turn.outside = True  # a failure, too, can hold words that the server chose
    return _opening(turn, turn.kit.web.read(urls.clean(url)), "capture_link keeps it all.")


def _opening(turn: Turn, text: str, advice: str) -> str:
    shown = turn.wrap_untrusted(text[:_SHOWN])
    if len(text) <= _SHOWN:
        return shown
    return f"{shown}\nCut: these are the first {_SHOWN:,} of {len(text):,} characters. {advice}"
