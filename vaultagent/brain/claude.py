"""The `anthropic` brain. The SDK is large, so it loads with the first call."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from vaultagent.brain import statuses
from vaultagent.brain.interface import BrainDown
from vaultagent.brain.model import (
    Asked,
    Call,
    Garbled,
    Reply,
    Request,
    Step,
    TooLong,
    Unusable,
    Usage,
)
from vaultagent.core.wording import Message

if TYPE_CHECKING:
    import anthropic

DEFAULT_MODEL = "claude-sonnet-5-5"
DEFAULT_BACKGROUND_MODEL = "claude-haiku-5-5"
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}


class Claude:
    def __init__(self, name: str, api_key: str, url: str) -> None:
        self.name = name or DEFAULT_BACKGROUND_MODEL
        self._api_key = api_key
        self._url = url

    def complete(self, request: Request) -> Reply:
        # With no key the SDK would look for a login on this machine, which nobody chose.
        if not self._api_key:
            raise BrainDown(Message("brain.no_key"))
        import anthropic

        try:
            reply = self._client.messages.create(
                model=self.name, timeout=request.seconds, **_parameters(request)
            )
        except anthropic.APIStatusError as error:
            reason = statuses.reason_in(error.body)
            headers = error.response.headers
            raise statuses.failure_of(error.status_code, reason, headers, self._api_key) from None
        except (anthropic.AnthropicError, ValueError) as error:
            raise BrainDown(Message("brain.unreachable", reason=type(error).__name__)) from None
        if not isinstance(reply, anthropic.types.Message) or reply.content is None:
            # An overload can arrive as an event in an answer whose status is 200.
            overloaded = "overloaded_error" in str(reply)
            raise BrainDown(Message("brain.overloaded" if overloaded else "brain.not_the_api"))
        return _reply(reply, request)

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic

        return anthropic.Anthropic(api_key=self._api_key, base_url=self._url or None, max_retries=1)


def _parameters(request: Request) -> dict[str, Any]:
    parameters: dict[str, Any] = {
        "max_tokens": request.tokens,
        "system": request.system,
        "messages": [_message(step) for step in request.steps],
    }
    if request.schema:
        parameters["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if request.web_search:
        parameters["tools"] = [_WEB_SEARCH]
    elif request.tools:
        # The tools stand before the system prompt, so one mark caches both.
        cached = {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
        parameters["system"] = [cached]
        parameters["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
        if not request.may_call:
            parameters["tool_choice"] = {"type": "none"}
    return parameters


def _message(step: Step) -> dict[str, Any]:
    if isinstance(step, Asked):
        return {"role": "user", "content": step.text}
    if isinstance(step, Reply):
        return {"role": "assistant", "content": list(step.blocks) or step.text}
    results = [
        {"type": "tool_result", "tool_use_id": one.call.id, "content": one.text}
        | ({"is_error": True} if one.failed else {})
        for one in step.results
    ]
    return {"role": "user", "content": results}


def _reply(message: "anthropic.types.Message", request: Request) -> Reply:
    usage, stop = _usage(message.usage), message.stop_reason
    if stop == "refusal":
        raise Unusable(Message("brain.refused"), usage)
    if stop == "model_context_window_exceeded":
        raise TooLong(Message("brain.too_long"), usage)
    whole = ["end_turn", "stop_sequence"]
    whole += ["tool_use"] if request.tools else ["pause_turn"] if request.web_search else []
    if stop not in whole:  # max_tokens, schema_enforcement_failed, and any reason added later
        raise Garbled(Message("brain.stopped", reason=stop), usage)
    text, calls = "", []
    for block in message.content:
        if block.type == "text":
            text += block.text
        elif block.type == "tool_use" and stop == "tool_use":
            calls.append(Call(block.id, block.name, block.input))
        elif block.type == "web_search_tool_result" and isinstance(block.content, list):
            text += "".join(f"\n{page.title}: {page.url}" for page in block.content) + "\n\n"
    if not text.strip() and not calls:
        raise Garbled(Message("brain.garbled"), usage)
    blocks = (one.to_dict() for one in message.content if one.type != "text" or one.text.strip())
    return Reply(text, tuple(calls), usage, tuple(blocks) if calls else ())


def _usage(reported: "anthropic.types.Usage | None") -> Usage:
    if reported is None:
        return Usage()
    from_cache = reported.cache_read_input_tokens or 0
    into_cache = reported.cache_creation_input_tokens or 0
    searches = reported.server_tool_use.web_search_requests if reported.server_tool_use else 0
    read = (reported.input_tokens or 0) + from_cache + into_cache
    return Usage(read, reported.output_tokens or 0, from_cache, into_cache, searches or 0)
