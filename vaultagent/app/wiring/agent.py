"""The wiring: every part of the agent for one vault."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from vaultagent.app.wiring import machine_stats, stderr_file
from vaultagent.app.wiring.brain_trial import BrainTrial
from vaultagent.app.wiring.configuration import LiveSettings, load_config
from vaultagent.app.wiring.models import models_of
from vaultagent.app.wiring.monitor_ping import ping
from vaultagent.app.wiring.paths import LocalPaths, paths_for
from vaultagent.app.wiring.plugin_feed import PluginFeed
from vaultagent.brain.budget import Budget
from vaultagent.brain.model import Models
from vaultagent.brain.summary.by_model import ModelSummaryWriter
from vaultagent.core.clock import Clock
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report, ignore_progress
from vaultagent.core.settings import Config
from vaultagent.core.wording import Language, Message, say
from vaultagent.engines.speech.types import Endpoint, SpeechConfig
from vaultagent.library.intake.inbox import Inbox
from vaultagent.library.intake.queue import STATUSES as QUEUE_STATUSES
from vaultagent.library.intake.queue import Queue
from vaultagent.library.intake.submit import Intake
from vaultagent.library.note_writer import NoteWriter
from vaultagent.library.notes.catalog import Catalog, facts_of
from vaultagent.library.notes.summarizer import Summarizer
from vaultagent.library.pipeline import SourcePipeline
from vaultagent.library.related_links import RelatedLinks
from vaultagent.mind.agenda.items import Agenda
from vaultagent.mind.beat.heartbeat import BeatResult, Cause, Heartbeat
from vaultagent.mind.beat.spending_policy import SpendingPolicy
from vaultagent.mind.body.body_files import BodyFiles, body_in, described
from vaultagent.mind.body.diet import Diet
from vaultagent.mind.character.identity import Identity
from vaultagent.mind.character.inner_state import InnerState
from vaultagent.mind.character.intentions import Intentions
from vaultagent.mind.character.need_notes import NeedNotes
from vaultagent.mind.memory.recall import Recall
from vaultagent.mind.memory.store import EpisodeStore
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.messages.outbox import Outbox
from vaultagent.mind.messages.spend_note import SpendNote
from vaultagent.mind.messages.unanswered import INBOX, Unanswered
from vaultagent.mind.messages.unprompted import UnpromptedMessages
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.mind.sleep.sleep import Sleep
from vaultagent.mind.talk.conversation import Conversation
from vaultagent.mind.talk.without_model import recover_reminder
from vaultagent.mind.tasks.runner import TaskRunner
from vaultagent.mind.tasks.task_notes import STATUSES as TASK_STATUSES
from vaultagent.mind.tasks.task_notes import TaskNotes, status_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import Proposals
from vaultagent.mind.turn.web_access import WebAccess
from vaultagent.mind.unscreened import Storage
from vaultagent.search.index import Index
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.media.recording import Cookies
from vaultagent.sources.reader import SourceReader
from vaultagent.vault.disk.lock import VaultLock
from vaultagent.vault.files import Vault
from vaultagent.vault.handled import Handled
from vaultagent.vault.history.undo_log import UndoLog
from vaultagent.vault.note import number
from vaultagent.vault.note_table import NoteTable
from vaultagent.vault.owner_time import OwnerTime
from vaultagent.vault.places import Places
from vaultagent.vault.writer import Writer
from vaultagent.web.fetch import Fetcher


@dataclass(frozen=True)
class Overrides:
    """For a simulation: what takes the place of this machine's settings and model."""

    paths: LocalPaths
    config: Config
    models: Callable[[Budget], Models | None]


