"""A model on loopback that knows only the wire format, so that any prompt can be put to it."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from tests.support.servers.openai_api import OpenAiApi

MAIN, BACKGROUND = "main", "background"
_PREFERRED = ("do", "full")  # a task is taken on, and a message gets a whole turn


@contextmanager
def serving(answer):
    """The brain of every agent started meanwhile. `answer` makes a reply from a call."""
    with OpenAiApi() as api:
        api.answer = answer
        brain = {"BRAIN": "openai", "BRAIN_URL": api.base}
        brain |= {"MODEL": MAIN, "BACKGROUND_MODEL": BACKGROUND}
        with patch.dict(os.environ, {f"VAULTAGENT_{key}": one for key, one in brain.items()}):
            yield api


def schema_of(call):
    return call.get("response_format", {}).get("json_schema", {}).get("schema")


def text_of(call):
    return "\n\n".join(message["content"] or "" for message in call["messages"])


def fitting(schema, words):
    """A value of this shape. A text is `words`, and so is the only item of a list of texts."""
    if "anyOf" in schema:
        return fitting(schema["anyOf"][0], words)
    if "const" in schema:
        return schema["const"]
    if choices := schema.get("enum"):
        return next((one for one in _PREFERRED if one in choices), choices[0])
    if schema["type"] == "object":
        return {name: fitting(one, words) for name, one in schema["properties"].items()}
    if schema["type"] == "array":
        return [words] if schema["items"].get("type") == "string" else []
    return {"string": words, "boolean": False, "null": None}.get(schema["type"], 0)
