"""The `openai` brain: any server that speaks Chat Completions, such as Ollama or llama.cpp."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

import httpx2

from vaultagent.brain import actions, statuses
from vaultagent.brain.interface import BrainDown
from vaultagent.brain.model import Asked, Call, Garbled, Reply, Request, Step, Unusable, Usage
from vaultagent.core.wording import Message

DEFAULT_URL = "https://api.openai.com/v1"

_NO_TOOLS = re.compile(r"\btools?\b|tool.choice|function.call", re.IGNORECASE)


def base_of(url: str) -> str:
    base = (url or DEFAULT_URL).rstrip("/").removesuffix("/chat/completions")
    return base if urlsplit(base).path else f"{base}/v1"


class Compatible:
    """Servers differ in what they accept, so a refusal teaches it and the call is made again."""

    def __init__(self, name: str, api_key: str, url: str, native_tools: bool = True) -> None:
        self.name = name
        self._api_key = api_key
        self._url = f"{base_of(url)}/chat/completions"
        self._native_tools = native_tools
        self._limit_name = "max_tokens"

    def complete(self, request: Request) -> Reply:
        if not self.name:
            raise BrainDown(Message("brain.no_model"))
        by_actions = bool(request.tools) and not self._native_tools
        response = self._post(actions.without_tools(request) if by_actions else request)
        try:
            body = response.json()
        except ValueError:
            body = None
        if response.is_success and not (isinstance(body, dict) and body.get("error")):
            reply = _reply(body)
            return actions.as_action(reply, len(request.steps)) if by_actions else reply
        status, reason = response.status_code, statuses.reason_in(body)
        refused = status in (400, 404, 422, 500)
        if refused and "max_completion_tokens" in reason and self._limit_name == "max_tokens":
            self._limit_name = "max_completion_tokens"
        elif refused and request.tools and not by_actions and _NO_TOOLS.search(reason):
            self._native_tools = False
        else:
            raise statuses.failure_of(status, reason, response.headers, self._api_key)
        return self.complete(request)

    def _post(self, request: Request) -> httpx2.Response:
        messages = [{"role": "system", "content": request.system}]
        messages += [message for step in request.steps for message in _messages(step)]
        body: dict[str, Any] = {"model": self.name, "messages": messages}
        body[self._limit_name] = request.tokens
        if request.schema:
            shape = {"name": "answer", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": tool.schema}
                for tool in request.tools
            )
            body["tools"] = [{"type": "function", "function": one} for one in functions]
            body |= {} if request.may_call else {"tool_choice": "none"}
        headers = {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}
        try:
            return httpx2.post(self._url, json=body, headers=headers, timeout=request.seconds)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise BrainDown(Message("brain.unreachable", reason=type(error).__name__)) from None


def _messages(step: Step) -> list[dict[str, Any]]:
    if isinstance(step, Asked):
        return [{"role": "user", "content": step.text}]
    if isinstance(step, Reply):
        calls = {"tool_calls": list(step.blocks)} if step.calls else {}
        return [{"role": "assistant", "content": step.text, **calls}]
    return [
        {"role": "tool", "tool_call_id": one.call.id, "content": "Failed: " * one.failed + one.text}
        for one in step.results
    ]


def _reply(body: Any) -> Reply:
    try:
        choice, used = body["choices"][0], body.get("usage") or {}
        message, stop = choice["message"], choice.get("finish_reason")
        cached = (used.get("prompt_tokens_details") or {}).get("cached_tokens")
        counts = (used.get("prompt_tokens"), used.get("completion_tokens"), cached)
        usage = Usage(*(int(count or 0) for count in counts))
        text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", message.get("content") or "")
        blocks = [
            {"id": f"call_{at}"} | one for at, one in enumerate(message.get("tool_calls") or ())
        ]
        calls = [Call(one["id"], one["function"]["name"], _arguments(one)) for one in blocks]
    except (TypeError, KeyError, IndexError, AttributeError, ValueError):
        raise BrainDown(Message("brain.not_the_api")) from None
    if stop == "content_filter" or message.get("refusal"):
        raise Unusable(Message("brain.refused"), usage)
    if stop == "length":
        raise Garbled(Message("brain.stopped", reason=stop), usage)
    if not text.strip() and not calls:
        raise Garbled(Message("brain.garbled"), usage)
    return Reply(text, tuple(calls), usage, tuple(blocks))


def _arguments(call: dict[str, Any]) -> object:
    """What is not JSON is passed on, so that the model is told that its call was wrong."""
    sent = call["function"].get("arguments") or "{}"
    try:
        return json.loads(sent) if isinstance(sent, str) else sent
    except ValueError:
        return sent
