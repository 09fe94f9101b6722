"""The loop of the process that holds the vault's lock. It polls workers and answers commands."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.resident import ipc
from vaultagent.app.resident.clock_jumps import ClockJumps
from vaultagent.app.resident.requests import StatusRequest
from vaultagent.app.resident.state_guard import StateGuard, VaultLeft
from vaultagent.app.resident.workers import Workers
from vaultagent.app.wiring import stderr_file
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.brain_trial import is_service
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Message
from vaultagent.core.worker import Due, Json, Notice, Tell, Tick, notices_of
from vaultagent.vault.disk import cloud, symlinks
from vaultagent.vault.layout import AGENT

_PAUSED_SECONDS = 2
_SHORTEST_REST, _LONGEST_REST = 0.05, 0.5  # in seconds, between two rounds
_MANY_JOBS = 20
_LOCK_PATIENCE = 2

log = logging.getLogger(__name__)


class Locked(NeedsOwner):
    """Another process runs this vault."""


class Resident:
    def __init__(self, agent: Agent, tell: Tell) -> None:
        # Progress names notes, and launchd would keep it for ever. Its file is for failures.
        self.tell = (lambda _: None) if stderr_file.is_in_use() else tell
        self.workers = workers = Workers(agent, self.tell)
        self._agent = agent
        self._wake, self._lanes, self._watcher = workers.wake, workers.lanes, workers.watcher
        self._clock_jumps = ClockJumps(agent.clock)
        self._state_guard = StateGuard(agent)
        self._notices: list[Notice] = []
        self._paused: Message | None = None
        self._is_first_round = True

    @contextmanager
    def holding_lock(self, patience: float = _LOCK_PATIENCE) -> Iterator[None]:
        agent = self._agent
        if patience:  # any request makes a resident that is where the vault used to be let go
            ipc.status(agent.paths.state)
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
            for worker in reversed(self.workers.in_order):
                worker.close()
            agent.lock.release()

    @property
    def busy(self) -> bool:
        return self._lanes.busy

    def listen(self) -> None:
        """Let the workers take what comes from outside the vault, such as chat messages."""
        for worker in self.workers.in_order:
            worker.listen()

    def watch(self) -> None:
        """Run round after round, until interrupted."""
        if models := self._agent.models:
            self._agent.trial.begin_if_untried(models.main)
        while True:
            self._wake.clear()
            began = time.monotonic()
            wait = self.step()
            took = time.monotonic() - began
            if self._wake.wait(wait):
                # Events come in bursts, and the jobs need the time more than another scan does.
                time.sleep(min(max(_SHORTEST_REST, 3 * took), _LONGEST_REST))

    @cloud.without_waiting()
    def step(self) -> float:
        """One round while watching. Returns the seconds until the next is due."""
        agent = self._agent
        if jump := self._clock_jumps.look():
            self.tell(jump)
        try:
            self._state_guard.check()
            skeleton.stop_if_renamed(agent)
            agent.vault.require()
            host_claim.check(agent, self._state_guard.machine_id)
            skeleton.check_format(agent.vault)
            agent.settings.refresh()
            watched = (AGENT, agent.vault.inbox)
            self._watcher.watch([symlinks.real(agent.vault.root / one) for one in watched])
            due = self._start_due_jobs(wait_for_quiet=True)
            self._show_notices()
            agent.plugin_feed.tend(self.workers.doing)
        except (host_claim.OtherHost, VaultLeft):
            raise
        except Exception as error:  # noqa: BLE001 - the loop's boundary
            self._pause(error)
            return _PAUSED_SECONDS
        if self._paused:
            self._paused = None
            self.tell(Message("run.resumed"))
        self.workers.clean_up_if_idle()
        waits = [self._watcher.interval, *due.waits]
        return max(0.01, min(wait for wait in waits if wait is not None and wait >= 0))

    def once(self) -> None:
        """Do all that is due, without waiting out any quiet period."""
        skeleton.stop_if_renamed(self._agent)
        self._agent.vault.require()
        self._is_first_round, began_last_jobs = True, False
        while True:
            self._wake.clear()
            was_busy = self.busy
            due = self._start_due_jobs(wait_for_quiet=False)
            if not was_busy and not self.busy and not self._wake.is_set():
                if began_last_jobs or not due.last_jobs:
                    break
                began_last_jobs = True
                self._lanes.offer(due.last_jobs)
            self._wake.wait()
            if len(due.jobs) > _MANY_JOBS:
                time.sleep(_LONGEST_REST)
        self._show_notices()
        self.workers.clean_up_if_idle()
        self._is_first_round = True
        if trouble := due.blocked_by or next(iter(self._lanes.troubles().values()), None):
            raise Failure(trouble)

    def answer(self, sent: Json) -> Json:
        """Answer a command. Empty if this process is about to end, and the command asks again."""
        try:
            self._state_guard.check()
            if sent["ask"] == StatusRequest.ask:
                return self._status()
            self._agent.settings.refresh()
            for worker in self.workers.in_order:
                for kind, handler in worker.handlers().items():
                    if kind.ask == sent["ask"]:
                        return handler(kind.from_json(sent))
            raise NeedsOwner(Message("service.unknown_request", name=sent["ask"]))
        except VaultLeft:
            self._wake.set()
            return {}
        except Exception as error:  # the request's boundary
            if not isinstance(error, Failure):
                log.exception("request %s", sent.get("ask"))
            return {"error": explain(error).render(self._agent.language)}

    def _start_due_jobs(self, wait_for_quiet: bool) -> Due:
        """Poll each worker in turn. Returns what they have due together."""
        tick, due = Tick(wait_for_quiet, self._is_first_round), Due()
        for worker in self.workers.in_order:
            due += worker.poll(replace(tick, jobs=due.jobs))
        self._is_first_round = False
        self._lanes.offer(due.jobs)
        self.workers.note_work(due.jobs)
        return due

    def _show_notices(self) -> None:
        own = [self._watcher.polling, *self._lanes.troubles().values()]
        found = notices_of(self._agent.language, own, {}) + self.workers.notices()
        for notice in found:
            if notice not in self._notices:
                self.tell(Message("run.notice", text=str(notice)))
        self._notices = found
        self.workers.show(found)

    def _status(self) -> Json:
        language, paused, jump = self._agent.language, self._paused, self._clock_jumps.recent
        notices = [Notice(paused.render(language))] if paused else self._notices
        status = {
            "pid": os.getpid(),
            "watcher": "polling" if self._watcher.polling else "events",
            "progress": {key: asdict(now) for key, now in self._lanes.progress().items()},
            "troubles": {k: m.render(language) for k, m in self._lanes.troubles().items()},
            "notices": [asdict(notice) for notice in notices],
            "clock": jump.render(language) if jump else None,
            "service": is_service(),
        }
        for worker in self.workers.in_order:
            status |= worker.status()
        return status

    def _pause(self, error: Exception) -> None:
        reason = Message("run.paused", reason=explain(error))
        if self._paused is None or repr(reason) != repr(self._paused):
            if not isinstance(error, Failure):
                log.exception("paused")
            log.warning("%s", reason.render("en"))
            self.tell(reason)
        self._paused = reason
        self._lanes.hold()
