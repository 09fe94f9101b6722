"""Threads for the jobs. Each kind of work has its own lane, so a slow one blocks no other."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message

Lane = Literal[
    "pages",
    "media",
    "upgrades",
    "index",
    "talk",
    "tasks",
    "beat",
    "arrivals",
    "files",
    "voice",
    "tidings",
    "send",
]
_WIDTHS: dict[Lane, int] = dict.fromkeys(get_args(Lane), 1) | {"pages": 6, "files": 3, "send": 2}
_REST_SECONDS = 30
_STOP_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    key: str
    label: str
    lane: Lane
    run: Callable[[Report], None]


class Lanes:
    def __init__(self, clock: Clock, job_ended: Callable[[], None]) -> None:
        self._clock = clock
        self._job_ended = job_ended
        self._changed = threading.Condition()
        self._waiting: dict[Lane, deque[Job]] = {lane: deque() for lane in _WIDTHS}
        self._threads = dict.fromkeys(_WIDTHS, 0)
        self._running: dict[str, Progress] = {}
        # Jobs that could not even record their failure, as on a full disk.
        self._resting: dict[str, tuple[float, Message]] = {}
        self._stopping = False

    def offer(self, jobs: Sequence[Job]) -> None:
        """This is all that is due now. It replaces what was waiting."""
        with self._changed:
            now = self._clock.ticks()
            held = self._running.keys() | {k for k, rest in self._resting.items() if rest[0] > now}
            # A job's trouble stands until it has worked, or is no longer due.
            known = held | {job.key for job in jobs}
            self._resting = {key: rest for key, rest in self._resting.items() if key in known}
            free = [job for job in jobs if job.key not in held]
            for lane in _WIDTHS:
                self._waiting[lane] = deque(job for job in free if job.lane == lane)
                self._staff(lane)

    def hold(self) -> None:
        """Start nothing more until the next offer."""
        with self._changed:
            for waiting in self._waiting.values():
                waiting.clear()

    def start(self, job: Job) -> None:
        """One more, without waiting for the next offer."""
        with self._changed:
            self._waiting[job.lane].append(job)
            self._staff(job.lane)

    @property
    def busy(self) -> bool:
        with self._changed:
            return any(self._threads.values())

    def progress(self) -> dict[str, Progress]:
        with self._changed:
            return dict(self._running)

    def troubles(self) -> dict[str, Message]:
        with self._changed:
            return {key: message for key, (_, message) in self._resting.items()}

    def stop(self) -> None:
        """A job that is stuck on the network is left behind, and resumes at the next start."""
        with self._changed:
            self._stopping = True
            self._changed.wait_for(lambda: not any(self._threads.values()), _STOP_SECONDS)

    def _staff(self, lane: Lane) -> None:
        for _ in range(min(len(self._waiting[lane]), _WIDTHS[lane] - self._threads[lane])):
            self._threads[lane] += 1
            threading.Thread(target=self._work, args=(lane,), daemon=True).start()

    def _work(self, lane: Lane) -> None:
        while job := self._next(lane):
            try:
                job.run(self._reporter(job))
                with self._changed:
                    self._resting.pop(job.key, None)
            except Cancelled:
                pass
            except Exception as error:  # the thread's boundary
                log.exception("job %s", job.key)
                reason = Message("problem.in", path=job.label, reason=explain(error))
                with self._changed:
                    self._resting[job.key] = (self._clock.ticks() + _REST_SECONDS, reason)
            with self._changed:
                del self._running[job.key]
            self._job_ended()
        self._job_ended()

    def _next(self, lane: Lane) -> Job | None:
        with self._changed:
            while self._waiting[lane] and not self._stopping:
                job = self._waiting[lane].popleft()
                if job.key not in self._running:
                    self._running[job.key] = Progress("queued")
                    return job
            self._threads[lane] -= 1
            self._changed.notify_all()
            return None

    def _reporter(self, job: Job) -> Report:
        def report(progress: Progress) -> None:
            with self._changed:
                if self._stopping:
                    raise Cancelled
                self._running[job.key] = progress

        return report
