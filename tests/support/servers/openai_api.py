"""Chat Completions on loopback, with the habits of Ollama, llama.cpp, vLLM, LM Studio or OpenAI."""

import json
import re

from tests.support.servers.site import Reply, Site

REASONING = (
    "Function tools with reasoning_effort are not supported for small in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)
REFUSALS = {
    "llama.cpp": "request ({size} tokens) exceeds the available context size ({window} tokens)",
    "vllm": "This model's maximum context length is {window} tokens. However, you requested {size}",
    "lm studio": "Trying to keep the first {size} tokens when context the overflows. However, the "
    "model is loaded with context length of only {window} tokens, which is not enough.",
}
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[^\w\s]{1,3}|\S")


def completion(text=None, calls=(), finish="stop"):
    message = {"role": "assistant", "content": text}
    if calls:
        functions = [{"name": name, "arguments": arguments} for name, arguments in calls]
        message["tool_calls"] = [
            {"id": f"call_{at}", "type": "function", "function": one}
            for at, one in enumerate(functions)
        ]
    body = {
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
    }
    return Reply(json.dumps(body), "application/json")


def events(*chunks):
    return "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def size_of(call, messages=None):
    texts = [json.dumps(call["tools"])] if "tools" in call else []
    for one in messages or call["messages"]:
        texts += [f"<{one['role']}>", one["content"], str(one.get("tool_calls", ""))]
    return len(_TOKEN.findall(" ".join(texts)))


class OpenAiApi(Site):
    """`script` holds replies in order, and after them `answer` is given each call.

    With a `window`, a prompt that is too long is dealt with as `overflow` says: cut to the
    "window" or to "half" of it, as older and newer Ollamas do, or refused as one of REFUSALS.
    """

    def __init__(self):
        super().__init__()
        self.routes["/v1/chat/completions"] = self._complete
        self.tools = True
        self.reasons = False
        self.streams = True
        self.window = None
        self.overflow = "half"
        self.counts = "all"  # or "uncached", or "nothing", or always the same number
        self.calls = []
        self.cut = []
        self.script = []
        self.answer = None

    def tell_window(self):
        """Ollama lists a model only once a call has loaded it."""

        def loaded(handler):
            models = [{"name": "small:latest", "context_length": self.window}] if self.calls else []
            Reply(json.dumps({"models": models}), "application/json")(handler)

        self.routes["/api/ps"] = loaded

    def has_cut(self, call):
        return any(one is call for one in self.cut)

    def _complete(self, handler):
        call = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        if fault := self._fault(call):
            Reply(json.dumps({"error": {"message": fault}}), "application/json", 400)(handler)
            return
        read = self._read(call) if self.window else None
        self.calls.append(call)
        if call.get("max_tokens") == 1:
            reply = completion("A", finish="length")
        else:
            reply = self.script.pop(0) if self.script else self.answer(call)
        if isinstance(reply, Reply) and reply.status == 200 and reply.type == "application/json":
            reply = self._as_asked(json.loads(reply.body), call, read)
        reply(handler)

    def _fault(self, call):
        asked = [one["id"] for turn in call["messages"] for one in turn.get("tool_calls", ())]
        answered = [turn["tool_call_id"] for turn in call["messages"] if turn["role"] == "tool"]
        schema = call.get("response_format", {}).get("json_schema", {}).get("schema")
        faults = {
            "model is required": not call.get("model"),
            "small:latest does not support tools": "tools" in call and not self.tools,
            "each call must be followed by its message": asked != answered,
            "Use 'max_completion_tokens' instead.": self.reasons and "max_tokens" in call,
            REASONING: self.reasons and "tools" in call and call.get("reasoning_effort") != "none",
            "Invalid schema": schema and not (schema.get("type") == "object" and _strict(schema)),
        }
        if self.overflow in REFUSALS:
            size = size_of(call) + (call["max_tokens"] if self.overflow == "vllm" else 0)
            refusal = REFUSALS[self.overflow].format(size=size, window=self.window)
            faults[refusal] = size > self.window
        return next((text for text, found in faults.items() if found), None)

    def _read(self, call):
        system, *others = call["messages"]
        if size_of(call) > self.window:
            self.cut.append(call)
        while others[1:] and size_of(call, [system, *others]) > self.window:
            others.pop(0)
        if (size := size_of(call, [system, *others])) > self.window:
            return self.window // 2 + 2 if self.overflow == "half" else self.window
        cached = self.counts == "uncached" and any(system in one["messages"] for one in self.calls)
        return size_of({}, others) if cached else size

    def _as_asked(self, body, call, read):
        if read:
            body["usage"]["prompt_tokens"] = read
        if isinstance(self.counts, int):
            body["usage"]["prompt_tokens"] = self.counts
        if self.counts == "nothing":
            body["usage"] = None
        if not (self.streams and call.get("stream")):
            return Reply(json.dumps(body), "application/json")
        choice = body["choices"][0]
        text = choice["message"]["content"] or ""
        chunks = [delta(content=text[:3]), delta(content=text[3:])]
        for index, one in enumerate(choice["message"].get("tool_calls", ())):
            name, arguments = one["function"]["name"], one["function"]["arguments"]
            first = one | {"index": index, "function": {"name": name, "arguments": arguments[:5]}}
            rest = {"index": index, "function": {"arguments": arguments[5:]}}
            chunks += [delta(tool_calls=[first]), delta(tool_calls=[rest])]
        chunks.append(delta(choice["finish_reason"]))
        if call.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": body["usage"]})
        return Reply(events(*chunks) + "data: [DONE]\n\n", "text/event-stream")


def _strict(schema):
    if "anyOf" in schema:
        firsts = [str([*one["properties"]][:1]) for one in schema["anyOf"] if "properties" in one]
        return len(firsts) == len(set(firsts)) and all(map(_strict, schema["anyOf"]))
    if schema.get("type") == "object":
        fields = schema["properties"]
        is_closed = schema.get("additionalProperties") is False
        whole = is_closed and set(schema["required"]) == set(fields)
        return whole and all(map(_strict, fields.values()))
    return "type" in schema and ("items" not in schema or _strict(schema["items"]))
