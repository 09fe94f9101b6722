"""The one guarded fetcher: http(s) only, checked certificates and addresses, bounded in all."""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from http import HTTPStatus
from typing import Any

import httpx2

from vaultagent import __version__
from vaultagent.core import backoff, limits
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.web import addresses, urls

_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; vaultagent/{__version__})",
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
}
_CONNECT_SECONDS = 10


class Response:
    """An open answer with a 2xx status."""

    def __init__(self, response: httpx2.Response, deadline: "_Deadline") -> None:
        self.url = str(response.url)
        self.content_type = response.headers.get("content-type", "")
        self.media_type = self.content_type.split(";")[0].strip().lower()
        declared = response.headers.get("content-length", "")
        self.size = int(declared) if declared.isdecimal() else None
        self._deadline = deadline
        self._chunks = response.iter_bytes()
        self.head = b""  # the first bytes, to tell what it really is
        while len(self.head) < 1024 and (chunk := next(self._chunks, None)) is not None:
            self.head += chunk

    def allow(self, seconds: float) -> None:
        """Give the rest of the body this long."""
        self._deadline.set(seconds)

    def pieces(self, limit: int) -> Iterator[bytes]:
        """The body. The limit counts bytes after decompression."""
        too_large = NeedsOwner(Message("fetch.too_large", limit=limit // limits.MB))
        total = len(self.head)
        if max(self.size or 0, total) > limit:
            raise too_large
        yield self.head
        for chunk in self._chunks:
            total += len(chunk)
            if total > limit:
                raise too_large
            yield chunk
        self._deadline.check()  # a cut connection can look like the end of the body

    def read(self, limit: int) -> bytes:
        return b"".join(self.pieces(limit))


class Fetcher:
    def __init__(
        self, allow_hosts: Sequence[str], check: Callable[[str], None] = lambda url: None
    ) -> None:
        """`check` sees each address before it is asked for, and raises to refuse it."""
        self._allow_hosts = tuple(allow_hosts)
        self._check = check

    @contextmanager
    def open(self, url: str, seconds: float = limits.PAGE_SECONDS) -> Iterator[Response]:
        deadline = _Deadline()
        deadline.set(seconds)
        transport = _GuardedTransport(self._allow_hosts, deadline)
        timeout = httpx2.Timeout(limits.SILENCE_SECONDS, connect=_CONNECT_SECONDS)
        try:
            client = httpx2.Client(
                transport=transport, headers=_HEADERS, timeout=timeout, trust_env=False
            )
            with client, closing(_follow(client, url, self._check)) as response:
                yield Response(response, deadline)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            deadline.check()
            raise _failure(error, transport.host or urls.host_of(url)) from error
        finally:
            deadline.close()


def status_failure(status: int, retry_after: str = "") -> Failure:
    try:
        name = f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        name = str(status)
    if status in (408, 425, 429) or status >= 500:
        wait = backoff.retry_after(retry_after)
        return TryLater(Message("fetch.status_later", status=name), wait)
    if status in (401, 402, 403, 451):
        return NeedsOwner(Message("fetch.status_refused", status=name))
    return NeedsOwner(Message("fetch.status", status=name))


def _follow(client: httpx2.Client, url: str, check: Callable[[str], None]) -> httpx2.Response:
    """Redirects are followed here, since the client would read each one's body without limit."""
    if len(url) > limits.URL_CHARACTERS:
        raise NeedsOwner(Message("fetch.bad_url"))
    try:
        request = client.build_request("GET", url)
        for _ in range(limits.REDIRECTS + 1):
            check(str(request.url))
            response = client.send(request, stream=True)
            if response.is_success:
                return response
            response.close()
            if response.next_request is None:
                raise status_failure(response.status_code, response.headers.get("retry-after", ""))
            request = response.next_request
    except UnicodeError as error:
        raise NeedsOwner(Message("fetch.bad_url")) from error
    raise NeedsOwner(Message("fetch.redirects", limit=limits.REDIRECTS))


def _bad_certificate(error: BaseException | None) -> BaseException | None:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error


def _failure(error: Exception, host: str) -> Failure:
    if cause := _bad_certificate(error):
        reason = getattr(cause, "verify_message", None) or str(cause)
        return NeedsOwner(Message("fetch.certificate", host=host, reason=reason))
    if isinstance(error, httpx2.InvalidURL | httpx2.LocalProtocolError):
        return NeedsOwner(Message("fetch.bad_url"))
    if isinstance(error, httpx2.TimeoutException):
        return TryLater(Message("fetch.silent", host=host))
    return TryLater(Message("fetch.connection", host=host, reason=str(error)[:200]))


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _Deadline:
    """Cuts the connection when time is up. Timeouts alone never stop a server that drips."""

    def __init__(self) -> None:
        self._timer: threading.Timer | None = None
        self._sockets: list[socket.socket] = []
        self._seconds = 0.0
        self._passed = False

    def set(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._seconds = seconds
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.daemon = True
        self._timer.start()

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            self._sockets.append(details["return_value"].get_extra_info("socket").dup())
            if self._passed:
                self._cut()

    def check(self) -> None:
        if self._passed:
            raise TryLater(Message("fetch.too_slow", limit=round(self._seconds)))

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        for connection in self._sockets:
            connection.close()

    def _cut(self) -> None:
        self._passed = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _GuardedTransport(httpx2.HTTPTransport):
    """Sends each request to an address that was checked, under the name that the link gave."""

    def __init__(self, allow_hosts: Sequence[str], deadline: _Deadline) -> None:
        # No connection is reused: it would be found by address, yet was verified for one name.
        super().__init__(verify=_tls(), limits=httpx2.Limits(max_keepalive_connections=0))
        self.host = ""
        self._allow_hosts = allow_hosts
        self._deadline = deadline

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if url.scheme not in ("http", "https"):
            raise NeedsOwner(Message("fetch.scheme", scheme=url.scheme[:20]))
        self.host = url.raw_host.decode()
        port = url.port or (443 if url.scheme == "https" else 80)
        if not self.host or not 0 < port < 65536:
            raise NeedsOwner(Message("fetch.bad_url"))
        errors = []
        for address in addresses.resolve(self.host, port, self._allow_hosts):
            try:
                return self._send(request, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                if _bad_certificate(error):
                    raise
                errors.append(error)
        raise errors[0]

    def _send(self, request: httpx2.Request, address: str) -> httpx2.Response:
        self._deadline.check()
        extensions = {"sni_hostname": self.host, "trace": self._deadline.trace}
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            extensions=request.extensions | extensions,
        )
        return super().handle_request(pinned)
