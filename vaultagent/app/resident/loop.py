"""The loop of the process that holds the vault's lock."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from vaultagent.app.install import host_claim, renamed_agent, skeleton
from vaultagent.app.resident import cleanup, ipc, mcp_calls
from vaultagent.app.resident.chat_worker import ChatWorker
from vaultagent.app.resident.clock_jumps import ClockJumps
from vaultagent.app.resident.lanes import Job, Lanes
from vaultagent.app.resident.mind_worker import MindWorker
from vaultagent.app.resident.notices import Notice, all_notices, failures, show_on_home
from vaultagent.app.resident.search_worker import SearchWorker
from vaultagent.app.resident.state_guard import StateGuard, VaultLeft
from vaultagent.app.wiring import stderr_file
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import is_service
from vaultagent.core import limits
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.progress import Report, ignore_progress
from vaultagent.core.wording import Message, say
from vaultagent.library.intake.inbox import InboxScan
from vaultagent.library.intake.queue import QueueEntry
from vaultagent.library.pipeline import SavedNote
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.vault import names
from vaultagent.vault.disk import cloud, symlinks
from vaultagent.vault.layout import AGENT, QUEUE
from vaultagent.vault.watcher import SETTLE_SECONDS, Watcher

_CATALOG_SECONDS = 60
_PAUSED_SECONDS = 2
_BREATH_SECONDS = 0.05
_LONGEST_BREATH = 0.5
_LONG_QUEUE = 20
_LOCK_PATIENCE = 2
_SAVED = Appraisal(novelty=0.75, congruence=0.1, agency="self")
_UNREAD = Appraisal(congruence=-0.25, agency="world", coping=0.7)

log = logging.getLogger(__name__)

Tell = Callable[[Message], None]


class Locked(NeedsOwner):
    """Another process runs this vault."""


class Resident:
    def __init__(self, agent: Agent, tell: Tell) -> None:
        # Progress names notes, and launchd would keep it for ever. Its file is for failures.
        self.tell = tell = (lambda _: None) if stderr_file.is_in_use() else tell
        self._agent = agent
        self._wake = threading.Event()
        self._lanes = Lanes(agent.clock, self._wake.set)
        self._watcher = Watcher(self._wake.set, agent.clock)
        self._search_worker = SearchWorker(agent, tell)
        self._chat_worker = ChatWorker(agent, self._lanes, self._wake.set, tell)
        self._mind_worker = MindWorker(agent, self._chat_worker)
        self._clock_jumps = ClockJumps(agent.clock)
        self._state_guard = StateGuard(agent)
        self._astray: list[Message] = []  # why nothing can be captured
        self._notices: list[Notice] = []
        self._paused: Message | None = None
        self._queued: dict[str, str] = {}  # from id to path
        self._worked = False
        self._awaiting = False  # a file of the inbox is in iCloud
        self._upgrade_tries: dict[str, int] = {}

    @contextmanager
    def holding_lock(self, patience: float = _LOCK_PATIENCE) -> Iterator[None]:
        agent = self._agent
        if patience:  # a resident that is still where the vault used to be lets go when it is rung
            ipc.ask(agent.paths.state, {"ask": "status"})
        if not agent.lock.take(patience):
            raise Locked(Message("vault.locked", pid=agent.lock.holder() or "?"))
        try:
            with (
                ipc.serve(agent.paths.state, self.answer) as reopen_socket,
                self._state_guard.mending(reopen_socket),
            ):
                agent.writer.sweep()
                with suppress(OSError):  # a full disk is told of by the first round
                    agent.handled.expire()
                yield
        finally:
            self._watcher.stop()
            agent.plugin_feed.stop()
            self._lanes.stop()
            self._chat_worker.close()
            agent.kit.recall.record()
            agent.reader.close()
            agent.kit.web.close()
            agent.index.close()
            agent.lock.release()

    @property
    def busy(self) -> bool:
        return self._lanes.busy

    def listen(self) -> None:
        """To the chat channels, from now on."""
        self._chat_worker.listen()

    def watch(self) -> None:
        """Until interrupted."""
        if models := self._agent.models:
            self._agent.trial.begin_if_untried(models.main)
        while True:
            self._wake.clear()
            began = time.monotonic()
            wait = self.step()
            took = time.monotonic() - began
            if self._wake.wait(wait):
                # Events come in bursts, and the jobs need the time more than another scan does.
                time.sleep(min(max(_BREATH_SECONDS, 3 * took), _LONGEST_BREATH))

    @cloud.without_waiting()
    def step(self) -> float:
        """One round while watching. Returns the seconds until the next is due."""
        agent = self._agent
        began = agent.clock.ticks()
        if jump := self._clock_jumps.look():
            self.tell(jump)
        try:
            self._state_guard.check()
            renamed_agent.stop_if_renamed(agent)
            agent.vault.require()
            host_claim.check(agent, self._state_guard.machine_id)
            skeleton.check_format(agent.vault)
            agent.settings.refresh()
            watched = (AGENT, agent.vault.inbox)
            self._watcher.watch([symlinks.real(agent.vault.root / one) for one in watched])
            inbox = self._tend_inbox(patient=True)
            # A file may go to iCloud or come back with no event, which is no fault of the watcher.
            awaited = self._awaiting
            self._awaiting = any(why.key == "file.in_cloud" for why in inbox.problems.values())
            self._watcher.scanned(began, inbox.changed and not (awaited or self._awaiting))
            if inbox.changed and inbox.settling:
                agent.reader.expect_pages()
            entries = self._dispatch(upgrades=True)
            self._show(inbox, entries)
            agent.plugin_feed.tend(self._doing)
        except (host_claim.OtherHost, VaultLeft):
            raise
        except Exception as error:  # noqa: BLE001 - the loop's boundary
            self._pause(error)
            return _PAUSED_SECONDS
        if self._paused:
            self._paused = None
            self.tell(Message("run.resumed"))
        self._tidy(entries, inbox)
        now = agent.clock.now()
        waits = [self._watcher.interval, inbox.next_look, self._mind_worker.next_look]
        waits.append(self._chat_worker.next_look)
        waits += [(e.next_try - now).total_seconds() for e in entries if e.next_try and e.stuck]
        waits.append(SETTLE_SECONDS if inbox.changed or self._awaiting else None)
        return max(0.01, min(wait for wait in waits if wait is not None and wait >= 0))

    def once(self) -> None:
        """Do all that is due, without waiting out any quiet period."""
        agent = self._agent
        renamed_agent.stop_if_renamed(agent)
        agent.vault.require()
        self._search_worker.mark_due()
        self._chat_worker.collect()
        problems: dict[str, Message] = {}
        has_beaten = False
        while True:
            self._wake.clear()
            was_busy = self.busy
            inbox = self._tend_inbox(patient=False)
            # What was said of a file that has since been put away must still be told.
            problems = {path: why for path, why in problems.items() if not agent.vault.stamp(path)}
            inbox.problems = problems = problems | inbox.problems
            entries = self._dispatch(upgrades=not agent.summarizer.trouble, patient=False)
            if not was_busy and not self.busy and not self._wake.is_set():
                if has_beaten or agent.heartbeat.until_due():
                    break
                has_beaten = True
                self._lanes.start(
                    Job("beat", "beat", "beat", partial(self._mind_worker.beat_if_due, "once"))
                )
            self._wake.wait()
            if len(entries) > _LONG_QUEUE:
                time.sleep(_LONGEST_BREATH)
        self._show(inbox, entries)
        self._tidy(entries, inbox)
        self._search_worker.mark_due()
        for trouble in (*self._astray, *self._lanes.troubles().values()):
            raise Failure(trouble)

    def deliver(self) -> None:
        """Send what is in the outbox, and do nothing else."""
        for job in self._chat_worker.deliveries(patient=False)[0]:
            job.run(ignore_progress)

    def work_on(self, source_ids: Collection[str]) -> None:
        """Start these entries, and no others."""
        self._dispatch(upgrades=False, only=source_ids)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Empty if this process is about to let go of the vault. The caller then asks again."""
        try:
            self._state_guard.check()
            if request["ask"] == "say":
                return {"reply": self._say(request["key"], request["alone"])}
            if request["ask"] == "tool":
                return mcp_calls.answer(self._agent, request, self._search_worker.mark_due)
            if request["ask"] == "brain":
                models = self._agent.models
                return {"trial": asdict(self._agent.trial.run(models.main)) if models else None}
            if request["ask"] in ("beat", "sleep"):
                return self._mind_worker.answer(request["ask"], self._search_worker.mark_due)
            return (
                self._status()
                if request["ask"] == "status"
                else self._search_worker.answer(request)
            )
        except VaultLeft:
            self._wake.set()
            return {}
        except Exception as error:  # the request's boundary
            if not isinstance(error, Failure):
                log.exception("request %s", request.get("ask"))
            return {"error": explain(error).render(self._agent.language)}

    def _say(self, key: str, alone: bool) -> str:
        """A resident keeps the index up as it goes. A command that is `alone` must do so first."""
        agent = self._agent
        agent.settings.refresh()
        if alone:
            agent.index.catch_up(lambda _: None, patience=-1)
        reply = agent.conversation.answer(key, in_person=True)
        self._search_worker.mark_due()
        return reply

    def _status(self) -> dict[str, Any]:
        language, paused, jump = self._agent.language, self._paused, self._clock_jumps.recent
        notices = [Notice(paused.render(language))] if paused else self._notices
        index, trial = {}, self._agent.trial.last
        with suppress(Failure, OSError, sqlite3.Error):  # its job tells why
            index = self._search_worker.state()
        return {
            **index,
            "pid": os.getpid(),
            "watcher": "polling" if self._watcher.polling else "events",
            "progress": {key: asdict(now) for key, now in self._lanes.progress().items()},
            "troubles": {k: m.render(language) for k, m in self._lanes.troubles().items()},
            "notices": [asdict(notice) for notice in notices],
            "clock": jump.render(language) if jump else None,
            "service": is_service(),
            "trial": asdict(trial) if trial else None,
        }

    def _doing(self) -> dict[str, object]:
        language, queued = self._agent.language, self._queued
        progress = {
            queued[key]: [say(f"stage.{now.stage}", language), now.fraction]
            for key, now in self._lanes.progress().items()
            if key in queued
        }
        return {"asleep": self._agent.sleep.asleep, "progress": progress}

    def _tend_inbox(self, patient: bool) -> InboxScan:
        """While the inbox or the library is astray, captures wait and all else goes on."""
        self._astray = [one.message for one in self._agent.writer.renames.of_inbox_and_library()]
        # The inbox would take an entry that it cannot read for one that is finished.
        awaited = self._in_cloud(self._agent.vault.walk(QUEUE).evicted)
        self._astray += [cloud.InCloud(path).message for path in awaited[:1]]
        return InboxScan() if self._astray else self._agent.inbox.sync(patient)

    def _in_cloud(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if not cloud.arrives(self._agent.vault.root / path)]

    def _dispatch(
        self, upgrades: bool, only: Collection[str] | None = None, patient: bool = True
    ) -> list[QueueEntry]:
        agent = self._agent
        agent.catalog.refresh(max(_CATALOG_SECONDS, limits.IDLE_RATIO * agent.catalog.took))
        # A source's note may be in iCloud, and a second one must not be made meanwhile.
        if agent.catalog.awaited and not self._in_cloud(agent.catalog.awaited):
            agent.catalog.refresh()
        held = self._astray or (agent.catalog.awaited and patient and only is None)
        with agent.writer.turn():
            entries = agent.queue.scan()
        self._queued = {entry.id: entry.path for entry in entries}
        now = agent.clock.now()
        jobs = [
            Job(e.id, e.label, "media" if e.media else "pages", partial(self._process, e))
            for e in entries
            if e.is_due(now) and not held and (only is None or e.id in only)
        ]
        if upgrades and agent.summarizer.model_ready_in() == 0:
            vault = agent.vault
            paths = [
                path
                for path in agent.catalog.awaiting_upgrade()
                if names.within(path, vault.library) and not vault.privacy.is_private(path)
            ]
            # A note that keeps failing goes last, so that it cannot hold the others back.
            paths.sort(key=lambda path: self._upgrade_tries.get(path, 0))
            jobs += [
                Job(path, path, "upgrades", partial(self._upgrade, path)) for path in paths[:1]
            ]
        if only is None and not any(job.lane == "pages" for job in jobs):
            jobs += self._search_worker.jobs(patient)
        if only is None:
            jobs += self._mind_worker.jobs(patient) + self._chat_worker.jobs(entries, patient)
        self._lanes.offer(jobs)
        self._worked = self._worked or any(job.lane != "index" for job in jobs)
        return entries

    def _process(self, entry: QueueEntry, report: Report) -> None:
        with self._chat_worker.progress(entry, report) as reporting:
            result = self._agent.pipeline.process(entry, reporting)
        inner_state = self._agent.kit.inner_state
        if isinstance(result, SavedNote):
            if result.new:
                inner_state.record_receipt(
                    entry.id, "learned", "finished", felt=_SAVED, by_owner=True
                )
            self._search_worker.mark_due()
            self._agent.plugin_feed.add("library")
            self.tell(Message("run.shelved", path=result.path))
        elif result:
            if result.status == "failed":
                inner_state.record_receipt(entry.id, felt=_UNREAD, by_owner=True)
            key = "run.waiting" if result.status == "waiting" else "run.failed"
            self.tell(Message(key, source=result.label, reason=result.error))

    def _upgrade(self, path: str, report: Report) -> None:
        self._agent.index.look_for_private()
        self._upgrade_tries[path] = self._upgrade_tries.get(path, 0) + 1
        if self._agent.pipeline.upgrade(path, report):
            del self._upgrade_tries[path]
            self._search_worker.mark_due()
            self.tell(Message("run.upgraded", path=path))

    def _show(self, inbox: InboxScan, entries: list[QueueEntry]) -> None:
        running = [*self._astray, *filter(None, [self._watcher.polling])]
        running += self._lanes.troubles().values()
        running += [*self._agent.index.troubles, *self._chat_worker.troubles()]
        running += filter(None, [self._agent.heartbeat.trouble, self._agent.sleep.trouble])
        running += filter(None, [self._agent.ping_trouble, self._agent.sleep.digest_trouble])
        found = all_notices(self._agent, inbox, running)
        by_file = (
            self._agent.index.unread | self._search_worker.unlinked | self._chat_worker.problems()
        )
        found += [
            Notice(why.render(self._agent.language), path)
            for path, why in by_file.items()
            if path not in inbox.problems
        ]
        # A file that is being typed in is not read, so what was said of it stands until it settles.
        found += [notice for notice in self._notices if notice.path in inbox.settling]
        for notice in found:
            if notice not in self._notices:
                self.tell(Message("run.notice", text=str(notice)))
        self._notices = found
        listed = [*found, *failures(entries)]
        show_on_home(self._agent, listed, self._chat_worker.on_their_way)
        self._agent.body_files.draw()
        if not any(entry.is_due(self._agent.clock.now()) and not entry.media for entry in entries):
            self._agent.body_files.list_diet()

    def _pause(self, error: Exception) -> None:
        reason = Message("run.paused", reason=explain(error))
        if self._paused is None or repr(reason) != repr(self._paused):
            if not isinstance(error, Failure):
                log.exception("paused")
            log.warning("%s", reason.render("en"))
            self.tell(reason)
        self._paused = reason
        self._lanes.hold()

    def _tidy(self, entries: list[QueueEntry], inbox: InboxScan) -> None:
        self._worked = self._worked or inbox.changed or self._search_worker.worked
        if self._worked and not self.busy and not inbox.settling:
            self._worked = self._search_worker.worked = False
            cleanup.clear_cache(self._agent.paths.cache, {entry.id for entry in entries})
            cleanup.release_memory()
