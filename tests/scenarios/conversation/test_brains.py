"""The `openai` and `cli` brains, with the same tools."""

import json
import sys

import pytest

from tests.support.rig import section
from tests.support.servers.openai_api import OpenAiApi, completion

PROGRAM = """
import json, os, sys
prompt = sys.argv[2] if len(sys.argv) > 2 else sys.stdin.read()
assert sys.argv[1] == "; $(true)" and not os.listdir() and " @/" not in prompt
if "Crash?" in prompt:
    sys.exit("please log in")
elif "<source>" in prompt:
    answer = json.dumps({"summary": "By the program.", "key_points": []})
    print("Here:", "```json", answer, "```", sep="\\n")
elif "calculate gave:\\n42" in prompt:
    print("It is 42.")
else:
    print(json.dumps({"tool": "calculate", "arguments": {"expression": "6*7"}}))
"""


@pytest.fixture
def server(monkeypatch):
    with OpenAiApi() as api:
        for key, value in (("BRAIN", "openai"), ("BRAIN_URL", api.base), ("MODEL", "small")):
            monkeypatch.setenv(f"VAULTAGENT_{key}", value)
        yield api


def test_openai_with_native_tools(rig, server):
    calls = [("calculate", '{"expression": "6*7"}'), ("calculate", "{broken")]
    server.script = [completion(calls=calls, finish="tool_calls"), completion("It is 42.")]
    assert rig.say("Sum?") == "It is 42."
    good, bad = (turn["content"] for turn in server.calls[1]["messages"][-2:])
    assert (good, bad.startswith("Failed: Wrong arguments")) == ("42", True)
    assert (rig.agent.spend.today().calls, rig.agent.spend.today().usd) == (2, 0)


def test_openai_falls_back_to_actions_under_a_schema(rig, server, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_PRICE_INPUT", "2")
    monkeypatch.setenv("VAULTAGENT_PRICE_OUTPUT", "3")
    server.tools = False
    actions = [("calculate", {"expression": "6*7"}), ("reply", {"text": "It is 42."})]
    server.script = [completion(json.dumps({"tool": t, "arguments": a})) for t, a in actions]
    assert rig.say("Sum?") == "It is 42."
    assert server.calls[0]["response_format"]["json_schema"]["schema"]["type"] == "object"
    assert server.calls[1]["messages"][-1]["content"] == "calculate gave:\n42"
    assert rig.agent.spend.today().usd == pytest.approx(0.004 + 0.0006)


def test_openai_runs_no_call_that_was_cut_short(rig, server):
    server.script = [completion(calls=[("remember", '{"text": "Half"}')], finish="length")] * 2
    assert "stopped early" in rig.say("Note it?")
    assert "Half" not in rig.text_in("Agent/Memory/Episodes")


@pytest.mark.parametrize("more", [[], ["{prompt}"]], ids=["by input", "by argument"])
@pytest.mark.slow
def test_any_program_serves_with_no_shell(rig, site, tmp_path, more):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, str(tmp_path / "program.py"), "; $(true)", "--m={model}", *more]
    (tmp_path / "home").mkdir()
    (tmp_path / "home/config.toml").write_text(
        f'brain = "cli"\ncli_command = {json.dumps(command)}'
    )
    assert rig.say("What of @/etc/hosts and six sevens?") == "It is 42."
    rig.capture(site.serve("/a"))
    assert section(rig.only_note, "summary") == "By the program."
    assert "status 1 (please log in)" in rig.say("Crash?")


@pytest.mark.slow
def test_a_program_that_hangs_or_is_missing(rig, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_BRAIN", "cli")
    monkeypatch.setenv("VAULTAGENT_TURN_SECONDS", "1")
    for command, reason in (("sleep,120", "did not answer"), ("/no/such", "could not be started")):
        monkeypatch.setenv("VAULTAGENT_CLI_COMMAND", command)
        rig.restart()
        assert reason in rig.say("Anyone?")