class Agent:
    def __init__(self, root: Path, clock: Clock, overrides: Overrides | None = None) -> None:
        stderr_file.empty_if_long()
        if root.exists() and not root.is_dir():
            raise NeedsOwner(Message("vault.not_a_folder", path=root))
        self.clock = clock
        self.ping_trouble: Message | None = None
        self.paths = paths = overrides.paths if overrides else paths_for(root)
        loaded = (overrides.config, []) if overrides else load_config(paths.config_file)
        self.config, self.config_warnings = loaded
        for folder in (paths.state, paths.cache):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.settings = LiveSettings(root, paths.state / "settings.json")
        self.lock = VaultLock(paths.state)

        self.vault = vault = Vault(root, lambda: self.settings.current, paths.state)
        journal = UndoLog(paths.state / "journal", clock)
        self.writer = writer = Writer(vault, journal, paths.state / "writer.lock")
        self.handled = handled = Handled(paths.state / "handled.jsonl", vault, writer, clock)
        self.queue = queue = Queue(vault, writer, clock)
        self.note_table = NoteTable(vault, paths.cache, clock, partial(facts_of, vault))
        self.catalog = catalog = Catalog(vault, self.note_table, paths.cache, clock)
        self.intake = intake = Intake(vault, writer, queue, catalog)
        self.index = Index(vault, self.note_table, self.config, paths.index, paths.models, clock)
        self.notes = SharedNotes(vault, self.index, self.note_table)
        self.related_links = RelatedLinks(vault, writer, self.catalog, self.index)

        self.owner_time = owner_time = OwnerTime(clock, vault)
        self.storage = storage = Storage(vault, writer, owner_time, handled, clock)
        self.conversations = ConversationLog(storage)
        self.unanswered = Unanswered(storage)
        self.outbox = Outbox(storage, self.conversations)
        self.spend = SpendNote(storage, self.outbox)
        budget = Budget(self.spend, lambda: vault.settings)
        if overrides:
            models = overrides.models(budget)
        else:
            models = models_of(self.config, budget, lambda: vault.settings.use_model, paths.replies)
        self.trial = trial = BrainTrial(self.config, paths.state, vault, clock)
        if models:
            models = Models(trial.watching(models.main), trial.watching(models.background))
        self.models = models
        self.media = self._media_reader()
        self.plugin_feed = PluginFeed(storage)
        self.kit = kit = self._kit()
        post, recover = self._post_from_inbox, partial(recover_reminder, kit)
        self.inbox = Inbox(vault, writer, queue, catalog, intake, handled, clock, post, recover)
        fetcher, jobs = Fetcher(self.config.allow_hosts), paths.cache / "jobs"
        self.reader = SourceReader(fetcher, self.media)
        self.summarizer = Summarizer(self._summary_writer(), clock, self.index.preferred_tags)
        self.note_writer = NoteWriter(vault, writer, catalog, clock)
        self.pipeline = SourcePipeline(
            vault, queue, self.note_writer, self.reader, fetcher, self.summarizer, jobs
        )
        self.tasks = tasks = TaskRunner(kit, models, queue, catalog, TaskNotes(storage), clock)
        self.conversation = Conversation(
            kit, models, self.unanswered, self.conversations, tasks.folder.add
        )
        diet, watched = Diet(vault, self.notes, catalog), paths.cache / "watched"
        self.body_files = BodyFiles(storage, kit.inner_state, diet)
        self.sleep = Sleep(kit, models, catalog, diet)
        self.spending_policy = policy = SpendingPolicy(kit, self.spend.today)
        self.heartbeat = Heartbeat(kit, models, tasks, catalog, policy, watched, clock)

    @property
    def language(self) -> Language:
        return self.settings.current.language

    def say(self, key: str, /, **values: object) -> str:
        return say(key, self.language, **values)

    def catch_up_index(self) -> None:
        """Wait a while for the index, before work that searches."""
        self.index.catch_up(ignore_progress, patience=30)

    def beat(self, report: Report, cause: Cause) -> BeatResult:
        beat_result = self.heartbeat.beat(report, cause)
        if self.config.ping_url and beat_result.outcome.by != "failed":
            self.ping_trouble = ping(self.config.ping_url)
        return beat_result

    def _media_reader(self) -> MediaReader:
        config, models = self.config, self.paths.models
        cookies = Path(config.cookies_file).expanduser().resolve() if config.cookies_file else None
        if cookies and cookies.is_relative_to(self.vault.root):
            raise NeedsOwner(Message("settings.cookies_in_vault"))
        endpoint = Endpoint(config.speech_url, config.speech_model, config.speech_api_key)
        speech = SpeechConfig(config.whisper_model, models, endpoint if endpoint.url else None)
        login = Cookies(str(cookies or ""), config.cookies_from_browser)
        return MediaReader(config.allow_hosts, speech, login)

    def _summary_writer(self) -> ModelSummaryWriter | None:
        if self.models is None:
            return None
        model, answers = self.models.background, self.paths.cache / "answers"
        return ModelSummaryWriter(model, answers, lambda: self.vault.settings.turn_seconds)

    def _post_from_inbox(self, text: str, key: str, sent: datetime | None) -> None:
        self.unanswered.post(text, INBOX, key, sent=self.owner_time.sent(sent))

    def _kit(self) -> Kit:
        vault, storage, settings = self.vault, self.storage, self.settings
        identity = Identity(vault, self.clock)
        inner_state = InnerState(storage, identity, NeedNotes(vault, self.clock))
        searcher = self.models.background if self.models else None
        return Kit(
            Places(vault.root, lambda: vault.settings),
            self.notes,
            self.writer,
            self.index,
            self.owner_time,
            identity,
            EpisodeStore(storage, inner_state),
            Agenda(storage, self.outbox, self.unanswered),
            self.outbox,
            Proposals(storage),
            WebAccess(
                vault, self.config, identity, self.media, searcher, lambda: not settings.problems
            ),
            inner_state,
            Recall(storage, self.index, inner_state),
            UnpromptedMessages(storage, self.outbox),
            Intentions(storage),
            capture=lambda capture: self.intake.submit([capture]),
            look=self._live_state,
            brain_name=lambda: self.models.main.name if self.models else "offline",
            signal=self.plugin_feed.add,
        )

    def _live_state(self) -> dict[str, object]:
        vitals, body = self.vitals(), described(body_in(self.vault))
        return vitals | {"body": body, "host": machine_stats.snapshot(self.vault.root)}

    def vitals(self) -> dict[str, Any]:
        """Numbers alone, so that no stranger's words reach a model through them."""
        with self.writer.turn():
            queued = Counter(entry.status for entry in self.queue.scan())
        tasks = Counter(map(status_of, self.tasks.folder.notes()))
        spent, settings, now = self.spend.today(), self.vault.settings, self.kit.inner_state.now()
        state = now.note
        return {
            "needs": {name: round(level, 2) for name, level in now.inner.levels.items()},
            "mood": now.mood(self.language),
            "queue": {status: queued[status] for status in QUEUE_STATUSES},
            "tasks": {status: tasks[status] for status in TASK_STATUSES},
            "spend": {
                "calls": spent.calls,
                "usd": round(spent.usd, 6),
                "daily_model_calls": settings.daily_model_calls,
                "daily_budget_usd": settings.daily_budget_usd,
            },
            "outbox": len(self.outbox.waiting()),
            "proposals": len(self.kit.proposals.open()),
            "turns": int(number(state, "agent_turns")),
            "slips": int(number(state, "agent_slips")),
        }
