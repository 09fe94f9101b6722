"""The Messages API on loopback. It refuses what the real one is documented to refuse."""

import json
import re
from typing import get_args

from anthropic.types import Model

from tests.support.site import Reply, Site

KEY = "sk-ant-test-0123456789"
SUMMARY = "The model says that living soil needs cover and little digging."

_MODELS = get_args(get_args(Model)[0])
_FIELDS = {"model", "max_tokens", "messages", "system", "output_config", "metadata", "stream"}
_UNSUPPORTED = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems", "$ref"}


def error(status, kind, message, **headers):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return Reply(json.dumps(body), "application/json", status, headers)


def message(text, stop_reason="end_turn"):
    body = {
        "id": "msg_01",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-5-5",
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": 10, "output_tokens": 10},
    }
    return Reply(json.dumps(body), "application/json")


def answer(**fields):
    usual = {"summary": SUMMARY, "key_points": ["Mulch feeds worms."], "tags": ["Soil life"]}
    return message(json.dumps(usual | fields))


class AnthropicApi(Site):
    """Replies come from `script` first, then from `always`, then follow the request's schema."""

    def __init__(self):
        super().__init__()
        self.routes["/v1/messages"] = self._messages
        self.calls = []
        self.script = []
        self.always = None
        self.context_characters = 600_000

    @property
    def prompts(self):
        return [call["messages"][0]["content"] for call in self.calls]

    def _messages(self, handler):
        call = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        reply = self._refusal(handler.headers, call)
        if reply is None:
            self.calls.append(call)
            reply = self.script.pop(0) if self.script else self.always or _usual(call)
        reply(handler)

    def _refusal(self, headers, call):
        if headers.get("x-api-key") != KEY and headers.get("authorization") != f"Bearer {KEY}":
            return error(401, "authentication_error", "invalid x-api-key")
        if call.get("model") not in _MODELS:
            return error(404, "not_found_error", f"model: {call.get('model')}")
        messages = call.get("messages") or [{}]
        faults = {
            "anthropic-version: header is required": not headers.get("anthropic-version"),
            "Extra inputs are not permitted": set(call) - _FIELDS,
            "max_tokens: Field required": not isinstance(call.get("max_tokens"), int),
            "the conversation must end with a user message": messages[-1].get("role") != "user",
            "content must be non-empty": not all(turn.get("content") for turn in messages),
            "unsupported schema": _bad_schema(_schema(call)),
            "prompt is too long": len(json.dumps(messages)) > self.context_characters,
        }
        fault = next((text for text, found in faults.items() if found), None)
        return error(400, "invalid_request_error", fault) if fault else None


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
    if "chapters" not in _schema(call)["properties"]:
        return answer()
    numbers = map(int, re.findall(r"^## (\d+)\.", call["messages"][0]["content"], re.MULTILINE))
    return answer(
        chapters=[
            {"number": number, "title": f"Model title {number}", "points": ["A model's point."]}
            for number in numbers
        ]
    )
