"""The ways out to WhatsApp: WAHA, wuzapi, or a program on this machine."""

import base64
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from vaultagent.channels.interface import NotSent, Rejected, Unsure
from vaultagent.core import backoff, limits
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message
from vaultagent.engines.child import without_secrets

_SECONDS = 60
_LONGEST_WAIT = 86_400


class Gateway:
    """A way to send. Each sends text; a file is refused by one that cannot send or fetch it."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._owner = config.whatsapp_owner

    def text(self, text: str) -> None:
        raise NotImplementedError

    def file(self, content: bytes, mime: str, caption: str) -> None:
        raise Rejected(Message("whatsapp.text_only"))

    def download(self, handle: str, to: Path) -> None:
        raise Rejected(Message("whatsapp.no_file"))

    def react(self, message: str, emoji: str) -> None: ...

    def typing(self) -> None: ...

    def check(self) -> None: ...


class _Http(Gateway):
    _KEY_HEADER = ""

    def _ask(self, method: str, path: str, **body: Any) -> None:
        with self._response(method, path, body or None):
            pass

    @contextmanager
    def _response(self, method: str, path: str, body: object = None) -> Iterator[httpx2.Response]:
        url, key = self._config.whatsapp_url.rstrip("/") + path, self._config.whatsapp_key
        headers = {self._KEY_HEADER: key} if key else {}
        try:
            with httpx2.stream(method, url, json=body, headers=headers, timeout=_SECONDS) as answer:
                _check(answer)
                yield answer
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            message = Message("chat.unreachable", channel="WhatsApp", reason=type(error).__name__)
            sent = (httpx2.ReadError, httpx2.ReadTimeout, httpx2.RemoteProtocolError)
            raise (Unsure if isinstance(error, sent) else NotSent)(message) from None


class Waha(_Http):
    _KEY_HEADER = "X-Api-Key"

    def text(self, text: str) -> None:
        self._send("/api/sendText", text=text, linkPreview=False)

    def file(self, content: bytes, mime: str, caption: str) -> None:
        file = {"mimetype": mime, "data": base64.b64encode(content).decode()}
        if mime.startswith("audio/"):
            self._send("/api/sendVoice", file=file | {"mimetype": f"{mime}; codecs=opus"})
        else:
            self._send("/api/sendImage", file=file | {"filename": "frames.jpg"}, caption=caption)

    def download(self, handle: str, to: Path) -> None:
        """Only the path is taken from the event, so the key goes to no other host."""
        if not handle.startswith("/api/files/") or ".." in handle:
            raise Rejected(Message("whatsapp.no_file"))
        with self._response("GET", handle) as answer, to.open("wb") as file:
            for piece in answer.iter_bytes():
                file.write(piece)
                if file.tell() > limits.CHAT_FILE_BYTES:
                    limit = limits.CHAT_FILE_BYTES // limits.MB
                    raise Rejected(Message("fetch.too_large", limit=limit))

    def react(self, message: str, emoji: str) -> None:
        session = self._config.whatsapp_session
        self._ask("PUT", "/api/reaction", messageId=message, reaction=emoji, session=session)

    def typing(self) -> None:
        self._send("/api/startTyping")

    def check(self) -> None:
        self._ask("GET", "/api/sessions")

    def _send(self, path: str, **body: object) -> None:
        session = self._config.whatsapp_session
        self._ask("POST", path, chatId=f"{self._owner}@c.us", session=session, **body)


class Wuzapi(_Http):
    _KEY_HEADER = "Token"

    def text(self, text: str) -> None:
        self._send("/chat/send/text", Body=text)

    def file(self, content: bytes, mime: str, caption: str) -> None:
        embedded = f"data:{mime};base64,{base64.b64encode(content).decode()}"
        if mime.startswith("audio/"):
            self._send("/chat/send/audio", Audio=embedded)
        else:
            self._send("/chat/send/image", Image=embedded, Caption=caption)

    def react(self, message: str, emoji: str) -> None:
        self._send("/chat/react", Body=emoji, Id=message)

    def typing(self) -> None:
        self._send("/chat/presence", State="composing", Media="")

    def check(self) -> None:
        self._ask("GET", "/session/status")

    def _send(self, path: str, **body: object) -> None:
        self._ask("POST", path, Phone=self._owner, **body)


class ProgramGateway(Gateway):
    """A program whose arguments may hold {to} and {text}. With no {text}, it reads its input."""

    def text(self, text: str) -> None:
        command = self._config.whatsapp_command
        inline = any("{text}" in argument for argument in command)
        # An invisible first character keeps the text from being read as an option.
        word = (f"\u2060{text}" if text.startswith(("-", "@")) else text).replace("\0", "")
        line = [one.replace("{to}", self._owner).replace("{text}", word) for one in command]
        try:
            done = subprocess.run(
                line,
                input=b"" if inline else text.encode(errors="replace"),
                capture_output=True,
                timeout=_SECONDS,
                env=without_secrets(),
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Unsure(Message("whatsapp.program_silent", limit=_SECONDS)) from None
        except OSError as error:
            raise NotSent(Message("whatsapp.program_failed", reason=error.strerror)) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
            failure = Unsure if done.returncode < 0 else NotSent
            raise failure(Message("whatsapp.program_failed", reason=said or done.returncode))


GATEWAYS: dict[str, type[Gateway]] = {"waha": Waha, "wuzapi": Wuzapi, "cli": ProgramGateway}


def _check(answer: httpx2.Response) -> None:
    status, wait = answer.status_code, answer.headers.get("Retry-After", "")
    if status in (400, 413):
        raise Rejected(Message("chat.rejected", channel="WhatsApp", reason=f"HTTP {status}"))
    if status == 504:
        raise Unsure(Message("whatsapp.status", status=status))
    if not answer.is_success:  # WAHA answers 422 while its session is not linked
        seconds = min(_LONGEST_WAIT, backoff.retry_after(wait))
        raise NotSent(Message("whatsapp.status", status=status), seconds)
