"""Everything works with a context of 4,096 tokens, and no answer to a cut prompt is used."""

import json
import re
import time

import pytest

from tests.support.rig import section
from tests.support.servers.openai_api import REFUSALS, OpenAiApi, completion, delta, events, size_of
from tests.support.servers.site import PROSE, article
from tests.support.servers.site import Reply as Page
from vaultagent.brain.adapters.openai import OpenAiModel
from vaultagent.brain.model import Asked, Reply, Request
from vaultagent.brain.summary.by_model import ModelSummaryWriter
from vaultagent.brain.summary.interface import Material, Part
from vaultagent.brain.window import Overflow, Windowed

ENGLISH = " ".join(PROSE[:4])
RUSSIAN = "Здоровая почва удерживает воду и питает корни всё сухое лето. " * 4
CHINESE = "健康的土壤像海绵一样蓄水，在干旱的夏季滋养根系。" * 8


@pytest.fixture
def server(monkeypatch):
    with OpenAiApi() as api:
        for key, value in (("BRAIN", "openai"), ("BRAIN_URL", api.base), ("MODEL", "small")):
            monkeypatch.setenv(f"VAULTAGENT_{key}", value)
        api.window = 4_096
        api.answer = lambda call: completion("CUT" if api.has_cut(call) else "Whole.")
        yield api


def windowed(server, folder):
    model = OpenAiModel("small", "", server.base)
    return Windowed(model, folder / "window.json", model.stated_window)


def text_of(call):
    return "\n".join(one["content"] for one in call["messages"])


def asking(paragraphs):
    return Request("Be brief.", (Asked(ENGLISH * paragraphs),))


def read_whole(server, folder, prose):
    """Each summary names the first and the last mark that the model was shown."""
    seen = set()

    def summarise(call):
        marks = [] if server.has_cut(call) else re.findall(r"mark\d+", text_of(call))
        seen.update(marks)
        answer = {"summary": " ".join(marks[:1] + marks[-1:]) or "CUT", "key_points": PROSE * 4}
        return completion(json.dumps(answer))

    server.answer = summarise
    material = Material("Soil", (Part(tuple(f"mark{at} {prose}" for at in range(150))),))
    brain = ModelSummaryWriter(windowed(server, folder), folder / "answers")
    summary = brain.summarize(material, "en", lambda progress: None)
    assert (summary.text, len(seen)) == ("mark0 mark149", 150)


@pytest.mark.parametrize("overflow", ["window", "half", *REFUSALS])
def test_a_whole_source_is_read(server, tmp_path, overflow):
    server.overflow = overflow
    read_whole(server, tmp_path, ENGLISH)
    assert len(server.calls) < 16


@pytest.mark.parametrize("prose, window", [(RUSSIAN, 6_000), (CHINESE, 2_048)], ids=["ru", "zh"])
@pytest.mark.slow
def test_a_whole_source_is_read_in_any_script_and_window(server, tmp_path, prose, window):
    server.window = window
    read_whole(server, tmp_path, prose)


@pytest.mark.slow
def test_a_server_that_counts_nothing_may_still_state_its_window(server, tmp_path):
    server.counts = "nothing"
    server.tell_window()
    read_whole(server, tmp_path, ENGLISH)


@pytest.mark.parametrize("counts", ["all", "uncached", "nothing"])
def test_a_large_window_is_not_taken_for_a_small_one(server, tmp_path, counts):
    server.window, server.counts = 32_768, counts
    model = windowed(server, tmp_path)
    for text in (ENGLISH, ENGLISH * 20, CHINESE * 20):
        assert model.complete(Request(ENGLISH * 40, (Asked(text),))).text == "Whole."


@pytest.mark.parametrize("count", [1_200, 2_048, 5_000])
def test_a_count_that_never_changes_is_not_taken_for_a_window(server, tmp_path, count):
    server.window, server.counts = None, count
    for paragraphs in (100, 150, 200):
        assert windowed(server, tmp_path).complete(asking(paragraphs)).text == "Whole."
    assert len(server.calls) == 3 + 2


