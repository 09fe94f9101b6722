"""What may be sent to the web by the model's choice. In doubt, nothing is."""

import re
from collections.abc import Sequence
from urllib.parse import unquote_plus

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.text.time_phrases import folded
from vaultagent.web import urls

_LONGEST = 300
_RUN = 5  # words in a row from what the agent knows of its owner
_SHAPES = {
    "address": r"[\w.+-]+@[\w-]+\.\w",
    "number": r"(?:\d[ ().-]{0,2}){9}",
    "token": r"(?=[A-Za-z]*\d)[A-Za-z\d+=]{24}|\b(?:sk|ghp|xox\w)[-_]\w{4}|[A-Za-z]{40}",
    "path": r"(?:^|[\s=])(?:~/|/(?:home|Users|root)/|[A-Za-z]:\\)|\[\[",
}


def allows(url: str, config: Config) -> bool:
    listed = not config.web_domains or urls.on_site(url, *config.web_domains)
    return listed and not urls.on_site(url, *config.web_blocked_domains)


def check_site(url: str, config: Config) -> None:
    if not allows(url, config):
        raise NeedsOwner(Message("web.site", host=urls.host_of(url)))


def check_text(text: str, terms: Sequence[str], known: Sequence[str]) -> None:
    """`terms` must not appear at all, and `known` texts must not be quoted."""
    if kind := _private(unquote_plus(unquote_plus(text)), terms, known):
        raise NeedsOwner(Message("web.private", kind=Message(f"private.{kind}")))


def _private(text: str, terms: Sequence[str], known: Sequence[str]) -> str | None:
    if len(text) > _LONGEST or not text.isprintable():
        return "length"
    beyond_host = re.sub(r"^https?://[\d.:]+", "", text)
    if shape := next((k for k, form in _SHAPES.items() if re.search(form, beyond_host)), None):
        return shape
    words = _words(text)
    if any((joined := "".join(_words(term))) and joined in "".join(words) for term in terms):
        return "term"
    runs = [" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
    notes = [" ".join(_words(note)) for note in known]
    return "quote" if any(run in note for run in runs for note in notes) else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))
