"""How a command asks the resident: one request and one JSON answer over an owner-only socket."""

import json
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any

from vaultagent.core.cache import digest

_LONGEST_SOCKET_PATH = 100
_PATIENCE_SECONDS = 2

log = logging.getLogger(__name__)


@contextmanager
def answering(state: Path, answer: Callable[[dict[str, Any]], dict[str, Any]]) -> Iterator[None]:
    """For the holder of the vault's lock. Without a socket the agent still works.

    Unless it is interrupted, it lets go only when those who have asked have their answers.
    """
    try:
        address = _address(state)
        if sys.platform != "win32":
            Path(address).unlink(missing_ok=True)
        listener = Listener(address, backlog=8)
        if sys.platform != "win32":
            Path(address).chmod(0o600)
    except OSError:
        log.exception("no local socket")
        yield
        return
    closed = threading.Event()
    attending: list[threading.Thread] = []

    def attend(caller: Any) -> None:
        with suppress(OSError, EOFError, ValueError), caller:
            if caller.poll(_PATIENCE_SECONDS) and (
                request := json.loads(caller.recv_bytes(1 << 20))
            ):
                caller.send_bytes(json.dumps(answer(request)).encode())

    def serve() -> None:
        while not closed.is_set():
            with suppress(OSError):
                thread = threading.Thread(target=attend, args=(listener.accept(),), daemon=True)
                thread.start()
                attending[:] = [*(one for one in attending if one.is_alive()), thread]

    server = threading.Thread(target=serve, daemon=True)
    server.start()
    try:
        yield
    finally:
        closed.set()
        ask(state, {})  # ends the wait for a caller
        with suppress(OSError):
            listener.close()
    server.join(_PATIENCE_SECONDS)
    for thread in attending:
        thread.join()


def ask(
    state: Path, request: dict[str, Any], patience: float | None = _PATIENCE_SECONDS
) -> dict[str, Any] | None:
    """None if no resident answers."""
    with suppress(OSError, EOFError, ValueError), Client(_address(state)) as resident:
        resident.send_bytes(json.dumps(request).encode())
        if request and resident.poll(patience):
            return dict(json.loads(resident.recv_bytes()))
    return None


def _address(state: Path) -> str:
    if sys.platform == "win32":
        return rf"\\.\pipe\vaultagent-{digest(str(state))}"
    if len(os.fsencode(state / "socket")) <= _LONGEST_SOCKET_PATH:
        return str(state / "socket")
    folder = Path(tempfile.gettempdir()) / f"vaultagent-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return str(folder / digest(str(state)))
