"""How a command asks the resident: one request and one JSON answer over an owner-only socket."""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

from vaultagent.app.resident.requests import StatusRequest
from vaultagent.core.cache import digest
from vaultagent.core.worker import Json
from vaultagent.vault.disk import lock

_LONGEST_SOCKET_PATH = 100
_PATIENCE_SECONDS = 2

log = logging.getLogger(__name__)

Answer = Callable[[Json], Json]


@contextmanager
def serve(state: Path, answer: Answer) -> Iterator[Callable[[], None]]:
    """Answer requests, for the holder of the vault's lock. Without a socket the agent still works.

    Yields a function that opens the socket again if it has been deleted. Unless it is
    interrupted, the block ends only when those who have asked have their answers.
    """
    server = _Server(state, answer)
    try:
        server.open()
    except OSError:
        log.exception("no local socket")
    try:
        yield server.reopen_if_deleted
    finally:
        server.close()
    server.finish_answers()


class _Server:
    def __init__(self, state: Path, answer: Answer) -> None:
        self._state = state
        self._answer = answer
        self._listener: Listener | None = None
        self._file: Path | None = None
        self._accepting: threading.Thread | None = None
        self._answering: list[threading.Thread] = []

    def open(self) -> None:
        address = _address(self._state)
        if sys.platform != "win32":
            Path(address).unlink(missing_ok=True)
        self._listener = listener = Listener(address, backlog=8)
        self._accepting = threading.Thread(target=self._accept, args=(listener,), daemon=True)
        self._accepting.start()
        if sys.platform != "win32":
            self._file = Path(address)
            self._file.chmod(0o600)

    def reopen_if_deleted(self) -> None:
        if self._file and not self._file.exists():
            self.close()
            self.open()

    def close(self) -> None:
        listener, self._listener = self._listener, None
        if listener:
            ask(self._state, {})  # ends the wait for a caller
            with suppress(OSError):
                listener.close()

    def finish_answers(self) -> None:
        if self._accepting:
            self._accepting.join(_PATIENCE_SECONDS)
        for thread in self._answering:
            thread.join()

    def _accept(self, listener: Listener) -> None:
        while self._listener is listener:
            with suppress(OSError):
                caller = listener.accept()
                thread = threading.Thread(target=self._answer_one, args=(caller,), daemon=True)
                thread.start()
                self._answering = [*(one for one in self._answering if one.is_alive()), thread]

    def _answer_one(self, caller: Connection) -> None:
        with suppress(OSError, EOFError, ValueError), caller:
            has_asked = caller.poll(_PATIENCE_SECONDS)
            if has_asked and (request := json.loads(caller.recv_bytes(1 << 20))):
                caller.send_bytes(json.dumps(self._answer(request)).encode())


def ask(state: Path, request: Json, patience: float | None = _PATIENCE_SECONDS) -> Json | None:
    """Send a request, and return its answer. None if no resident answers."""
    with suppress(OSError, EOFError, ValueError), Client(_address(state)) as resident:
        resident.send_bytes(json.dumps(request).encode())
        if request and resident.poll(patience):
            return dict(json.loads(resident.recv_bytes()))
    return None


def status(state: Path, patience: float = _PATIENCE_SECONDS) -> Json:
    """What the resident says of itself. Empty if none answers."""
    return ask(state, StatusRequest().to_json(), patience) or {}


def _address(state: Path) -> str:
    if sys.platform == "win32":
        return rf"\\.\pipe\vaultagent-{digest(str(state))}"
    if len(os.fsencode(state / "socket")) <= _LONGEST_SOCKET_PATH:
        return str(state / "socket")
    return str(lock.private_temporary_folder() / digest(str(state)))
