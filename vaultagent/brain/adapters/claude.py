"""The `anthropic` brain. The SDK is large, so it loads with the first call."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx2

from vaultagent.brain.adapters import claude_messages, http_errors
from vaultagent.brain.errors import BrainDown, Interrupted
from vaultagent.brain.model import Reply, Request, Usage, estimated
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message

if TYPE_CHECKING:
    import anthropic

DEFAULT_MODEL = "claude-sonnet-5-5"
DEFAULT_BACKGROUND_MODEL = "claude-haiku-5-5"

_MOST_TOKENS = 64_000
_TOKENS_A_SECOND = 80  # assumed of thinking, which is billed and not shown
_CONNECT_SECONDS = 15
_USUAL_PAUSE, _LONGEST_PAUSE = 0.5, 60
_NO_EFFORT = re.compile(r"\beffort\b|output_config: extra inputs", re.IGNORECASE)
_TOKEN_LIMIT = re.compile(r"max_tokens: \d+ > (\d+)")
_STALE_THINKING = re.compile(r"signature.*thinking", re.IGNORECASE)
_NEVER_SENT = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.PoolTimeout,
    httpx2.ProxyError,
    httpx2.LocalProtocolError,
    httpx2.UnsupportedProtocol,
)


class _TurnedAway(Exception):
    """The model did no work, so nothing is billed. With a `pause`, it may pass after that long."""

    def __init__(self, failure: Failure, reason: str = "", pause: float | None = None) -> None:
        super().__init__(failure)
        self.failure = failure
        self.reason = reason
        self.pause = pause


@dataclass
class _Received:
    """As much of one answer as has come."""

    request: Request
    message: "anthropic.types.Message | None" = None
    began: float = field(default_factory=time.monotonic)

    def interrupted(self, why: Message, resend: bool = True) -> Interrupted:
        return Interrupted(why, self._usage(), resend)

    def _usage(self) -> Usage:
        """A stream reports its input at its start, and its output only at its end."""
        blocks = self.message.content if self.message else []
        usage = estimated(self.request, sum(len(str(one.to_dict())) for one in blocks))
        by_time = int((time.monotonic() - self.began) * _TOKENS_A_SECOND)
        written = min(max(usage.written, by_time), self.request.tokens_with_thinking)
        if self.message and (reported := claude_messages.usage_of(self.message.usage)).read:
            usage = reported
        return replace(usage, written=written)


class ClaudeModel:
    """Anthropic's models differ in what they accept, so a refused call is mended and repeated.

    Only what was not billed is sent again here. The budget must see any other attempt.
    """

    def __init__(self, name: str, api_key: str, url: str) -> None:
        self.name = name or DEFAULT_BACKGROUND_MODEL
        self._api_key = api_key
        self._url = url
        self._takes_effort = True
        self._streams = True
        self._most_tokens = _MOST_TOKENS

    def complete(self, request: Request) -> Reply:
        # With no key the SDK would look for a login on this machine, which nobody chose.
        if not self._api_key:
            raise BrainDown(Message("brain.no_key"))
        has_paused = False
        while True:
            parameters, streams = self._parameters(request), self._streams
            try:
                return claude_messages.reply_of(self._send(request, parameters), request)
            except _TurnedAway as away:
                request = self._mended(request, away.reason)
                if self._parameters(request) != parameters or self._streams != streams:
                    continue
                if has_paused or away.pause is None or away.pause > _LONGEST_PAUSE:
                    raise away.failure from None
                time.sleep(away.pause)
                has_paused = True

    def _parameters(self, request: Request) -> dict[str, Any]:
        return claude_messages.parameters_of(request, self._takes_effort, self._most_tokens)

    def _mended(self, request: Request, reason: str) -> Request:
        if _NO_EFFORT.search(reason):
            self._takes_effort = False
        if http_errors.NO_STREAMS.search(reason):  # from a gateway
            self._streams = False
        if limit := _TOKEN_LIMIT.search(reason):
            self._most_tokens = min(self._most_tokens, int(limit[1]))
        # Thinking is bound to the prompt before it, which a restart or a full context changes.
        if _STALE_THINKING.search(reason):
            return claude_messages.without_thinking(request)
        return request

    def _send(self, request: Request, parameters: dict[str, Any]) -> "anthropic.types.Message":
        import anthropic

        received = _Received(request)
        try:
            self._receive(received, parameters)
        except anthropic.APIStatusError as error:
            raise self._status_failure(error, received) from None
        except (anthropic.AnthropicError, httpx2.HTTPError, ValueError) as error:
            if not (received.message and received.message.stop_reason):
                raise _connection_failure(error, received) from None
        if received.message is None:
            raise BrainDown(Message("brain.not_the_api"))
        if received.message.stop_reason is None:
            raise received.interrupted(Message("brain.broke_off"))
        return received.message

    def _receive(self, received: _Received, parameters: dict[str, Any]) -> None:
        """In a stream the time limit is on each read, and the SDK allows any max_tokens."""
        silence = received.request.seconds
        timeout = httpx2.Timeout(silence, connect=min(silence, _CONNECT_SECONDS))
        messages = self._client.messages
        if not self._streams:
            raw = messages.with_raw_response.create(model=self.name, timeout=timeout, **parameters)
            received.message = _sent_whole(raw.http_response)
            return
        with messages.stream(model=self.name, timeout=timeout, **parameters) as stream:
            if "event-stream" not in stream.response.headers.get("content-type", ""):
                received.message = _sent_whole(stream.response)
                return
            for event in stream:
                if event.type == "message_start":  # the SDK fills this one in from here on
                    received.message = stream.current_message_snapshot

    def _status_failure(self, error: "anthropic.APIStatusError", received: _Received) -> Exception:
        status, headers = error.status_code, error.response.headers
        if error.response.is_success:  # the error is an event in the stream
            overloaded = "overloaded_error" in str(error.body)
            why = Message("brain.overloaded" if overloaded else "brain.broke_off")
            if received.message:
                return received.interrupted(why)
            return _TurnedAway(BrainDown(why), pause=_USUAL_PAUSE)
        reason = http_errors.reason_in(error.body)
        failure = http_errors.failure_of(status, reason, headers, self._api_key)
        if status == 504:  # the model may have been at work
            return received.interrupted(failure.message)
        if status == 400:
            return _TurnedAway(failure, reason)
        passing = status in (408, 409, 429) or status >= 500
        if passing and headers.get("x-should-retry") != "false":
            return _TurnedAway(failure, pause=http_errors.wait_in(headers) or _USUAL_PAUSE)
        return failure

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic

        return anthropic.Anthropic(api_key=self._api_key, base_url=self._url or None, max_retries=0)


def _sent_whole(response: httpx2.Response) -> "anthropic.types.Message | None":
    """The answer of a gateway that does not stream."""
    import anthropic

    response.read()
    try:
        body = response.json()
    except ValueError:
        return None
    if isinstance(body, dict) and isinstance(body.get("content"), list):
        return anthropic.types.Message.construct(**body)
    if "overloaded_error" in str(body):
        raise BrainDown(Message("brain.overloaded"))
    return None


def _connection_failure(error: Exception, received: _Received) -> Exception:
    cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
    unreachable = BrainDown(Message("brain.unreachable", reason=type(error).__name__))
    if isinstance(cause, _NEVER_SENT):
        return _TurnedAway(unreachable, pause=_USUAL_PAUSE)
    if isinstance(cause, httpx2.TimeoutException):
        silent = Message("brain.silent", limit=round(received.request.seconds))
        return received.interrupted(silent, resend=False)
    if received.message or isinstance(cause, httpx2.HTTPError | OSError):
        return received.interrupted(Message("brain.broke_off"))
    return unreachable
