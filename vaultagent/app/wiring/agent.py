"""The wiring: every part of the agent for one vault."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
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
from vaultagent.core.progress import Report
from vaultagent.core.settings import Config
from vaultagent.core.wording import Language, Message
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
from vaultagent.mind.talk.recovery import recover_reminder
from vaultagent.mind.tasks.runner import TaskRunner
from vaultagent.mind.tasks.task_notes import STATUSES as TASK_STATUSES
from vaultagent.mind.tasks.task_notes import TaskNotes, status_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import Proposals
from vaultagent.mind.turn.web_access import WebAccess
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
        self.queue = Queue(vault, writer, clock)
        self.note_table = NoteTable(vault, paths.cache, clock, partial(facts_of, vault))
        self.catalog = Catalog(vault, self.note_table, paths.cache, clock)
        self.intake = Intake(vault, writer, self.queue, self.catalog)
        self.index = Index(vault, self.note_table, self.config, paths.index, paths.models, clock)
        self.notes = SharedNotes(vault, self.index)
        self.related_links = RelatedLinks(vault, writer, self.catalog, self.index)

        self.owner_time = owner_time = OwnerTime(clock, vault)
        self.conversations = ConversationLog(vault, writer, owner_time)
        self.unanswered = Unanswered(vault, writer, owner_time, handled, clock)
        self.outbox = Outbox(vault, writer, self.conversations, owner_time, handled, clock)
        self.spend = SpendNote(vault, writer, owner_time, self.outbox)
        budget = Budget(self.spend, lambda: vault.settings)
        models = (
            overrides.models(budget)
            if overrides
            else models_of(self.config, budget, lambda: vault.settings.use_model, paths.replies)
        )
        self.trial = trial = BrainTrial(self.config, paths.state, lambda: vault.settings, clock)
        if models:
            models = Models(trial.watching(models.main), trial.watching(models.background))
        self.models = models

        self.inbox = Inbox(
            vault,
            writer,
            self.queue,
            self.catalog,
            self.intake,
            handled,
            clock,
            lambda text, key, sent: self.unanswered.post(
                text, INBOX, key, sent=owner_time.sent(sent)
            ),
            lambda text, key: recover_reminder(self.kit, text, key),
        )
        fetcher, self.media = Fetcher(self.config.allow_hosts), self._media_reader()
        self.reader = SourceReader(fetcher, self.media)
        answers = paths.cache / "answers"
        brain = (
            ModelSummaryWriter(models.background, answers, lambda: vault.settings.turn_seconds)
            if models
            else None
        )
        self.summarizer = Summarizer(brain, clock, self.index.preferred_tags)
        self.note_writer = NoteWriter(vault, writer, self.catalog, clock)
        self.pipeline = SourcePipeline(
            vault,
            self.queue,
            self.note_writer,
            self.reader,
            fetcher,
            self.summarizer,
            paths.cache / "jobs",
        )

        self.plugin_feed = PluginFeed(vault, writer, clock)
        self.kit = self._kit(self.media)
        task_notes = TaskNotes(vault, writer, owner_time, handled, clock)
        self.tasks = TaskRunner(self.kit, models, self.queue, self.catalog, task_notes, clock)
        self.conversation = Conversation(
            self.kit, models, self.unanswered, self.conversations, self.tasks.add
        )
        diet = Diet(vault, self.notes, self.catalog)
        self.body_files = BodyFiles(vault, writer, self.kit.inner_state, diet)
        self.sleep = Sleep(self.kit, models, self.catalog, diet)
        self.spending_policy = SpendingPolicy(
            vault, owner_time, self.kit.inner_state, self.spend.today
        )
        self.heartbeat = Heartbeat(
            self.kit,
            models,
            self.tasks,
            self.catalog,
            self.spending_policy,
            paths.cache / "watched",
            clock,
        )

    @property
    def language(self) -> Language:
        return self.settings.current.language

    def beat(self, report: Report, cause: Cause) -> BeatResult:
        beat_result = self.heartbeat.beat(report, cause)
        if self.config.ping_url and beat_result.outcome.by != "failed":
            self.ping_trouble = ping(self.config.ping_url)
        return beat_result

    def _media_reader(self) -> MediaReader:
        config = self.config
        cookies = Path(config.cookies_file).expanduser().resolve() if config.cookies_file else None
        if cookies and cookies.is_relative_to(self.vault.root):
            raise NeedsOwner(Message("settings.cookies_in_vault"))
        endpoint = Endpoint(config.speech_url, config.speech_model, config.speech_api_key)
        return MediaReader(
            config.allow_hosts,
            SpeechConfig(
                config.whisper_model, self.paths.models, endpoint if endpoint.url else None
            ),
            Cookies(str(cookies or ""), config.cookies_from_browser),
        )

    def _kit(self, media: MediaReader) -> Kit:
        vault, writer, owner_time, clock = self.vault, self.writer, self.owner_time, self.clock
        identity = Identity(vault, clock)
        inner_state = InnerState(vault, writer, owner_time, identity, NeedNotes(vault, clock))
        searcher = self.models.background if self.models else None
        return Kit(
            Places(vault.root, lambda: vault.settings),
            self.notes,
            writer,
            self.index,
            owner_time,
            identity,
            EpisodeStore(vault, writer, owner_time, inner_state),
            Agenda(vault, writer, owner_time, self.outbox, self.unanswered, self.handled, clock),
            self.outbox,
            Proposals(vault, writer, self.handled, clock),
            WebAccess(
                vault, self.config, identity, media, searcher, lambda: not self.settings.problems
            ),
            inner_state,
            Recall(vault, writer, self.index, inner_state, owner_time),
            UnpromptedMessages(vault, writer, self.outbox, owner_time),
            Intentions(vault, writer, owner_time, clock),
            capture=lambda capture: self.intake.submit([capture]),
            look=lambda: (
                self.vitals()
                | {"body": described(body_in(vault)), "host": machine_stats.snapshot(vault.root)}
            ),
            brain_name=lambda: self.models.main.name if self.models else "offline",
            signal=self.plugin_feed.add,
        )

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
