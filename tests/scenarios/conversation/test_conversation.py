"""Turns, with no model and with a scripted one."""

import json
import re

import pytest

from tests.support.rig import section, snapshot
from tests.support.servers.anthropic_api import error, message, shaped, using
from tests.support.servers.site import Reply

EPISODES = "Agent/Memory/Episodes"


def test_offline_it_remembers_and_quotes_and_says_that_it_has_no_model(rig):
    rig.write("Garden.md", "The hose hangs in the shed.")
    assert "Remembered" in rig.say("Remember that the spare key is under the pot")
    for _ in range(2):
        reply = rig.say("Where is the spare key?")
        assert "no model" in reply
        assert "the spare key is under the pot" in reply.split("\n> ")[1]
    done = rig.command("say", "where", "is", "the", "hose?")
    assert "The hose hangs in the shed.\n> — [[Garden" in done.stdout
    assert re.search(r"under the pot \*\(from the owner\)\* %%.+%% \^e-", rig.text_in(EPISODES))
    assert rig.text_in("Agent/Conversations").count("** (terminal):") == 8
    assert (rig.note("Agent/State.md").get("agent_turns"), rig.notes("Agent/Messages")) == ("4", [])


@pytest.mark.slow
def test_an_inbox_note_is_answered_once_after_the_owner_stops_typing(rig, api):
    rig.write("Inbox/Q.md", "What is loam?")
    rig.settle()
    assert not api.calls
    rig.step(after=30)
    assert "A plain reply." in rig.notes("Agent/Outbox")[0].body
    assert "A plain reply." in rig.home
    rig.write("Inbox/Q.md", "What is loam?\n\nAnd clay?")
    rig.settle()
    rig.step(after=30)
    rig.restart()
    rig.once()
    assert len(api.calls) == 2
    assert api.calls[1]["messages"][-1]["content"].endswith("\n\nAnd clay?")
    assert (rig.root / "Inbox/Processed/Q.md").exists()
    rig.once()
    before = snapshot(rig.root)
    rig.once()
    assert snapshot(rig.root) == before


@pytest.mark.slow
def test_a_turn_knows_who_it_is_the_time_the_thread_and_what_the_vault_says(rig, api, site):
    rig.capture(site.serve("/a"))
    rig.write("2031-04-05.md", "My soil is heavy clay.")
    rig.write("Diary/D.md", "My soil secret.")
    rig.setting(private_folders=["Diary"])
    rig.say("How are you?")
    rig.clock.advance(3 * 86_400)
    rig.say("What is my soil like?")
    first, second = api.calls[-2:]
    assert (first["system"], first["tools"]) == (second["system"], second["tools"])
    assert (second["model"], second["system"][0]["cache_control"]) == (
        *("claude-sonnet-5-5", {"type": "ephemeral"}),
    )
    earlier, answer, now = (turn["content"] for turn in second["messages"])
    assert (earlier.endswith("How are you?"), answer) == (True, "A plain reply.")
    assert "alive for 3 days and 1 turns. Last sleep: never. Last exchange: 3 d ago" in now
    assert "[[2031-04-05]] (2031-04-05)\nMy soil is heavy clay." in now
    assert "secret" not in now
    assert "Healthy soil" in now.partition("<outside>")[2]
    rig.write("Agent/Identity/My voice.md", "I speak like a pirate.")
    rig.write("Agent/Identity/My opinions.md", "Too many. " * 50_000)
    rig.say("Who are you?")
    system = api.calls[-1]["system"][0]["text"]
    assert ("like a pirate" in system, "I can sound sure" in system) == (True, True)
    assert len(system) < 102_000


@pytest.mark.slow
def test_the_classifier_is_cheap_and_only_asked_when_rules_do_not_settle_it(rig, api, site):
    rig.say("Remind me to dig tomorrow")
    rig.say(f"{site.serve('/a')} for later")
    assert (api.calls, len(rig.queue)) == ([], 1)
    rig.say("thanks")
    assert "tools" not in api.calls[0]
    api.script = [shaped(route="capture"), shaped(route="task")]
    assert "Remembered" in rig.say("The beans came up today.")
    assert "Task added" in rig.say("Write up all that I know on beans.")
    assert [call["model"] for call in api.calls[1:]] == ["claude-haiku-5-5"] * 2


