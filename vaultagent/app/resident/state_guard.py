"""Hold on to a vault: put back what is deleted from its state folder, and notice if it has left."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from vaultagent.app.wiring import machine_id, state_folders
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.cache import save_bytes
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault.layout import HOST

_MEND_SECONDS = 0.5

log = logging.getLogger(__name__)


class VaultLeft(NeedsOwner):
    """This process no longer holds the vault, and must end."""


class StateGuard:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._one_at_a_time = threading.RLock()
        self._record = agent.paths.record
        self._confirmed: object = None
        self.machine_id = ""
        self._safeguards: dict[str, bytes] = {}  # by name, as they last were
        self._reopen_socket: Callable[[], None] | None = None  # while the lock is held
        self._lost_lock = False

    @contextmanager
    def mending(self, reopen_socket: Callable[[], None]) -> Iterator[None]:
        """Mend the state folder more often than the loop runs, so commands find the resident."""
        self.machine_id = machine_id.stored_id(self._agent.paths)
        self._reopen_socket, stopped = reopen_socket, threading.Event()
        self._mend()

        def keep_mending() -> None:
            while not stopped.wait(_MEND_SECONDS):
                self._mend()

        threading.Thread(target=keep_mending, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            with self._one_at_a_time:
                self._reopen_socket = None

    def check(self) -> None:
        agent, root = self._agent, self._agent.vault.root
        with self._one_at_a_time:
            self._mend()
            if self._lost_lock:
                raise VaultLeft(Message("vault.locked", pid=agent.lock.holder() or "?"))
            if self._record is None or (seen := self._fingerprint()) == self._confirmed:
                return
            found = agent.paths.register.find(root, held=self._record)
            if found.name != self._record.name:
                raise VaultLeft(Message("vault.replaced", path=root))
            if not found.is_at(root):
                raise VaultLeft(Message("vault.moved", path=root, now=found.root or "?"))
            self._record, self._confirmed = found, seen

    def _fingerprint(self) -> object:
        """What changes when the vault is moved, or another takes its place."""
        vault, record = self._agent.vault, self._agent.paths.state / state_folders.RECORD
        with suppress(OSError):
            return state_folders.inode_of(vault.root), vault.stamp(HOST), record.read_bytes()
        return object()

    def _mend(self) -> None:
        with self._one_at_a_time:
            if self._reopen_socket and not self._lost_lock:
                try:
                    self._put_back(self._reopen_socket)
                except OSError as error:  # as while the folder is still being deleted
                    log.debug("state folder: %s", error)

    def _put_back(self, reopen_socket: Callable[[], None]) -> None:
        agent, paths = self._agent, self._agent.paths
        if self._record and not (paths.state / state_folders.RECORD).exists():
            paths.register.restore(self._record)
            paths.state.chmod(0o700)  # a job may have made the folder again first
        if not agent.lock.renew():
            self._lost_lock = True
            return
        if self.machine_id and not machine_id.files_of(paths)[0].exists():
            machine_id.keep_id(paths, self.machine_id)
        reopen_socket()
        for name in state_folders.SAFEGUARDS:
            try:
                self._safeguards[name] = (paths.state / name).read_bytes()
            except FileNotFoundError:
                if name in self._safeguards:
                    save_bytes(paths.state / name, self._safeguards[name])
