"""Turns and tasks with a model that thinks, falls silent and is cut off, as Claude can."""

import threading
from itertools import islice

import pytest

from tests.support.faults.stopping import stop_during
from tests.support.servers.anthropic_api import error, message, shaped, using
from tests.support.servers.anthropic_stream import OVERLOAD

REMEMBER = ("remember", {"text": "The beds are clay."})
SEARCH = ("search", {"query": "beds"})
SILENCE = message("")
PLAN = shaped(decision="do", message="Be brief.", title="My soil", find_out=["Kind?"])


def efforts(api):
    return [call["output_config"]["effort"] for call in api.calls]


def task_result(rig):
    rig.write("Agent/Tasks/Soil.md", "Write up my soil.")
    rig.once()
    assert rig.note("Agent/Tasks/Soil.md").get("agent_status") == "done"
    return rig.note("Agent/Notes/My soil.md").body


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (SILENCE, "Clay wants lime."),
        (message("Noted."), "Clay wants lime.\n\nNoted."),
        (message("Clay wants lime. Noted."), "Clay wants lime. Noted."),
    ],
)
def test_words_that_come_with_a_tool_call_reach_the_owner_once(rig, api, last, expected):
    api.script = [using(REMEMBER, saying="Clay wants lime."), last]
    assert rig.say("What do my clay beds want?").startswith(f"{expected}\n\n✓ Remembered")


def test_a_receipt_is_reply_enough(rig, api):
    api.script = [using(REMEMBER), SILENCE]
    assert rig.say("Will you note that?").startswith("✓ Remembered")
    assert len(api.calls) == 2


@pytest.mark.parametrize(("language", "words"), [("en", "Ask me again"), ("es", "otra vez")])
def test_the_owner_is_told_when_no_words_come_at_all(rig, api, language, words):
    rig.setting(language=language)
    api.script, api.always = [using(SEARCH)], SILENCE
    assert words in rig.say("What are the beds made of?")
    assert len(api.calls) == 3


@pytest.mark.parametrize("told", [[], ["The dough has risen.\n"]])
def test_a_wake_up_that_ends_in_silence_has_worked(rig, api, told):
    api.script = [using(("wake_me", {"when": "in 2 hours", "reason": "check the dough"}))]
    rig.say("Will you check later?")
    api.script, api.always = [using(("tell_owner", {"text": one})) for one in told], SILENCE
    rig.step(after=7200)
    assert "check the dough" in str(api.calls[-1]["messages"][-1 - 2 * len(told)])
    assert [one.body for one in rig.notes("Agent/Outbox")] == told


def test_silence_after_a_look_up_is_met_by_asking_for_the_answer(rig, api):
    api.script = [using(SEARCH), SILENCE, message("They are clay.")]
    assert rig.say("What are the beds made of?") == "They are clay."
    assert not api.refused


def test_a_worker_that_falls_silent_keeps_its_findings(rig, api):
    api.script = [PLAN, using(SEARCH, saying="- Clay."), SILENCE, SILENCE, message("It is clay.")]
    assert "It is clay." in task_result(rig)
    assert "- Clay." in api.prompts[-1]
    assert efforts(api) == ["medium", "low", "low", "low", "high"]


def test_sorting_and_appraisal_think_little(rig, api):
    rig.setting(appraisal="model")
    api.script = [shaped(novelty=0, congruence=0, coping=1, approval=0, caused_by_you=False)]
    rig.say("The beds turned out to be clay.")
    assert efforts(api) == ["low", "low", "medium"]


def test_a_hard_question_gets_one_roomier_try_and_both_are_paid(rig, api):
    api.thinking_tokens["medium"] = 20_000
    assert rig.say("What is the hardest question?") == "A plain reply."
    spent = rig.agent.spend.today()
    assert (len(api.calls), spent.calls, spent.usd > 0.1) == (2, 2, True)


