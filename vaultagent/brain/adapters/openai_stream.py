"""A Chat Completions answer, read as it comes. Only silence is timed."""

import json
import queue
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import httpx2

from vaultagent.brain.errors import BrainDown
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message

_CONNECT_SECONDS = 30
_MOST_BYTES = 50_000_000


class Broken(Failure):
    """The server took the call, and then fell silent or hung up."""

    def __init__(self, message: Message, written: int) -> None:
        super().__init__(message)
        self.written = written  # characters


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: Any  # as it would be without streaming, or None if it is not JSON


@dataclass
class _Joined:
    texts: dict[str, list[str]] = field(default_factory=dict)
    calls: list[dict[str, Any]] = field(default_factory=list)
    by_index: dict[object, dict[str, Any]] = field(default_factory=dict)
    stop: str | None = None
    usage: object = None

    @property
    def written(self) -> int:
        return sum(len(piece) for pieces in self.texts.values() for piece in pieces)

    def add(self, chunk: dict[str, Any]) -> None:
        self.usage = chunk.get("usage") or self.usage
        for choice in (chunk.get("choices") or ())[:1]:
            self.stop = choice.get("finish_reason") or self.stop
            delta = choice.get("delta") or {}
            for key in ("content", "refusal", "reasoning", "reasoning_content"):
                if delta.get(key):
                    self.texts.setdefault(key, []).append(str(delta[key]))
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)

    def body(self) -> dict[str, Any]:
        message: dict[str, Any] = {key: "".join(pieces) for key, pieces in self.texts.items()}
        choice = {"message": message | {"tool_calls": self.calls}, "finish_reason": self.stop}
        return {"choices": [choice], "usage": self.usage}

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        index, function = piece.pop("index", None), piece.pop("function", None) or {}
        call = self.by_index.get(index)
        # Some servers give every call the same index, or none.
        if call is None or (function.get("name") and piece.get("id") not in (None, call.get("id"))):
            call = {"type": "function", "function": {"name": "", "arguments": ""}}
            self.calls.append(call)
            self.by_index[index] = call
        call |= {key: value for key, value in piece.items() if value}
        arguments = function.get("arguments") or ""
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call["function"]["arguments"] += text


def post(
    url: str, body: object, headers: Mapping[str, str], at_first: float, later: float
) -> Answer:
    """Wait `at_first` seconds for a token, then `later`. Plain JSON, as of a refusal, is read."""
    timeout = httpx2.Timeout(at_first, connect=min(_CONNECT_SECONDS, later))
    try:
        with (
            httpx2.Client(timeout=timeout) as client,
            client.stream("POST", url, json=body, headers=headers) as response,
        ):
            return Answer(response.status_code, response.headers, _read(response, at_first, later))
    except httpx2.ReadTimeout:
        raise Broken(Message("brain.silent", limit=round(at_first)), 0) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise BrainDown(Message("brain.unreachable", reason=type(error).__name__)) from None


def _read(response: httpx2.Response, at_first: float, later: float) -> Any:
    lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    # A socket has one timeout for a whole answer, and comments that keep it open would renew it.
    threading.Thread(target=_receive, args=(response, lines), daemon=True).start()
    joined, plain, streamed = _Joined(), list[bytes](), False
    wait, heard = at_first, monotonic()
    while True:
        try:
            line = lines.get(timeout=max(0, heard + wait - monotonic()))
        except queue.Empty:
            raise Broken(Message("brain.silent", limit=round(wait)), joined.written) from None
        if line is None:
            break
        if not line.startswith(b"data:"):
            if "event-stream" not in response.headers.get("content-type", ""):
                heard = monotonic()
            if not line.startswith(b":"):
                plain.append(line)
            continue
        streamed = True
        if line[5:].strip() == b"[DONE]":
            return joined.body()
        try:
            if (chunk := json.loads(line[5:])).get("error"):
                return chunk
            joined.add(chunk)
        except (TypeError, KeyError, AttributeError, ValueError):
            return None
        heard = monotonic()
        wait = later if joined.texts or joined.calls else wait
    if streamed and not joined.stop:
        raise Broken(Message("stream.broken"), joined.written)
    try:
        return joined.body() if streamed else json.loads(b"\n".join(plain))
    except ValueError:
        return None


def _receive(response: httpx2.Response, lines: "queue.SimpleQueue[bytes | None]") -> None:
    try:
        for line in _lines(response.iter_bytes()):
            lines.put(line)
    except (httpx2.HTTPError, httpx2.StreamError, OSError):
        pass  # the reader finds that the answer has no end
    finally:
        lines.put(None)


def _lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Split as bytes, since text would also be split at a U+2028 inside a JSON string."""
    rest, size = b"", 0
    for block in blocks:
        if (size := size + len(block)) > _MOST_BYTES:
            return
        *whole, rest = (rest + block).split(b"\n")
        yield from whole or [b""]  # part of a long line is a sign of life too
    yield rest
