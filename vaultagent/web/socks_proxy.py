"""The address rule for programs that do their own fetching: a SOCKS5 proxy on loopback.

yt-dlp speaks through several HTTP libraries, one of them native. A proxy is the one place that
sees every connection they make, redirects and video fragments included.
"""

import selectors
import socket
import socketserver
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from vaultagent.core import limits
from vaultagent.core.errors import Failure, TryLater
from vaultagent.core.wording import Message
from vaultagent.web import addresses

_NO_LOGIN = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class GuardProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, allow_hosts: Sequence[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.port = self.server_address[1]
        self.failure: Failure | None = None  # why the latest connection was not made
        self._allow_hosts = allow_hosts

    def connect(self, host: str, port: int) -> socket.socket | None:
        try:
            allowed = addresses.resolve(host, port, self._allow_hosts)
        except Failure as failure:
            self.failure = failure
            return None
        for address in allowed:
            try:
                connection = socket.create_connection((address, port), limits.SILENCE_SECONDS)
            except OSError as error:
                self.failure = TryLater(Message("fetch.connection", host=host, reason=str(error)))
            else:
                self.failure = None
                return connection
        return None


@contextmanager
def open_proxy(allow_hosts: Sequence[str]) -> Iterator[GuardProxy]:
    with GuardProxy(allow_hosts) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Tunnel(socketserver.BaseRequestHandler):
    server: GuardProxy
    request: socket.socket

    def handle(self) -> None:
        self.request.settimeout(limits.SILENCE_SECONDS)
        with suppress(OSError):  # either side may hang up at any point; the client reports it
            destination = self._destination()
            remote = self.server.connect(*destination) if destination else None
            self.request.sendall(_CONNECTED if remote else _REFUSED)
            if remote:
                with remote:
                    _relay(self.request, remote)

    def _destination(self) -> tuple[str, int] | None:
        self._read(self._read(2)[1])
        self.request.sendall(_NO_LOGIN)
        _, command, _, kind = self._read(4)
        if kind == 1:
            host = socket.inet_ntop(socket.AF_INET, self._read(4))
        elif kind == 4:
            host = socket.inet_ntop(socket.AF_INET6, self._read(16))
        else:
            host = self._read(self._read(1)[0]).decode(errors="replace")
        port = int.from_bytes(self._read(2))
        return (host, port) if command == 1 else None

    def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (piece := self.request.recv(count - len(data))):
                raise ConnectionResetError
            data += piece
        return data


def _relay(client: socket.socket, remote: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ, (client, remote))
        selector.register(remote, selectors.EVENT_READ, (remote, client))
        while True:
            for key, _ in selector.select():
                reader, writer = key.data
                if not (data := reader.recv(1 << 16)):
                    return
                writer.sendall(data)
