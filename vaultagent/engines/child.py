"""Run a function in a child process.

Heavy libraries then never load in the resident, their memory returns to the system, and a hang
or a crash in one costs a single job.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, cast

from vaultagent.core.errors import Failure, NeedsOwner, TryLater, explain
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SECRETS = ("ANTHROPIC_", "OPENAI_", "VAULTAGENT_")
_QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_HEARTBEAT_SECONDS = 0.25


class Died(TryLater):
    @property
    def crashed(self) -> bool:
        """Whether the child crashed. Being killed says nothing about what it was reading."""
        return self.message.values["status"] not in (-9, -signal.SIGTERM)


class Child(AbstractContextManager["Child"]):
    """A child process. `patience` is how long a call may go without reporting progress."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may be a vault, off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=without_secrets() | _QUIET,
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self,
        function: Callable[Concatenate[Report, Arguments], Result],
        report: Report,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """`function` must be importable by name, and its arguments and result picklable."""
        try:
            with suppress(BrokenPipeError):  # the listener reports the death
                _send(cast(IO[bytes], self._process.stdin), (function, args, kwargs))
            kind, value = self._outcome(report)
        except BaseException:
            self.close()
            raise
        if kind == "failure":
            raise value
        return cast(Result, value)

    def close(self) -> None:
        if self.alive:
            with suppress(ProcessLookupError):
                if sys.platform != "win32":
                    os.killpg(self._process.pid, signal.SIGKILL)  # with what it started
                else:
                    self._process.kill()
        self._process.wait()
        with suppress(BrokenPipeError):
            cast(IO[bytes], self._process.stdin).close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _outcome(self, report: Report) -> tuple[str, Any]:
        progress = None
        heard = time.monotonic()
        while time.monotonic() - heard < self._patience:
            with suppress(queue.Empty):
                kind, value = self._replies.get(timeout=_HEARTBEAT_SECONDS)
                if kind == "ended":
                    raise Died(Message("error.child_died", status=self._process.wait()))
                if kind != "progress":
                    return kind, value
                progress, heard = value, time.monotonic()
            report(progress or Progress("reading"))  # gives the caller its chance to cancel
        raise NeedsOwner(Message("error.child_stuck", limit=round(self._patience)))

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as stream:
            for reply in _received(stream):
                self._replies.put(reply)
        self._replies.put(("ended", None))


class WarmChildren:
    """A few children kept between short calls, and ended once they have been idle for a while."""

    def __init__(self, size: int, patience: float, idle_seconds: float) -> None:
        self._slots = threading.Semaphore(size)
        self._patience = patience
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._timer: threading.Timer | None = None

    @contextmanager
    def borrow(self, idle_seconds: float | None = None) -> Iterator[Child]:
        with self._slots:
            with self._lock:
                child = self._idle.pop() if self._idle else None
            if child and not child.alive:
                child.close()
                child = None
            child = child or Child(self._patience)
            try:
                yield child
            finally:
                self._keep(child, idle_seconds or self._idle_seconds)

    def close(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            while self._idle:
                self._idle.pop().close()

    def _keep(self, child: Child, idle_seconds: float) -> None:
        with self._lock:
            self._idle.append(child)
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(idle_seconds, self.close)
            self._timer.daemon = True
            self._timer.start()


def without_secrets() -> dict[str, str]:
    """The environment for another process, without keys and the agent's own settings."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_SECRETS)}


def yield_to_others(report: Report) -> None:
    """For a child about to use every core: articles and the owner's own work come first."""
    if hasattr(os, "nice"):
        os.nice(5)


def cores() -> int:
    """Past eight, more threads only get in each other's way."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(8, usable or 1)


def serve() -> None:
    """The child's main loop: run each call that the parent sends."""
    gc.set_threshold(50_000)  # a page is many small objects, which all live until it is done
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the pipe
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_take_calls, args=(calls,), daemon=True).start()
    sending = threading.Lock()

    def reply(kind: str, value: object) -> None:
        with sending:
            _send(replies, (kind, value))

    while True:
        function, args, kwargs = calls.get()
        try:
            reply("result", function(lambda now: reply("progress", now), *args, **kwargs))
        except Failure as failure:
            reply("failure", failure)
        except Exception as error:  # noqa: BLE001 - the job's boundary in this process
            remedy = TryLater if isinstance(error, OSError | MemoryError) else NeedsOwner
            reply("failure", remedy(explain(error)))


def _take_calls(calls: "queue.SimpleQueue[Any]") -> None:
    try:
        for call in _received(sys.stdin.buffer):
            calls.put(call)
    finally:  # the parent is gone, however it ended
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(0)


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


def _received(stream: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)
