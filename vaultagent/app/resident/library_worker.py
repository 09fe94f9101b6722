"""The library's worker: it takes in the inbox, and makes a job of each queued source."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from vaultagent.app.wiring.agent import Agent
from vaultagent.core import limits
from vaultagent.core.progress import Report
from vaultagent.core.wording import Language, Message
from vaultagent.core.worker import Due, Job, Lane, Notice, Tell, Tick, Worker, notices_of
from vaultagent.library.intake.inbox import InboxScan
from vaultagent.library.intake.queue import QueueEntry
from vaultagent.library.pipeline import OnSaved, SavedNote
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.vault import names
from vaultagent.vault.disk import cloud
from vaultagent.vault.layout import QUEUE
from vaultagent.vault.watcher import SETTLE_SECONDS, Watcher

PAGES, _MEDIA, _UPGRADES = Lane("pages", 6), Lane("media"), Lane("upgrades")
_CATALOG_SECONDS = 60
_SAVED = Appraisal(novelty=0.75, congruence=0.1, agency="self")
_UNREAD = Appraisal(congruence=-0.25, agency="world", coping=0.7)


@dataclass
class LibraryWorker(Worker):
    _agent: Agent
    _watcher: Watcher
    _tell: Tell
    _reindex: Callable[[], None]
    _show_progress: Callable[[QueueEntry, Report], AbstractContextManager[Report]]

    def __post_init__(self) -> None:
        self.inbox = InboxScan()  # this and the entries are as the last poll found them
        self.entries: list[QueueEntry] = []
        self._on_saved: Sequence[OnSaved] = (
            self._record_receipt,
            lambda _: self._reindex(),
            lambda _: self._agent.plugin_feed.add("library"),
            lambda saved: self._tell(Message("run.shelved", path=saved.path)),
        )
        self._was_polled = False
        self._blockers: list[Message] = []  # why nothing can be captured
        self._awaits_cloud = False  # a file of the inbox is in iCloud
        self._upgrade_tries: dict[str, int] = {}

    def poll(self, tick: Tick) -> Due:
        """While the inbox or the library cannot be used, captures wait and all else goes on."""
        agent = self._agent
        self._was_polled = True
        self._sync_inbox(tick)
        jobs = self.source_jobs()
        # A source's note may be in iCloud, and a second one must not be made meanwhile.
        if self._blockers or (agent.catalog.awaited and tick.wait_for_quiet):
            jobs = []
        if tick.wait_for_quiet or not agent.summarizer.trouble:
            jobs += self._upgrade_jobs()
        now = agent.clock.now()
        waits = [(e.next_try - now).total_seconds() for e in self.entries if e.next_try and e.stuck]
        if self.inbox.changed or self._awaits_cloud:
            waits.append(SETTLE_SECONDS)
        blocker = next(iter(self._blockers), None)
        return Due(jobs, [*waits, self.inbox.next_look], blocked_by=blocker)

    def source_jobs(self) -> list[Job]:
        """A job for each entry of the queue that is due, with the source's id as its key."""
        agent = self._agent
        agent.catalog.refresh(max(_CATALOG_SECONDS, limits.IDLE_RATIO * agent.catalog.took))
        if agent.catalog.awaited and not self._in_cloud(agent.catalog.awaited):
            agent.catalog.refresh()
        with agent.writer.turn():
            self.entries = agent.queue.scan()
        now = agent.clock.now()
        return [
            Job(e.id, e.label, _MEDIA if e.media else PAGES, partial(self._process, e))
            for e in self.entries
            if e.is_due(now)
        ]

    def notices(self, language: Language) -> list[Notice]:
        agent, catalog = self._agent, self._agent.catalog
        if not self._was_polled:
            self._blockers, self.inbox = self._renamed_folders(), agent.inbox.look()
        in_library = [path for path in catalog.conflicts if names.within(path, agent.vault.library)]
        by_file = self.inbox.problems | agent.queue.problems
        by_file |= dict.fromkeys(catalog.awaited, Message("file.in_cloud"))
        by_file |= dict.fromkeys(self.inbox.conflicts + in_library, Message("problem.conflict"))
        general = [*self._blockers, agent.writer.renames.of_former_inbox()]
        return notices_of(language, general, by_file)

    def close(self) -> None:
        self._agent.reader.close()

    def _sync_inbox(self, tick: Tick) -> None:
        agent, earlier = self._agent, self.inbox.problems
        began = agent.clock.ticks()
        # The inbox would take an entry that it cannot read for one that is finished.
        unread = self._in_cloud(agent.vault.walk(QUEUE).evicted)
        self._blockers = self._renamed_folders() + [cloud.InCloud(p).message for p in unread[:1]]
        self.inbox = scan = InboxScan() if self._blockers else agent.inbox.sync(tick.wait_for_quiet)
        if tick.wait_for_quiet:
            # A file may go to iCloud or come back with no event, which is no fault of the watcher.
            awaited = self._awaits_cloud
            self._awaits_cloud = any(why.key == "file.in_cloud" for why in scan.problems.values())
            self._watcher.scanned(began, scan.changed and not (awaited or self._awaits_cloud))
            if scan.changed and scan.settling:
                agent.reader.expect_pages()
            # A file that is being typed in is not read, so its problem stands until it settles.
            standing = [path for path in scan.settling if path in earlier]
        else:
            # `run --once` tells of problems at its end, when a file may have been put away.
            standing = [] if tick.is_first else [p for p in earlier if not agent.vault.stamp(p)]
        scan.problems = {path: earlier[path] for path in standing} | scan.problems

    def _renamed_folders(self) -> list[Message]:
        return [one.message for one in self._agent.writer.renames.of_inbox_and_library()]

    def _in_cloud(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if not cloud.arrives(self._agent.vault.root / path)]

    def _upgrade_jobs(self) -> list[Job]:
        if self._agent.summarizer.model_ready_in() != 0:
            return []
        vault = self._agent.vault
        own = (p for p in self._agent.catalog.awaiting_upgrade() if names.within(p, vault.library))
        paths = [path for path in own if not vault.privacy.is_private(path)]
        # A note that keeps failing goes last, so that it cannot hold the others back.
        paths.sort(key=lambda path: self._upgrade_tries.get(path, 0))
        return [Job(path, path, _UPGRADES, partial(self._upgrade, path)) for path in paths[:1]]

    def _process(self, entry: QueueEntry, report: Report) -> None:
        with self._show_progress(entry, report) as reporting:
            failed = self._agent.pipeline.process(entry, reporting, self._on_saved)
        if failed:
            if failed.status == "failed":
                self._agent.kit.inner_state.record_receipt(entry.id, felt=_UNREAD, by_owner=True)
            key = "run.waiting" if failed.status == "waiting" else "run.failed"
            self._tell(Message(key, source=failed.label, reason=failed.error))

    def _record_receipt(self, saved: SavedNote) -> None:
        if saved.new:
            inner_state, key = self._agent.kit.inner_state, saved.source_id
            inner_state.record_receipt(key, "learned", "finished", felt=_SAVED, by_owner=True)

    def _upgrade(self, path: str, report: Report) -> None:
        self._agent.index.look_for_private()
        self._upgrade_tries[path] = self._upgrade_tries.get(path, 0) + 1
        if self._agent.pipeline.upgrade(path, report):
            del self._upgrade_tries[path]
            self._reindex()
            self._tell(Message("run.upgraded", path=path))
