"""A command's way to the agent: the resident answers, or with none this process takes its place."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from typing import Any

from vaultagent.app.resident import ipc
from vaultagent.app.resident.loop import Locked, Resident
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress
from vaultagent.core.wording import Message

_POLL_SECONDS = 0.2
_TRIES = 150


class ResidentClient(ExitStack):
    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self.resident = Resident(agent, lambda _: None)
        self._agent = agent
        self._holding_lock = False

    def takes_charge(self) -> bool:
        """Whether this process holds the vault's lock, which it takes if it is free."""
        if not self._holding_lock:
            with suppress(Locked):
                self.enter_context(self.resident.holding_lock(patience=0))
                self._holding_lock = True
        return self._holding_lock

    def status(self) -> dict[str, Any]:
        """Empty if the resident does not answer just now."""
        request = {"ask": "status"}
        if self._holding_lock:
            return self.resident.answer(request)
        return ipc.ask(self._agent.paths.state, request) or {}

    def ask(self, request: dict[str, Any], show: Callable[[Progress], None]) -> dict[str, Any]:
        """Waits as long as the answer takes, and shows how the index is doing meanwhile."""
        answer: Future[dict[str, Any]] = Future()

        def asking() -> None:
            try:
                answer.set_result(self._asked(request))
            except Exception as error:  # noqa: BLE001 - raised again in the command's thread
                answer.set_exception(error)

        threading.Thread(target=asking, daemon=True).start()
        while not wait([answer], _POLL_SECONDS).done:
            if progress := self.status().get("index", {}).get("progress"):
                show(Progress(**progress))
        if "error" in answer.result():
            raise Failure(Message("error.told", reason=answer.result()["error"]))
        return answer.result()

    def _asked(self, request: dict[str, Any]) -> dict[str, Any]:
        for _ in range(_TRIES):  # a resident may be starting or stopping
            if self.takes_charge():
                if own := self.resident.answer(request):
                    return own
                raise Failure(Message("vault.missing", path=self._agent.vault.root))
            if answer := ipc.ask(self._agent.paths.state, request, patience=None):
                return answer
            time.sleep(_POLL_SECONDS)
        raise Failure(Message("vault.unanswered", pid=self._agent.lock.holder() or "?"))
