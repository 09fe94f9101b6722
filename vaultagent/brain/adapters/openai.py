"""The `openai` brain: any server that speaks Chat Completions, such as Ollama or llama.cpp."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

import httpx2

from vaultagent.brain import tokens
from vaultagent.brain.adapters import http_errors, json_tools, openai_stream
from vaultagent.brain.errors import BrainDown, Garbled, Interrupted, Unusable
from vaultagent.brain.model import Asked, Call, Reply, Request, Step, Usage, estimated
from vaultagent.brain.window import Limited, WindowNamed
from vaultagent.core.wording import Message

DEFAULT_URL = "https://api.openai.com/v1"

_NO_TOOLS = re.compile(r"\btools?\b|tool.choice|function.call", re.IGNORECASE)
_TOO_LONG = re.compile(r"context (length|size|window)|maximum context|n_ctx", re.IGNORECASE)
# As llama.cpp, LM Studio, vLLM and OpenAI word it.
_WINDOW = re.compile(
    r"(?:n_ctx\W+|context size \(|context length (?:of|is) (?:only )?)(\d{3,})", re.IGNORECASE
)
_OPTIONAL = {
    "stream_options": re.compile("stream_options|include_usage"),
    "stream": http_errors.NO_STREAMS,
    "reasoning_effort": re.compile("reasoning_effort"),
}
_ASKING_SECONDS = 2
# A machine at home may load the model and read the prompt for minutes before its first token.
_TOKENS_A_WAIT, _MOST_WAITS = 1_500, 10


def base_of(url: str) -> str:
    base = (url or DEFAULT_URL).rstrip("/").removesuffix("/chat/completions")
    return base if urlsplit(base).path else f"{base}/v1"


class OpenAiModel:
    """Servers differ in what they accept, so a refused call is mended and repeated."""

    def __init__(self, name: str, api_key: str, url: str, native_tools: bool = True) -> None:
        self.name = name
        self._api_key = api_key
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._base = base_of(url)
        self._native_tools = native_tools
        self._own_server = self._base != DEFAULT_URL
        self._may_be_ollama = self._own_server
        self._limit_name = "max_tokens"
        self._refused: set[str] = set()  # optional parameters
        self._tools_forbid_thinking = False
        self._thinks_too_long = False  # for what a small window leaves it

    def complete(self, request: Request) -> Reply:
        if not self.name:
            raise BrainDown(Message("brain.no_model"))
        by_actions = bool(request.tools) and not self._native_tools
        sent = self._body(json_tools.without_tools(request) if by_actions else request)
        answer = self._post(request, sent)
        body = answer.body
        if 200 <= answer.status < 300 and not (isinstance(body, dict) and body.get("error")):
            self._thinks_too_long |= _spent_on_thinking(body) and _is_cramped(request)
            reply = _reply(body)
            return json_tools.as_action(reply, len(request.steps)) if by_actions else reply
        status, reason = answer.status, http_errors.reason_in(body)
        if status in (200, 400, 413, 422, 500) and _TOO_LONG.search(reason):
            if named := _WINDOW.search(json.dumps(body)):
                raise WindowNamed(int(named[1]))
            status = 413
        elif status in (400, 404, 422, 500) and self._learns_from(reason, sent):
            return self.complete(request)
        raise http_errors.failure_of(status, reason, answer.headers, self._api_key)

    def stated_window(self) -> int:
        """What Ollama says that it has loaded the model with. Otherwise 0."""
        if not self._may_be_ollama:
            return 0
        url = f"{self._base.removesuffix('/v1')}/api/ps"
        try:
            answer = httpx2.get(url, headers=self._headers, timeout=_ASKING_SECONDS)
            windows = {one["name"]: one.get("context_length", 0) for one in answer.json()["models"]}
            return int(windows.get(self.name) or windows.get(f"{self.name}:latest") or 0)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError):
            return 0
        except (TypeError, KeyError, AttributeError, ValueError):
            self._may_be_ollama = False
            return 0

    def _learns_from(self, reason: str, sent: dict[str, Any]) -> bool:
        """Whether the next call will differ from the one that was refused."""
        named = [name for name, said in _OPTIONAL.items() if name in sent and said.search(reason)]
        if "max_completion_tokens" in reason and "max_tokens" in sent:
            self._limit_name = "max_completion_tokens"
        elif named:
            self._refused.add(named[0])
        elif "tools" not in sent:
            return False
        elif "reasoning_effort" in reason and "reasoning_effort" not in self._refused:
            self._tools_forbid_thinking = True
        elif _NO_TOOLS.search(reason):
            self._native_tools = False
        else:
            return False
        return True

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.system}]
        messages += [message for step in request.steps for message in _messages(step)]
        body: dict[str, Any] = {"model": self.name, "messages": messages}
        # Only models that reason insist on the newer name, and their thinking counts towards it.
        most = request.tokens if self._limit_name == "max_tokens" else request.tokens_with_thinking
        body[self._limit_name] = min(most, request.spare) if isinstance(request, Limited) else most
        if "stream" not in self._refused:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        if request.schema:
            shape = {"name": "answer", "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": tool.schema}
                for tool in request.tools
            )
            body["tools"] = [{"type": "function", "function": one} for one in functions]
            if not request.may_call:
                body["tool_choice"] = "none"
        has_no_room = self._thinks_too_long and _is_cramped(request)
        if has_no_room or (request.tools and self._tools_forbid_thinking):
            body["reasoning_effort"] = "none"
        return {name: value for name, value in body.items() if name not in self._refused}

    def _post(self, request: Request, body: dict[str, Any]) -> openai_stream.Answer:
        waits = 1 + tokens.in_prompt(request) / _TOKENS_A_WAIT if self._own_server else 1
        url, at_first = f"{self._base}/chat/completions", request.seconds * min(waits, _MOST_WAITS)
        try:
            return openai_stream.post(url, body, self._headers, at_first, request.seconds)
        except openai_stream.Broken as broken:
            raise Interrupted(broken.message, estimated(request, broken.written)) from None


def _is_cramped(request: Request) -> bool:
    return isinstance(request, Limited) and 1 < request.spare < request.tokens_with_thinking


def _spent_on_thinking(body: Any) -> bool:
    match body:
        case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]}:
            return bool(message.get("reasoning") or message.get("reasoning_content"))
    return False


def _messages(step: Step) -> list[dict[str, Any]]:
    if isinstance(step, Asked):
        return [{"role": "user", "content": step.text}]
    if isinstance(step, Reply):
        calls = {"tool_calls": list(step.blocks)} if step.calls else {}
        return [{"role": "assistant", "content": step.text, **calls}]
    texts = [(one.call, f"Failed: {one.text}" if one.failed else one.text) for one in step.results]
    return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in texts]


def _reply(body: Any) -> Reply:
    try:
        choice, used = body["choices"][0], body.get("usage") or {}
        message, stop = choice["message"], choice.get("finish_reason")
        cached = (used.get("prompt_tokens_details") or {}).get("cached_tokens")
        counts = (used.get("prompt_tokens"), used.get("completion_tokens"), cached)
        usage = Usage(*(int(count or 0) for count in counts))
        text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", message.get("content") or "")
        sent = message.get("tool_calls") or ()
        blocks = [{"id": f"call_{at}"} | one for at, one in enumerate(sent)]
        calls = [Call(one["id"], one["function"]["name"], _arguments(one)) for one in blocks]
    except (TypeError, KeyError, IndexError, AttributeError, ValueError):
        raise BrainDown(Message("brain.not_the_api")) from None
    if stop == "content_filter" or message.get("refusal"):
        raise Unusable(Message("brain.refused"), usage)
    if stop == "length":
        raise Garbled(Message("brain.stopped", reason=stop), usage)
    return Reply(text if text.strip() else "", tuple(calls), usage, tuple(blocks))


def _arguments(call: dict[str, Any]) -> object:
    """What is not JSON is passed on, so that the model is told that its call was wrong."""
    sent = call["function"].get("arguments") or "{}"
    try:
        return json.loads(sent) if isinstance(sent, str) else sent
    except ValueError:
        return sent