def test_a_roomier_try_is_not_made_past_the_budget(rig, api):
    api.thinking_tokens["medium"] = 20_000
    rig.setting(daily_budget_usd=0.05)
    assert "daily_budget_usd" in rig.say("What is the hardest question?")
    assert len(api.calls) == 1


def test_each_call_of_a_task_gets_a_roomier_try(rig, api):
    api.thinking_tokens = {"low": 9_000, "medium": 20_000, "high": 40_000}
    api.script = [PLAN, PLAN, *[message("- Clay.")] * 2, *[message("It is clay.")] * 2]
    assert "It is clay." in task_result(rig)


def test_thinking_goes_back_as_it_came(rig, api):
    hidden = {"type": "redacted_thinking", "data": "opaque=="}
    call = using(SEARCH).message["content"][0]
    api.script = [message("", "tool_use", [hidden, call]), using(SEARCH, saying="Más…")]
    rig.say("What are the beds made of?")
    first, second = (turn["content"] for turn in api.calls[-1]["messages"][1::2])
    assert (set(first[0]), first[1:]) == ({"type", "thinking", "signature"}, [hidden, call])
    assert (second[0]["type"], second[1]) == ("thinking", {"type": "text", "text": "Más…"})
    assert not api.refused


def test_thinking_is_left_out_once_the_turns_before_it_are(rig, api):
    rig.say("Hello?")
    full = error(400, "invalid_request_error", "prompt is too long")
    api.script = [using(SEARCH), full, using(SEARCH), message("They are clay.")]
    assert rig.say("What are the beds made of?") == "They are clay."


BREAKS = {
    "connection": lambda events: [*islice(events, 12), None],
    "early end": lambda events: islice(events, 12),
    "overload": lambda events: [*islice(events, 12), OVERLOAD],
}


@pytest.mark.parametrize("how", BREAKS)
def test_a_broken_stream_is_paid_for_runs_no_tool_and_is_sent_once_more(rig, api, how):
    half = using(("remember", {"text": "Half a thought. " * 40})).message["content"]
    api.script = [message("", "tool_use", half, input_tokens=100_000).arriving(BREAKS[how])]
    assert rig.say("Will you note it?") == "A plain reply."
    spent = rig.agent.spend.today()
    assert (len(api.calls), spent.calls, spent.usd > 0.1) == (2, 2, True)


def test_a_resend_is_not_made_past_the_budget(rig, api):
    api.always = message("Long. " * 99, input_tokens=900_000).arriving(BREAKS["connection"])
    assert "daily_budget_usd" in rig.say("Anything?")
    assert len(api.calls) == 1


@pytest.mark.parametrize("lost", [lambda handler: None, error(504, "timeout_error", "Timed out")])
def test_a_request_whose_answer_is_lost_is_entered_each_time(rig, api, lost):
    api.always = lost
    assert "no answer" in rig.say("Anything?")
    spent = rig.agent.spend.today()
    assert (len(api.calls), spent.calls, spent.usd > 0.01) == (2, 2, True)


@pytest.mark.slow
def test_a_call_that_times_out_is_entered_and_not_sent_again(rig, api):
    rig.setting(turn_seconds=1)
    over = threading.Event()
    api.always = lambda handler: over.wait(60)
    assert "1 seconds" in rig.say("Anything?")
    over.set()
    spent = rig.agent.spend.today()
    assert (len(api.calls), spent.calls, spent.usd > 0) == (1, 1, True)


def test_a_call_that_is_turned_away_costs_nothing(rig, api):
    api.always = error(529, "overloaded_error", "Overloaded", **{"retry-after-ms": 1})
    assert "Overloaded" in rig.say("Anything?")
    assert (len(api.calls), rig.agent.spend.today().usd) == (2, 0)


def test_a_call_that_a_stop_cuts_short_is_entered(rig):
    assert stop_during("model_call", rig)[0] == 0
    assert rig.agent.spend.today().usd > 0
