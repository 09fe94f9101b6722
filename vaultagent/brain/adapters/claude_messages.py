"""From a request to the parameters of Anthropic's Messages API, and from its message to a reply."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vaultagent.brain.errors import Garbled, TooLong, Unusable
from vaultagent.brain.model import Asked, Call, Reply, Request, Step, Usage
from vaultagent.core.wording import Message

if TYPE_CHECKING:
    import anthropic

_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}
_THINKING = ("thinking", "redacted_thinking")


def parameters_of(request: Request, with_effort: bool, most_tokens: int) -> dict[str, Any]:
    """`thinking` is never among them: each model takes other forms of it, and all take none."""
    parameters: dict[str, Any] = {
        "max_tokens": min(request.tokens_with_thinking, most_tokens),
        "system": request.system,
        "messages": [_message(step) for step in request.steps],
    }
    output: dict[str, Any] = {"effort": request.effort} if with_effort else {}
    if request.schema:
        output["format"] = {"type": "json_schema", "schema": request.schema}
    if output:
        parameters["output_config"] = output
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


def without_thinking(request: Request) -> Request:
    def bare(reply: Reply) -> Reply:
        blocks = tuple(one for one in reply.blocks if one["type"] not in _THINKING)
        return replace(reply, blocks=blocks)

    steps = (bare(step) if isinstance(step, Reply) else step for step in request.steps)
    return replace(request, steps=tuple(steps))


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


def reply_of(message: "anthropic.types.Message", request: Request) -> Reply:
    usage, stop = usage_of(message.usage), message.stop_reason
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
    # The API refuses blank text, and wants every other block back as it came.
    blocks = (one.to_dict() for one in message.content if one.type != "text" or one.text.strip())
    return Reply(text, tuple(calls), usage, tuple(blocks) if calls else ())


def usage_of(reported: "anthropic.types.Usage | None") -> Usage:
    if reported is None:
        return Usage()
    from_cache = reported.cache_read_input_tokens or 0
    into_cache = reported.cache_creation_input_tokens or 0
    searches = reported.server_tool_use.web_search_requests if reported.server_tool_use else 0
    read = (reported.input_tokens or 0) + from_cache + into_cache
    return Usage(read, reported.output_tokens or 0, from_cache, into_cache, searches or 0)