def test_a_banned_phrase_is_rewritten_once_and_counted(rig, api):
    api.script = [message("GREAT question! Loam."), message("As an AI: loam.")]
    assert rig.say("Which soil?") == "As an AI: loam."
    assert (len(api.calls), rig.note("Agent/State.md").get("agent_slips")) == (2, "1")


def test_citations_and_claims_are_checked(rig, api):
    rig.write("Garden/Soil.md", "Clay.")
    api.script = [message("Clay [[soil]], see [[Invented]]. I've saved that.")] * 2
    assert rig.say("Which soil?") == (
        "Clay (Soil), see “Invented” (no such note). I've saved that.\n\n"
        "(Nothing was saved or scheduled in this turn.)"
    )
    assert "Invented" in api.calls[1]["messages"][-1]["content"] and len(api.calls) == 2


def test_every_call_is_answered_and_the_steps_are_capped(rig, api):
    rig.setting(turn_steps=3)
    calls = [("calculate", {"expression": "6*7"}), ("shell", {}), ("search", {"q": 1})]
    api.script = [using(*calls, ("look_at_myself", {})), using(calls[0]), using(calls[0])]
    assert "turn_steps" in rig.say("Sum?")
    assert [one.get("is_error", False) for one in api.results] == [False, True, True, False, False]
    assert json.loads(api.results[3]["content"])["host"]["cpu_cores"]
    assert (len(api.calls), api.calls[-1]["tool_choice"]) == (3, {"type": "none"})


@pytest.mark.slow
def test_a_long_thread_is_trimmed_by_whole_turns(rig, api):
    for _ in range(4):
        api.script = [using(("calculate", {"expression": "1"})), message("Long. " * 200)]
        rig.say("More?")
    api.context_characters = 3_000
    assert rig.say("And now?") == "A plain reply."
    assert len(api.calls[-1]["messages"]) == 1


OVERLOAD = 'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n'
REMEMBER = ("remember", {"text": "Half a thought"})


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (using(REMEMBER, stop_reason="max_tokens"), "max_tokens"),
        (using(REMEMBER, stop_reason="refusal"), "declined"),
        (message(""), "empty"),
        (Reply(OVERLOAD, "text/event-stream"), "overloaded"),
        (error(401, "authentication_error", "no"), "api_key"),
    ],
)
def test_a_broken_answer_runs_no_tool_and_gives_its_reason(rig, api, reply, reason):
    api.always = reply
    assert reason in rig.say("Will you note it?")
    assert "Half a thought" not in rig.text_in(EPISODES)


def test_a_message_that_was_saved_before_a_crash_is_answered_once(rig, api):
    rig.agent.unanswered.post("Still there?", "terminal", "abc123")
    rig.restart()
    rig.once()
    rig.once()
    assert (len(api.calls), len(rig.notes("Agent/Outbox"))) == (1, 1)


@pytest.mark.parametrize("limit", [{"daily_model_calls": 2}, {"daily_budget_usd": 1}])
def test_the_budget_stops_every_call_tells_once_and_returns_the_next_day(rig, api, site, limit):
    rig.setting(**limit)
    api.script = [message("Dear.", input_tokens=300_000, output_tokens=0)] * 2
    rig.say("One?")
    rig.say("Two?")
    rig.restart()
    assert next(iter(limit)) in rig.say("Three?")
    rig.capture(site.serve("/a"))
    assert (rig.only_note.get("agent_summarizer"), len(api.calls)) == ("offline", 2)
    assert len(rig.notes("Agent/Outbox")) == 1
    spend = json.loads(rig.command("status", "--json").stdout)["spend"]
    assert (spend["calls"], spend["usd"] > 1) == (2, True)
    rig.step(after=86_400)
    assert "The model says" in section(rig.only_note, "summary")
