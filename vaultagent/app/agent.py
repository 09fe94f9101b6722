"""The wiring: every part of the agent for one vault."""

from pathlib import Path

from vaultagent.app.configuration import LiveSettings, load_config
from vaultagent.app.places import places_for
from vaultagent.brain.claude import Claude
from vaultagent.brain.hosted import HostedBrain
from vaultagent.brain.interface import Brain
from vaultagent.core.clock import Clock
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Language, Message
from vaultagent.engines.speech import Endpoint, Listener
from vaultagent.library.catalog import Catalog
from vaultagent.library.desk import Desk
from vaultagent.library.inbox import Inbox
from vaultagent.library.librarian import Librarian
from vaultagent.library.queue import Queue
from vaultagent.library.relations import Relations
from vaultagent.library.shelf import Shelf
from vaultagent.library.summaries import Summaries
from vaultagent.search.index import Index
from vaultagent.sources.media import MediaReader
from vaultagent.sources.reader import Reader
from vaultagent.sources.recording import Cookies
from vaultagent.vault.files import Vault
from vaultagent.vault.journal import Journal
from vaultagent.vault.lock import VaultLock
from vaultagent.vault.writer import Writer
from vaultagent.web.fetch import Fetcher


class Agent:
    def __init__(self, root: Path, clock: Clock) -> None:
        if root.exists() and not root.is_dir():
            raise NeedsOwner(Message("vault.not_a_folder", path=root))
        self.clock = clock
        self.places = places = places_for(root)
        self.config, self.config_warnings = load_config(places.config_file)
        for folder in (places.state, places.cache):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.settings = LiveSettings(root, places.state / "settings.json")
        self.lock = VaultLock(places.state)

        self.vault = vault = Vault(root, lambda: self.settings.current)
        journal = Journal(places.state / "journal", clock)
        self.writer = writer = Writer(vault, journal, places.state / "writer.lock")
        self.queue = Queue(vault, writer, clock)
        self.catalog = Catalog(vault, places.cache / "catalog.json", clock)
        self.desk = Desk(vault, writer, self.queue, self.catalog)
        self.inbox = Inbox(vault, writer, self.queue, self.catalog, self.desk, clock)

        fetcher = Fetcher(self.config.allow_hosts)
        self.reader = Reader(fetcher, self._media_reader())
        self.index = Index(vault, self.config, places.index, places.models, clock)
        self.relations = Relations(vault, writer, self.catalog, self.index)
        self.summaries = Summaries(self._brain(), clock, self.index.preferred_tags)
        self.shelf = Shelf(vault, writer, self.catalog, clock)
        self.librarian = Librarian(
            vault,
            self.queue,
            self.shelf,
            self.reader,
            fetcher,
            self.summaries,
            places.cache / "jobs",
        )

    @property
    def language(self) -> Language:
        return self.settings.current.language

    def _media_reader(self) -> MediaReader:
        config = self.config
        cookies = Path(config.cookies_file).expanduser().resolve() if config.cookies_file else None
        if cookies and cookies.is_relative_to(self.vault.root):
            raise NeedsOwner(Message("settings.cookies_in_vault"))
        endpoint = Endpoint(config.speech_url, config.speech_model, config.speech_api_key)
        return MediaReader(
            config.allow_hosts,
            Listener(config.whisper_model, self.places.models, endpoint if endpoint.url else None),
            Cookies(str(cookies or ""), config.cookies_from_browser),
        )

    def _brain(self) -> Brain | None:
        config = self.config
        if config.brain == "offline":
            return None
        model = Claude(config.background_model or config.model, config.api_key, config.brain_url)
        return HostedBrain(model, self.places.cache / "answers")