@pytest.mark.slow
def test_a_growing_conversation_is_not_checked_at_every_call(server, tmp_path):
    server.window, steps = 128_000, (Asked("Hello"),)
    for _ in range(20):
        windowed(server, tmp_path).complete(Request(ENGLISH * 40, steps))
        steps += (Reply(ENGLISH), Asked(ENGLISH))
    assert len(server.calls) <= 25


@pytest.mark.parametrize("finish", ["stop", "length"])
def test_answers_with_no_usage_use_up_the_budget(rig, server, monkeypatch, finish):
    monkeypatch.setenv("VAULTAGENT_PRICE_INPUT", "1000")
    server.counts, server.answer = "nothing", lambda call: completion("Hi.", finish=finish)
    for text in ("How are you?", "And the soil?"):
        rig.say(text)
    assert len(server.calls) == 1


def test_one_dropped_message_is_noticed(server, tmp_path):
    steps = (Asked(ENGLISH * 8), Reply("Yes."), Asked(ENGLISH * 52))
    with pytest.raises(Overflow, match="4096"):
        windowed(server, tmp_path).complete(Request("Be brief.", steps))
    assert server.cut


@pytest.mark.slow
def test_a_conversation_is_stopped_when_it_outgrows_the_window(server, tmp_path):
    steps = (Asked("Hello"),)
    with pytest.raises(Overflow, match="4096"):
        for _ in range(30):
            reply = windowed(server, tmp_path).complete(Request(ENGLISH * 40, steps))
            assert reply.text == "Whole."
            steps += (Reply(ENGLISH), Asked(ENGLISH))


def test_the_window_is_remembered_and_tried_again_later(server, tmp_path, monkeypatch):
    for _ in range(2):
        server.calls.clear()
        with pytest.raises(Overflow, match="4096"):
            windowed(server, tmp_path).complete(asking(100))
    assert not server.calls
    server.window, later = 16_384, time.time() + 4_000
    monkeypatch.setattr(time, "time", lambda: later)
    assert windowed(server, tmp_path).complete(asking(100)).text == "Whole."


def test_a_stated_window_that_is_raised_is_used_at_once(server, tmp_path):
    server.tell_window()
    model = windowed(server, tmp_path)
    with pytest.raises(Overflow):
        model.complete(asking(100))
    server.window = 16_384
    assert model.complete(asking(100)).text == "Whole."


@pytest.mark.slow
def test_a_turn_searches_fetches_a_tool_and_answers(rig, server):
    server.tell_window()
    rig.write(
        "Agent/Knowledge/About my owner.md",
        f"{ENGLISH * 30}\n\nAllergic to kiwi.\n\n{ENGLISH * 30}",
    )
    rig.write("Notes/Soil.md", ENGLISH * 40)
    server.script = [completion("Hello.")]
    rig.say("Hello?")
    server.calls[:], server.cut[:] = server.calls[:1], []
    calls = [
        ("read_note", {"note": "Notes/Soil"}),
        ("search", {"query": "mulch"}),
        ("get_tool", {"name": "write_note"}),
        ("write_note", {"title": "Dinner", "text": "Soup."}),
    ]
    server.script = [completion(calls=[(name, json.dumps(given))]) for name, given in calls]
    reply = rig.say("Am I allergic to kiwi?")
    assert reply.startswith("Whole.") and "About my owner" in reply and "Dinner" in reply
    assert not server.cut and all(
        size_of(one) + one["max_tokens"] < 4_200 for one in server.calls[1:]
    )
    assert "Allergic to kiwi." in text_of(server.calls[1])
    assert "write_note" in [one["function"]["name"] for one in server.calls[-2]["tools"]]


@pytest.mark.parametrize("language, told", [("en", "your message"), ("es", "tu mensaje")])
@pytest.mark.slow
def test_what_is_left_out_of_a_message_is_said(rig, server, language, told):
    rig.setting(language=language)
    reply = rig.say(f"What is this about?\n\n{ENGLISH * 100}\n\nIs it right?")
    assert reply.startswith("Whole.") and told in reply
    assert text_of(server.calls[-1]).endswith("Is it right?")


