"""A command's way to the agent: the resident answers, or with none this process takes its place."""

import threading
import time
from collections.abc import Collection
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress

from vaultagent.app import terminal
from vaultagent.app.resident import ipc
from vaultagent.app.resident.loop import Locked, Resident
from vaultagent.app.resident.requests import StatusRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.wording import Message, say
from vaultagent.core.worker import Json, SocketRequest

_POLL_SECONDS = 0.2
_TRIES = 150


class ResidentClient(ExitStack):
    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self._resident = Resident(agent, lambda _: None)
        self._agent = agent
        self._holding_lock = False

    def takes_charge(self) -> bool:
        """Whether this process holds the vault's lock, which it takes if it is free."""
        if not self._holding_lock:
            with suppress(Locked):
                self.enter_context(self._resident.holding_lock(patience=0))
                self._holding_lock = True
        return self._holding_lock

    def work_on(self, source_ids: Collection[str]) -> None:
        """With no resident, start on these entries of the queue, and on nothing else."""
        if self.takes_charge():
            jobs = self._resident.workers.library.source_jobs()
            self._resident.workers.lanes.offer([job for job in jobs if job.key in source_ids])

    def deliver(self) -> None:
        """With no resident, send what is in the outbox."""
        if self.takes_charge():
            for job in self._resident.workers.chat.deliveries(wait_for_quiet=False).jobs:
                job.run(ignore_progress)

    def status(self) -> Json:
        """What the resident says of itself. Empty if it does not answer just now."""
        if self._holding_lock:
            return self._resident.answer(StatusRequest().to_json())
        return ipc.status(self._agent.paths.state)

    def ask_with_bar(self, request: SocketRequest) -> Json:
        """Ask, with a bar in the terminal for as long as the answer waits for the index."""
        language = self._agent.language
        with terminal.progress_bar(say("search.label", language), language) as show:
            return self.ask(request, show)

    def ask(self, request: SocketRequest, show: Report = ignore_progress) -> Json:
        """Wait as long as the answer takes, and show how the index is doing meanwhile."""
        answer: Future[Json] = Future()

        def asking() -> None:
            try:
                answer.set_result(self._send(request.to_json()))
            except Exception as error:  # noqa: BLE001 - raised again in the command's thread
                answer.set_exception(error)

        threading.Thread(target=asking, daemon=True).start()
        while not wait([answer], _POLL_SECONDS).done:
            if progress := self.status().get("index", {}).get("progress"):
                show(Progress(**progress))
        if "error" in answer.result():
            raise Failure(Message("error.told", reason=answer.result()["error"]))
        return answer.result()

    def _send(self, request: Json) -> Json:
        for _ in range(_TRIES):  # a resident may be starting or stopping
            if self.takes_charge():
                if own := self._resident.answer(request):
                    return own
                raise Failure(Message("vault.missing", path=self._agent.vault.root))
            if answer := ipc.ask(self._agent.paths.state, request, patience=None):
                return answer
            time.sleep(_POLL_SECONDS)
        raise Failure(Message("vault.unanswered", pid=self._agent.lock.holder() or "?"))
