"""What Chat Completions servers really do: stream, stall, and refuse parameters."""

import json
import threading

import pytest

from tests.support.servers.openai_api import OpenAiApi, completion, delta, events
from tests.support.servers.site import Reply
from vaultagent.brain import probe
from vaultagent.brain.adapters import json_tools, openai_stream
from vaultagent.brain.adapters.openai import OpenAiModel
from vaultagent.brain.errors import BrainDown
from vaultagent.brain.model import Asked, Request, ToolSpec
from vaultagent.brain.model import Reply as Said
from vaultagent.brain.shapes import TEXT, closed

HELLO = Request("Be brief.", (Asked("Hello"),), seconds=30)
GREETING = completion(calls=[("greet", '{"name": "Ada"}')], finish="tool_calls")


@pytest.fixture
def server():
    with OpenAiApi() as api:
        yield api


@pytest.fixture
def model(server):
    return OpenAiModel("small", "", server.base)


def test_a_model_that_reasons_keeps_its_own_tools(server, model):
    server.reasons, server.script = True, [GREETING, completion("Hi")]
    assert probe.try_out(model).used_tool
    assert server.calls[0]["tools"] and server.calls[0]["reasoning_effort"] == "none"
    assert model.complete(HELLO).text == "Hi" and "reasoning_effort" not in server.calls[1]


def test_the_trial_tells_when_no_tool_was_used(server, model):
    server.script = [completion("Hello, Ada.")]
    assert "did not use the tool" in probe.try_out(model).message.render("en")


def test_null_in_an_action_is_an_argument_that_was_not_given():
    action = {"tool": "search", "arguments": {"query": "soil", "folder": None}}
    assert json_tools.as_action(Said(json.dumps(action)), 1).calls[0].arguments == {"query": "soil"}


@pytest.mark.parametrize("streams", [True, False])
def test_an_answer_is_read_whether_or_not_it_is_streamed(server, model, streams):
    server.streams, server.script = streams, [completion("Año\u2028nuevo")]
    reply = model.complete(HELLO)
    assert (reply.text, reply.usage.read, server.calls[0]["stream"]) == (
        "Año\u2028nuevo",
        1000,
        True,
    )


@pytest.mark.parametrize("name", ["stream", "stream_options"])
def test_a_refused_parameter_is_left_out(server, model, name):
    refusal = json.dumps({"error": {"message": f"Unsupported parameter: {name}"}})
    server.script = [Reply(refusal, "application/json", 400), completion("Hi")]
    assert model.complete(HELLO).text == "Hi" and name not in server.calls[1]


@pytest.mark.parametrize(
    "refusal",
    [
        {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]},
        {"detail": "stream_options is not supported"},
        [{"error": {"message": 'Unknown name "stream_options"'}}],
        {"error": "Streaming is not supported"},
    ],
)
def test_a_refusal_is_understood_in_other_servers_forms(server, model, refusal):
    server.script = [Reply(json.dumps(refusal), "application/json", 422), completion("Hi")]
    assert model.complete(HELLO).text == "Hi" and "stream_options" not in server.calls[1]


def test_actions_whose_arguments_begin_alike_make_a_strict_schema(server):
    read = ToolSpec("read", "Read a note.", closed(note=TEXT))
    move = ToolSpec("move", "Move a note.", closed(note=TEXT, to=TEXT))
    server.script = [completion('{"tool": "read", "arguments": {"note": "A", "to": null}}')]
    model = OpenAiModel("small", "", server.base, native_tools=False)
    (call,) = model.complete(Request("Be brief.", HELLO.steps, (read, move))).calls
    assert (call.name, call.arguments) == ("read", {"note": "A"})


def test_half_an_answer_is_not_taken_for_one(server, model):
    server.script = [Reply(events(delta(content="It is")), "text/event-stream")]
    with pytest.raises(BrainDown, match="broke off"):
        model.complete(HELLO)


def test_an_answer_that_keeps_coming_may_take_any_time(server, model, monkeypatch):
    seconds = iter(range(0, 10_000, 10))
    monkeypatch.setattr(openai_stream, "monotonic", lambda: next(seconds))
    stream = events(*[delta(content="a")] * 100, delta("stop"))
    server.script = [Reply(stream, "text/event-stream")]
    assert model.complete(HELLO).text == "a" * 100


@pytest.mark.parametrize("start", ["", events(delta(content="It"))], ids=["at once", "midway"])
def test_silence_ends_a_call_though_comments_keep_it_open(server, model, start):
    over = threading.Event()

    def stall(handler):
        Reply(start, "text/event-stream", headers={"Content-Length": 10**9})(handler)
        while not over.wait(0.02):
            handler.wfile.write(b": waiting\n\n")

    server.script = [stall]
    with pytest.raises(BrainDown, match="did not answer"):
        model.complete(Request("Be brief.", HELLO.steps, seconds=0.3))
    over.set()


def test_a_long_prompt_is_given_longer_for_its_first_token(server, model, monkeypatch):
    waits, post = [], openai_stream.post
    monkeypatch.setattr(
        openai_stream, "post", lambda *given: waits.extend(given[-2:]) or post(*given)
    )
    server.script = [completion("Hi")]
    model.complete(Request("Be brief.", (Asked("word " * 2_000),), seconds=180))
    at_first, later = waits
    assert later == 180 and at_first > 500