def test_a_new_vault_loses_nothing_in_a_plain_exchange(rig, server):
    server.tell_window()
    assert [rig.say(text) for text in ("How are you?", "And the soil?")] == ["Whole."] * 2
    assert "How are you?" in text_of(server.calls[-1])


def shaped_as(**known):
    """Answers any schema, with what is known and otherwise with nothing."""

    def answer(call):
        if "response_format" not in call:
            return completion(ENGLISH * 12)
        fields = call["response_format"]["json_schema"]["schema"]["properties"]
        empty = {"string": "", "array": [], "integer": 1, "boolean": False}
        values = {name: known.get(name, empty[one["type"]]) for name, one in fields.items()}
        return completion(json.dumps(values))

    return answer


@pytest.mark.slow
def test_a_task_is_judged_gathered_and_written(rig, server):
    server.tell_window()
    server.answer = shaped_as(decision="do", title="Soil", find_out=["A?", "B?", "C?", "D?"])
    rig.write("Agent/Knowledge/About my owner.md", ENGLISH * 100)
    rig.write("Agent/Tasks/Soil.md", "Write about soil.")
    rig.setting(quiet_seconds=0)
    rig.once()
    written = rig.text_in("Agent/Notes")
    assert "was not shown about" in written and server.cut == server.calls[:1]
    last = text_of(server.calls[-1])
    assert all(f"{one}?" in last for one in "ABCD") and "</outside>" in last


@pytest.mark.slow
def test_sleep_reads_whole_episodes_and_the_rest_wait(rig, server):
    server.tell_window()
    server.answer = shaped_as(journal="A day of soil.")
    for at in range(60):
        rig.agent.kit.episodes.keep(f"mark{at} {ENGLISH}", "owner", f"key{at}")
    counts = rig.agent.sleep.sleep().counts
    assert counts["episodes"] == text_of(server.calls[-1]).count(ENGLISH) > 10
    assert counts["episodes"] + counts["waiting"] == 60 and not server.has_cut(server.calls[-1])


@pytest.mark.slow
def test_a_beat_looks_at_as_many_watched_notes_as_fit_whole(rig, server):
    server.tell_window()
    server.answer = shaped_as()
    rig.setting(watched_folders=["Plans"], quiet_seconds=0, daily_journal_entries=0)
    rig.write("Plans/First.md", "Nothing yet.")
    rig.step()
    texts = [f"mark{at} {ENGLISH * 8}" for at in range(6)]
    for at, text in enumerate(texts):
        rig.write(f"Plans/Plan {at}.md", text)
    for _ in range(5):
        rig.step(after=1_900)
    shown = "".join(text_of(call) for call in server.calls if not server.has_cut(call))
    assert all(text in shown for text in texts)


def test_a_model_that_thinks_away_its_room_is_asked_not_to(rig, server, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_CONTEXT_TOKENS", "4096")
    server.script = [Page(events(delta(reasoning="Hmm"), delta("length")), "text/event-stream")]
    assert rig.say("How are you?") == "Whole."
    assert [call.get("reasoning_effort") for call in server.calls] == [None, "none"]


@pytest.mark.slow
def test_a_source_that_outlasts_the_days_calls_is_finished_later(rig, server, site):
    server.answer = shaped_as(summary="All of it.")
    rig.setting(daily_model_calls=5)
    rig.capture(site.serve("/a", article(prose=[f"mark{at} {ENGLISH}" for at in range(130)])))
    assert section(rig.only_note, "summary") != "All of it."
    rig.clock.advance(86_400)
    rig.restart()
    rig.once()
    assert section(rig.only_note, "summary") == "All of it."
    marks = [
        re.findall(r"mark\d+", text_of(one)) for one in server.calls if not server.has_cut(one)
    ]
    assert [mark for some in marks for mark in some] == [f"mark{at}" for at in range(130)]
