"""The agent's own way onto the web, under the domain policy and the privacy filter."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx2

from vaultagent.brain import loop
from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.prompts import prompt
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.mind.character.identity import Identity
from vaultagent.mind.turn import web_policy
from vaultagent.sources.document import IsMedia
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.reader import SourceReader
from vaultagent.vault import names
from vaultagent.vault.layout import KNOWLEDGE
from vaultagent.vault.places import Places
from vaultagent.web.fetch import Fetcher

_SECONDS = 20
_RESULTS = 6


@dataclass
class WebAccess:
    _vault: Places
    _config: Config
    _identity: Identity
    _media: MediaReader
    _model: Model | None
    _settings_are_sound: Callable[[], bool]

    def __post_init__(self) -> None:
        config = self._config
        self.is_on = config.allow_web
        self.can_search = self.is_on and bool(config.searxng_url or config.brain == "anthropic")
        self._fetcher = Fetcher(config.allow_hosts, lambda url: web_policy.check_site(url, config))
        self._reader = SourceReader(self._fetcher, self._media)

    def check(self, text: str) -> None:
        """With Settings.md in error, the list of private terms cannot be trusted to be whole."""
        if not self._settings_are_sound():
            raise NeedsOwner(Message("web.unsure"))
        known = (one for one in self._identity.notes() if names.within(one.path, KNOWLEDGE))
        terms = (*self._vault.settings.private_terms, *self._config.secrets)
        web_policy.check_text(text, terms, [one.body for one in known])

    def check_url(self, url: str) -> None:
        web_policy.check_site(url, self._config)
        self.check(url)

    def search(self, query: str) -> str:
        self.check(query)
        if self._config.searxng_url:
            return self._searxng(query)
        assert self._model
        system = prompt("search_web", self._vault.settings.language)
        request = Request(system, (Asked(query),), web_search=True, effort="low", seconds=60)
        return loop.worded(self._model, request)

    def read(self, url: str) -> str:
        with tempfile.TemporaryDirectory() as work:
            try:
                document = self._reader.link(lambda _: None, url, Path(work))
            except IsMedia:
                raise NeedsOwner(Message("web.media")) from None
        return "\n\n".join([document.title, document.content, *document.pages])

    def reach(self, url: str) -> Message:
        began = time.monotonic()
        try:
            with self._fetcher.open(url, _SECONDS):
                return Message("web.up", url=url, time=round(1000 * (time.monotonic() - began)))
        except Failure as failure:
            return Message("web.down", url=url, reason=failure.message)

    def close(self) -> None:
        self._reader.close()

    def _searxng(self, query: str) -> str:
        address = self._config.searxng_url.rstrip("/").removesuffix("/search") + "/search"
        try:
            answer = httpx2.get(address, params={"q": query, "format": "json"}, timeout=_SECONDS)
            results = answer.raise_for_status().json()["results"]
            found = [(one["url"], one.get("title"), one.get("content")) for one in results]
        except (httpx2.HTTPError, ValueError, KeyError, TypeError, AttributeError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise TryLater(Message("web.searxng", reason=status or type(error).__name__)) from None
        allowed = [one for one in found if web_policy.allows(str(one[0]), self._config)]
        shown = (f"{title}\n{url}\n{text or ''}" for url, title, text in allowed[:_RESULTS])
        return "\n\n".join(shown)
