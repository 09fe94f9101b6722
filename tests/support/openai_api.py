"""Chat Completions on loopback. Without `tools`, it refuses them as Ollama does."""

import json

from tests.support.site import Reply, Site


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


class OpenAiApi(Site):
    def __init__(self):
        super().__init__()
        self.routes["/v1/chat/completions"] = self._complete
        self.tools = True
        self.calls = []
        self.script = []

    def _complete(self, handler):
        call = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        asked = [one["id"] for turn in call["messages"] for one in turn.get("tool_calls", ())]
        answered = [turn["tool_call_id"] for turn in call["messages"] if turn["role"] == "tool"]
        faults = {
            "model is required": not call.get("model"),
            "small:latest does not support tools": "tools" in call and not self.tools,
            "each call must be followed by its message": asked != answered,
        }
        if fault := next((text for text, found in faults.items() if found), None):
            Reply(json.dumps({"error": {"message": fault}}), "application/json", 400)(handler)
        else:
            self.calls.append(call)
            self.script.pop(0)(handler)
