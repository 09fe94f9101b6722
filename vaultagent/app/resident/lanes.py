"""Run jobs in threads, as many at once as each job's lane is wide."""

import logging
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.core.worker import Job, Lane

_REST_SECONDS = 30
_STOP_SECONDS = 1

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self, clock: Clock, job_ended: Callable[[], None]) -> None:
        self._clock = clock
        self._job_ended = job_ended
        self._changed = threading.Condition()
        self._waiting: defaultdict[Lane, deque[Job]] = defaultdict(deque)
        self._threads: Counter[Lane] = Counter()
        self._running: dict[str, Progress] = {}
        # Jobs that could not even record their failure, as on a full disk.
        self._resting: dict[str, tuple[float, Message]] = {}
        self._stopping = False

    def offer(self, jobs: Sequence[Job]) -> None:
        """Take all the jobs that are due now, in place of those that were waiting."""
        with self._changed:
            now = self._clock.ticks()
            held = self._running.keys() | {k for k, rest in self._resting.items() if rest[0] > now}
            # A job's trouble stands until it has worked, or is no longer due.
            known = held | {job.key for job in jobs}
            self._resting = {key: rest for key, rest in self._resting.items() if key in known}
            self._waiting.clear()
            for job in jobs:
                if job.key not in held:
                    self._waiting[job.lane].append(job)
            for lane in self._waiting:
                self._add_threads(lane)

    def hold(self) -> None:
        """Start nothing more until the next offer."""
        with self._changed:
            self._waiting.clear()

    def start(self, job: Job) -> None:
        """Add one job to those that wait, ahead of the next offer."""
        with self._changed:
            self._waiting[job.lane].append(job)
            self._add_threads(job.lane)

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

    def _add_threads(self, lane: Lane) -> None:
        for _ in range(min(len(self._waiting[lane]), lane.width - self._threads[lane])):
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
