"""Tools for a model that has none of its own: each of its replies is one action, as JSON."""

import json
import re
from dataclasses import replace
from typing import Any

from vaultagent.brain.errors import Garbled
from vaultagent.brain.model import Asked, Call, Reply, Request, Results, Schema, Step, ToolSpec
from vaultagent.brain.prompts import prompt
from vaultagent.brain.shapes import TEXT, closed
from vaultagent.core.wording import Message

_REPLY = ToolSpec("reply", "Give your final answer.", closed(text=TEXT))


def without_tools(request: Request) -> Request:
    """The same request, with its tools in the prompt and a schema for one action."""
    offered = (*(request.tools if request.may_call else ()), _REPLY)
    listed = "\n".join(map(_described, (*request.tools, _REPLY)))
    by_first_key: dict[str | None, list[Schema]] = {}
    for tool in offered:  # OpenAI refuses alternatives that begin with the same key
        by_first_key.setdefault(next(iter(tool.schema["properties"]), None), []).append(tool.schema)
    names = TEXT | {"enum": [tool.name for tool in offered]}
    schema = closed(tool=names, arguments={"anyOf": list(map(_strict, by_first_key.values()))})
    steps = [_as_text(step) for step in request.steps]
    if not request.may_call:
        steps.append(Asked(prompt("last_action", "en")))
    system = f"{request.system}\n\n{prompt('actions', 'en')}\n{listed}"
    return replace(request, system=system, steps=tuple(steps), tools=(), schema=schema)


def as_action(reply: Reply, number: int) -> Reply:
    """Text that is no action is taken for the answer."""
    action = json_in(reply.text)
    if action is None or "tool" not in action:
        if re.match(r'\s*(```\w*\s*)?\{\s*"(tool|arguments)"', reply.text):
            raise Garbled(Message("brain.garbled"), reply.usage)
        return reply
    arguments = action.get("arguments", {})
    if isinstance(arguments, dict):
        arguments = {name: value for name, value in arguments.items() if value is not None}
    if action["tool"] != _REPLY.name:
        return Reply("", (Call(f"call_{number}", str(action["tool"]), arguments),), reply.usage)
    text = arguments.get("text") if isinstance(arguments, dict) else arguments
    if not isinstance(text, str):
        raise Garbled(Message("brain.garbled"), reply.usage)
    return Reply(text if text.strip() else "", (), reply.usage)


def json_in(text: str) -> dict[str, Any] | None:
    """The object that the text is, or that stands alone in it on its own lines or in a fence."""
    if start := re.search(r"^[^\S\n]*(?=\{)", text, re.MULTILINE):
        try:
            return dict(json.JSONDecoder(strict=False).raw_decode(text, start.end())[0])
        except (ValueError, RecursionError):
            return None
    return None


def _strict(alike: list[Schema]) -> Schema:
    """One shape for the arguments of all these tools.

    Strict mode has no optional property, so null stands for one that is not given.
    """
    fields = {}
    for name in dict.fromkeys(name for one in alike for name in one["properties"]):
        given = (one["properties"][name] for one in alike if name in one["properties"])
        shapes = list({json.dumps(shape): shape for shape in given}.values())
        if not all(name in one.get("required", ()) for one in alike):
            shapes.append({"type": "null"})
        fields[name] = {"anyOf": shapes} if shapes[1:] else shapes[0]
    return closed(**fields)


def _described(tool: ToolSpec) -> str:
    needed = tool.schema.get("required", ())
    arguments = (
        f"{name}{'' if name in needed else '?'}: {'|'.join(shape.get('enum', [shape['type']]))}"
        for name, shape in tool.schema["properties"].items()
    )
    return f"- {tool.name}({', '.join(arguments)}): {tool.description}"


def _as_text(step: Step) -> Step:
    if isinstance(step, Results):
        told = (
            f"{one.call.name} {'failed' if one.failed else 'gave'}:\n{one.text}"
            for one in step.results
        )
        return Asked("\n\n".join(told))
    if isinstance(step, Asked):
        return step
    calls = step.calls or (Call("", _REPLY.name, {"text": step.text}),)
    actions = ({"tool": call.name, "arguments": call.arguments} for call in calls)
    return Reply("\n".join(json.dumps(action, ensure_ascii=False) for action in actions))
