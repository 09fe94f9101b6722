"""The one address on which the agent listens. A request must prove that it knows the secret."""

import hmac
import json
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qs, urlsplit

from vaultagent.channels.interface import Json
from vaultagent.core.errors import Failure

_SIGNATURES = {"X-Webhook-Hmac": "sha512", "X-Hmac-Signature": "sha256"}  # WAHA's, wuzapi's
_AT_ONCE = 8

log = logging.getLogger(__name__)


class Webhook(ThreadingTCPServer):
    """Answers 200 only after `take` has returned, so the sender repeats what was not saved."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64

    def __init__(
        self, address: str, secret: str, most_bytes: int, take: Callable[[Json], None]
    ) -> None:
        host, _, port = address.rpartition(":")
        self.address_family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        self.secret, self.most_bytes, self.take = secret.encode(), most_bytes, take
        self.slots = threading.Semaphore(_AT_ONCE)
        super().__init__((host.strip("[]"), int(port)), _Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        log.exception("webhook")

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Webhook
    timeout = 20

    def do_POST(self) -> None:
        with suppress(ConnectionError):
            with self.server.slots:
                status = self._status()
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, since a request's address may hold the secret."""

    def _status(self) -> HTTPStatus:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit()):
            return HTTPStatus.LENGTH_REQUIRED
        if len(length) > 12 or int(length) > self.server.most_bytes:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        body = self.rfile.read(int(length))
        if not self._knows_secret(body):
            return HTTPStatus.UNAUTHORIZED
        try:
            self.server.take(_event(body))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return HTTPStatus.BAD_REQUEST
        except (Failure, OSError):
            return HTTPStatus.SERVICE_UNAVAILABLE
        return HTTPStatus.OK

    def _knows_secret(self, body: bytes) -> bool:
        secret = self.server.secret
        pairs = []  # of what was given and what is wanted
        for header, method in _SIGNATURES.items():
            signature = hmac.new(secret, body, method).hexdigest().encode()
            pairs.append((self.headers.get(header, "").lower(), signature))
        pairs.append((self.headers.get("Authorization", "").removeprefix("Bearer "), secret))
        pairs += [(token, secret) for token in parse_qs(urlsplit(self.path).query).get("token", [])]
        return any(hmac.compare_digest(given.encode(), wanted) for given, wanted in pairs)


def _event(body: bytes) -> Json:
    """wuzapi sends a form unless it is told otherwise, with the event in one field."""
    if not body.lstrip().startswith(b"{"):
        return dict(json.loads(parse_qs(body.decode())["jsonData"][0]))
    event = json.loads(body)
    return dict(json.loads(event["jsonData"]) if "jsonData" in event else event)
