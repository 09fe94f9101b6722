"""The Messages API on loopback. It streams, thinks and refuses as the real one is documented to."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import get_args

from anthropic.types import Model

from tests.support.servers import anthropic_stream
from tests.support.servers.site import Reply, Site

KEY = "sk-ant-test-0123456789"
SUMMARY = "The model says that living soil needs cover and little digging."

_ids = count()
_MODELS = (*get_args(get_args(Model)[0]), "claude-opus-4-1")
_THINKS_UNASKED = re.compile(r"claude-[a-z]+-5")
_NO_EFFORT = ("claude-haiku-4-5", "claude-opus-4-1")
_ALWAYS_THINKS = ("claude-sonnet-5-5", "claude-opus-5-5", "claude-fable")
_MOST_TOKENS = {"claude-opus-4-1": 32_000, "claude-haiku-4-5": 64_000, "claude-opus-4-5": 64_000}
_FIELDS = {"model", "max_tokens", "messages", "system", "output_config", "metadata", "stream"}
_FIELDS |= {"tools", "tool_choice", "thinking"}
_UNSUPPORTED = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems", "$ref"}


@dataclass(frozen=True)
class Answer:
    """A message, which is sent in the form that the request asks for."""

    message: dict
    on_the_way: Callable = iter  # from the events of its stream to those that arrive

    def __call__(self, handler):
        sent = _after_thinking(self.message, handler.call, handler.server.thinking_tokens)
        if handler.call.get("stream") and handler.server.streams:
            anthropic_stream.send(handler, self.on_the_way(anthropic_stream.events_of(sent)))
        else:
            Reply(json.dumps(sent), "application/json")(handler)

    def arriving(self, on_the_way):
        return replace(self, on_the_way=on_the_way)


def error(status, kind, message, **headers):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return Reply(json.dumps(body), "application/json", status, headers)


def message(text, stop_reason="end_turn", blocks=(), **usage):
    body = {
        "id": "msg_01",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-5-5",
        "content": [*([{"type": "text", "text": text}] if text else []), *blocks],
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": 10, "output_tokens": 10} | usage,
    }
    return Answer(body)


def using(*calls, stop_reason="tool_use", saying=""):
    """Each call is a tool's name and its arguments."""
    blocks = [
        {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}
        for name, arguments in calls
    ]
    return message(saying, stop_reason, blocks)


def shaped(**fields):
    return message(json.dumps(fields))


def answer(**fields):
    usual = {"summary": SUMMARY, "key_points": ["Mulch feeds worms."], "tags": ["Soil life"]}
    return message(json.dumps(usual | fields))


class AnthropicApi(Site):
    """Replies come from `script` first, then from `always`, then follow the request's schema."""

    def __init__(self):
        super().__init__()
        self.routes["/v1/messages"] = self._messages
        self.routes["/v1/models"] = self._models
        self.calls = []
        self.script = []
        self.always = None
        self.context_characters = 600_000
        self.thinking_tokens = {"low": 200, "medium": 1_500, "high": 4_000}
        self.streams = True
        self.refused = []

    @property
    def prompts(self):
        return [call["messages"][0]["content"] for call in self.calls]

    @property
    def results(self):
        """Of the tool calls, as the last request had them."""
        contents = (turn["content"] for turn in self.calls[-1]["messages"])
        return [b for one in contents if isinstance(one, list) for b in one if "tool_use_id" in b]

    def _messages(self, handler):
        call = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        handler.call = call
        if reply := self._refusal(handler.headers, call):
            self.refused.append(reply.body)
        else:
            self.calls.append(call)
            reply = self.script.pop(0) if self.script else self.always or self.usual(call)
        reply(handler)

    def usual(self, call):
        return _usual(call)

    def _models(self, handler):
        listed = Reply(json.dumps({"data": [{"id": one} for one in _MODELS]}), "application/json")
        refused = error(401, "authentication_error", "invalid x-api-key")
        (listed if handler.headers.get("x-api-key") == KEY else refused)(handler)

    def _refusal(self, headers, call):
        if headers.get("x-api-key") != KEY and headers.get("authorization") != f"Bearer {KEY}":
            return error(401, "authentication_error", "invalid x-api-key")
        if call.get("model") not in _MODELS:
            return error(404, "not_found_error", f"model: {call.get('model')}")
        messages = call.get("messages") or [{}]
        faults = _unfit_for_model(call) | {
            "anthropic-version: header is required": not headers.get("anthropic-version"),
            "Extra inputs are not permitted": set(call) - _FIELDS,
            "max_tokens: Field required": not isinstance(call.get("max_tokens"), int),
            "the conversation must end with a user message": messages[-1].get("role") != "user",
            "content must be non-empty": not all(turn.get("content") for turn in messages),
            "roles must alternate, from user": any(
                turn.get("role") != ("user", "assistant")[at % 2]
                for at, turn in enumerate(messages)
            ),
            "tool_use ids were found without tool_result blocks": any(
                _ids_in(turn, "id") != _ids_in(following, "tool_use_id")
                for turn, following in pairwise([{}, *messages])
            ),
            "tool blocks need tools": "tools" not in call
            and any(_ids_in(t, "id") for t in messages),
            "Invalid `signature` in `thinking` block. The block is bound to a different "
            "conversation.": any(
                signature != _signature(call, messages[:at])
                for at, turn in enumerate(messages)
                for signature in _ids_in(turn, "signature")
            ),
            "unsupported schema": _bad_schema(_schema(call)),
            "prompt is too long": len(json.dumps(messages)) > self.context_characters,
        }
        fault = next((text for text, found in faults.items() if found), None)
        return error(400, "invalid_request_error", fault) if fault else None


def _unfit_for_model(call):
    model, asked = call["model"], call.get("max_tokens") or 0
    most = _MOST_TOKENS.get(re.sub(r"-\d{8}$", "", model), 128_000)
    disabled = call.get("thinking", {}).get("type") == "disabled"
    return {
        "This model does not support the effort parameter.": model.startswith(_NO_EFFORT)
        and "effort" in call.get("output_config", {}),
        "thinking cannot be disabled for this model": disabled and model.startswith(_ALWAYS_THINKS),
        f"max_tokens: {asked} > {most}, which is the maximum allowed number of output tokens "
        f"for {model}": asked > most,
    }


def _after_thinking(message, call, tokens_by_effort):
    """Thinking is not shown, and counts toward max_tokens. A silent end comes with none."""
    if not (_THINKS_UNASKED.match(call["model"]) and message["content"]):
        return message
    usual = "medium" if call["model"] in ("claude-haiku-5-5", "claude-opus-5-5") else "high"
    tokens = tokens_by_effort[call.get("output_config", {}).get("effort", usual)]
    thought = {"type": "thinking", "thinking": "", "signature": _signature(call, call["messages"])}
    if tokens < call["max_tokens"]:
        return message | {"content": [thought, *message["content"]]}
    usage = message["usage"] | {"output_tokens": call["max_tokens"]}
    return message | {"content": [thought], "stop_reason": "max_tokens", "usage": usage}


def _signature(call, earlier):
    """It binds a thought to the system prompt, the tools and the messages before it."""
    prefix = json.dumps([call.get("system"), call.get("tools"), earlier], sort_keys=True)
    return hashlib.sha256(prefix.encode()).hexdigest()


def _ids_in(turn, key):
    return [
        block[key] for block in turn.get("content", "") if isinstance(block, dict) and key in block
    ]


def _schema(call):
    return call.get("output_config", {}).get("format", {}).get("schema", {})


def _bad_schema(schema):
    if _UNSUPPORTED & set(schema) or schema.get("minItems", 0) > 1:
        return True
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        return True
    inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return any(map(_bad_schema, inner))


def _usual(call):
    if not _schema(call):
        return message("A plain reply.")
    if "route" in _schema(call)["properties"]:
        return shaped(route="full")
    if "chapters" not in _schema(call)["properties"]:
        return answer()
    numbers = map(int, re.findall(r"^## (\d+)\.", call["messages"][0]["content"], re.MULTILINE))
    return answer(
        chapters=[
            {"number": number, "title": f"Model title {number}", "points": ["A model's point."]}
            for number in numbers
        ]
    )
